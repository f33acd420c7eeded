"""Landmark localization assembled from OpenCV, PoseLib, NumPy and SciPy: the peer to beat.

usage: pipeline.py teach RUN MAP {sift,orb}
       pipeline.py locate MAP RUN ESTIMATES_CSV
"""

import csv
import pickle
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import poselib
from features import Array, extract, unit
from geometry import Observations, Rig, adjust, rays, triangulate
from scipy import sparse
from scipy.cluster.vq import kmeans2

cv2.setNumThreads(1)
WORDS, DESCRIPTOR_WIDTH, GLOBAL_WIDTH, CANDIDATES, LANDMARKS_PER_FRAME, MIN_INLIERS = 128, 32, 256, 10, 250, 15


def table(run: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((run / "frames.csv").read_text().splitlines()))


def neighbours(poses: Array) -> list[tuple[int, int]]:
    """Frame pairs worth matching: near in position and heading, with a spread of baselines."""
    pairs = {(i, i + 1) for i in range(len(poses) - 1)}
    for i, pose in enumerate(poses):
        gap = np.linalg.norm(poses[:, :2] - pose[:2], axis=1)
        turn = np.abs((poses[:, 2] - pose[2] + np.pi) % (2 * np.pi) - np.pi)
        near = np.flatnonzero((gap > 0.12) & (gap < 2.5) & (turn < 0.7))
        near = near[np.argsort((gap + 2 * turn)[near])][:24]
        pairs |= {(min(i, j), max(i, j)) for j in (*near[:4], *near[4::5])}
    return sorted(pairs)


def match(a: Array, b: Array, ratio: float, same_place: Any = None) -> Array:
    """Mutual nearest neighbours that pass the ratio test against a rival from another place."""
    if min(len(a), len(b)) < 2:
        return np.zeros((0, 2), int)
    similarity, i = a @ b.T, np.arange(len(a))
    j = similarity.argmax(1)
    best = similarity[i, j]
    mutual = best >= similarity.max(0)[j]
    i, j, best, similarity = i[mutual], j[mutual], best[mutual], similarity[mutual]
    similarity[same_place(j) if same_place else (np.arange(len(j)), j)] = -1
    return np.c_[i, j][1 - best < ratio**2 * (1 - similarity.max(1))]


def verified(points: Array, descriptors: Array, poses: Array, cameras: Array, focal: float) -> Iterator[Any]:
    rotations, centres = cameras
    for i, j in neighbours(poses):
        found = match(descriptors[i], descriptors[j], 0.9)
        if len(found) < MIN_INLIERS:
            continue
        inliers = cv2.findEssentialMat(
            points[i][found[:, 0]], points[j][found[:, 1]], np.eye(3), cv2.USAC_FAST, 0.99, 1.5 / focal, 200
        )[1]
        if inliers is None or inliers.sum() < MIN_INLIERS:
            continue
        found, baseline = found[inliers.ravel() > 0], centres[j] - centres[i]
        plane = unit(np.cross(baseline + 1e-6, rays(points[i][found[:, 0]]) @ rotations[i].T))
        off_plane = np.abs((plane * unit(rays(points[j][found[:, 1]]) @ rotations[j].T)).sum(1))
        if np.linalg.norm(baseline) < 0.12 or np.median(off_plane) < 0.05:
            yield i, j, found


def tracks(counts: list[int], matches: Iterator[Any]) -> tuple[Array, Array]:
    """Union matches, strongest pair first, never joining two keypoints of one frame."""
    first = np.cumsum([0, *counts])
    frame, parent = np.repeat(np.arange(len(counts)), counts), list(range(first[-1]))
    frames_of: dict[int, set[int]] = {}

    def find(a: int) -> int:
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        return a

    for i, j, found in sorted(matches, key=lambda pair: -len(pair[2])):
        for a, b in (map(find, pair) for pair in (found + (first[i], first[j])).tolist()):
            left, right = frames_of.get(a) or {frame[a]}, frames_of.get(b) or {frame[b]}
            if len(left) < len(right):
                a, b, left, right = b, a, right, left
            if left.isdisjoint(right):
                left |= right
                parent[b], frames_of[a] = a, left
    return frame, np.array([find(a) for a in range(first[-1])])


def thin(visible: Array) -> Array:
    """Longest tracks first, until each frame sees enough landmarks."""
    cover, kept = np.zeros(visible.shape[0], int), []
    for landmark in np.argsort(-np.diff(visible.indptr)):
        frames = visible.indices[visible.indptr[landmark] : visible.indptr[landmark + 1]]
        if (cover[frames] < LANDMARKS_PER_FRAME).mean() > 0.3:
            kept.append(landmark)
            cover[frames] += 1
    return kept


def vlad(projected: Array, words: Array) -> Array:
    nearest = (projected @ words.T - 0.5 * (words * words).sum(1)).argmax(1)
    return unit(unit(np.eye(len(words), dtype="f4")[nearest].T @ unit(projected - words[nearest])).ravel())


def teach(run: Path, kind: str) -> dict[str, Any]:
    rows, rig = table(run), Rig(run)
    poses, focal = np.array([[float(row[key]) for key in ("x", "y", "yaw")] for row in rows]), rig.focal[0]
    keypoints, descriptors = zip(*(extract(kind, run / row["image"]) for row in rows))
    points, prior = [rig.undistort(k) for k in keypoints], rig.cameras(poses)
    frame, track = tracks([len(p) for p in points], verified(points, descriptors, poses, prior, focal))
    everything = Observations(
        frame, track, np.concatenate(points), np.full(len(frame), focal), np.concatenate(descriptors)
    )
    tracked = everything.keep(np.bincount(track)[track] >= 3)
    rotations, centres = prior
    for limit_px, cauchy_px in ((25 * focal / 520, 8 * focal / 520), (10 * focal / 520, 3 * focal / 520), (4, 1)):
        landmarks, seen = triangulate(tracked, rotations, centres, max(limit_px, 3))
        for _ in range(2):
            rotations, centres, landmarks = adjust(seen, rotations, centres, landmarks, prior, max(cauchy_px, 0.7))
    landmarks, seen = triangulate(tracked, rotations, centres, 2.5)
    visible = sparse.csc_matrix(
        (np.ones(len(seen.frame), bool), (seen.frame, seen.landmark)), (len(rows), len(landmarks))
    )
    kept, looks = thin(visible), unit(seen.per_landmark(seen.descriptor))
    mean, sample = looks.mean(0), everything.descriptor[::12]
    _, spread, axes = np.linalg.svd(looks[::5] - mean, full_matrices=False)
    width = DESCRIPTOR_WIDTH * (2 if kind == "orb" else 1)
    axes, whiten = axes[:width].T, spread[:width] ** -0.5
    words = kmeans2(((sample - mean) @ axes)[:, :DESCRIPTOR_WIDTH], WORDS, minit="points", seed=0)[0]
    scenes = np.stack([vlad(((d - mean) @ axes)[:, :DESCRIPTOR_WIDTH], words) for d in descriptors])
    scene_mean = scenes.mean(0)
    energy, basis = (
        part[..., -GLOBAL_WIDTH:] for part in np.linalg.eigh((scenes - scene_mean) @ (scenes - scene_mean).T)
    )
    scene_axes = (scenes - scene_mean).T @ basis / energy**0.75
    return {
        "kind": kind,
        "mean": mean,
        "axes": axes,
        "whiten": whiten,
        "words": words,
        "scene_mean": scene_mean,
        "scene_axes": scene_axes,
        "scenes": unit((scenes - scene_mean) @ scene_axes),
        "landmarks": landmarks[kept].astype("f4"),
        "looks": unit((looks[kept] - mean) @ axes * whiten),
        "visible": visible[:, kept].tocsr(),
        "poses": poses,
        "rooms": [row.get("room", "") for row in rows],
    }


def locate(site: dict[str, Any], rig: Rig, image: Path) -> tuple[object, ...]:
    keypoints, descriptors = extract(site["kind"], image)
    projected = (descriptors - site["mean"]) @ site["axes"]
    scene = (vlad(projected[:, :DESCRIPTOR_WIDTH], site["words"]) - site["scene_mean"]) @ site["scene_axes"]
    candidates = np.argsort(-site["scenes"] @ scene)[:CANDIDATES]
    nearby = np.unique(site["visible"][candidates].indices)
    xyz, focal = site["landmarks"][nearby], rig.focal[0]
    square = (xyz * xyz).sum(1)

    def same_place(j: Array) -> Array:
        return square - 2 * xyz[j] @ xyz.T < 0.15**2 - square[j, None]

    found = match(unit(projected * site["whiten"]), site["looks"][nearby], 0.95, same_place)
    if len(found) >= MIN_INLIERS:
        pose, info = poselib.estimate_absolute_pose(
            rig.undistort(keypoints[found[:, 0]]) * focal,
            xyz[found[:, 1]].astype(float),
            {"model": "SIMPLE_PINHOLE", "width": 1, "height": 1, "params": [focal, 0, 0]},
            {"max_reproj_error": max(4 * focal / 520, 2), "min_iterations": 50, "max_iterations": 3000},
            {},
        )
        x, y, yaw, height, tilt = rig.base(pose.R.T, -pose.R.T @ pose.t)
        if info["num_inliers"] >= MIN_INLIERS and abs(height) < 0.15 and tilt < 0.3:
            return x, y, yaw, site["rooms"][np.linalg.norm(site["poses"][:, :2] - (x, y), axis=1).argmin()]
    return "", "", "", site["rooms"][candidates[0]]


if __name__ == "__main__":
    verb, source, target, last = sys.argv[1:]
    began = time.perf_counter()
    if verb == "teach":
        Path(target).write_bytes(pickle.dumps(teach(Path(source), last)))
        print(f"{time.perf_counter() - began:.1f} s")
    else:
        site, run = pickle.loads(Path(source).read_bytes()), Path(target)
        rig, rows, began = Rig(run), table(run), time.perf_counter()
        answers = [(row["image"], *locate(site, rig, run / row["image"])) for row in rows]
        print(f"{1000 * (time.perf_counter() - began) / len(rows):.2f} ms a frame")
        with open(last, "w", newline="") as out:
            csv.writer(out).writerows([("image", "x", "y", "yaw", "room"), *answers])
