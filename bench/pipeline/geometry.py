"""Cameras, triangulation and bundle adjustment. Image points are undistorted and divided by the focal length."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from features import Array, unit
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

LINK_FROM_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], float)
POSE_DEVIATIONS = (0.01, 0.01, 0.012, 0.03, 0.03, 0.01)


class Rig:
    def __init__(self, run: Path) -> None:
        camera, mount = (yaml.safe_load((run / name).read_text()) for name in ("camera.yaml", "mount.yaml"))
        matrix = np.array(camera["camera_matrix"]["data"])
        self.focal, self.centre, self.offset = matrix[[0, 4]], matrix[[2, 5]], np.array(mount["xyz"])
        self.radial = camera["distortion_coefficients"]["data"][:2]
        self.base_from_camera = Rotation.from_euler("xyz", mount["rpy"]).as_matrix() @ LINK_FROM_OPTICAL

    def undistort(self, keypoints: Array) -> Array:
        point = distorted = (keypoints[:, :2] - self.centre) / self.focal
        for _ in range(8):
            r2 = (point * point).sum(1, keepdims=True)
            point = distorted / (1 + self.radial[0] * r2 + self.radial[1] * r2 * r2)
        return point

    def cameras(self, poses: Array) -> tuple[Array, Array]:
        turn = Rotation.from_euler("z", poses[:, 2:]).as_matrix()
        return turn @ self.base_from_camera, np.c_[poses[:, :2], np.zeros(len(poses))] + turn @ self.offset

    def base(self, rotation: Array, centre: Array) -> tuple[float, ...]:
        """x, y, yaw, height above the floor and tilt of the base under one camera pose."""
        turn = rotation @ self.base_from_camera.T
        yaw = np.arctan2(turn[1, 0], turn[0, 0])
        x, y, z = centre - Rotation.from_euler("z", yaw).apply(self.offset)
        return x, y, yaw, z, np.arccos(np.clip(turn[2, 2], -1, 1))


@dataclass
class Observations:
    frame: Array
    landmark: Array
    point: Array
    px_per_unit: Array
    descriptor: Array

    def keep(self, mask: Array) -> "Observations":
        renumbered = np.unique(self.landmark[mask], return_inverse=True)[1]
        return Observations(
            self.frame[mask], renumbered, self.point[mask], self.px_per_unit[mask], self.descriptor[mask]
        )

    def per_landmark(self, values: Array) -> Array:
        flat = values.reshape(len(values), -1)
        return (
            sparse.csr_matrix((np.ones(len(flat), flat.dtype), (self.landmark, np.arange(len(flat))))) @ flat
        ).reshape(-1, *values.shape[1:])

    def residuals(self, rotations: Array, centres: Array, landmarks: Array) -> tuple[Array, Array]:
        in_camera = np.einsum("nji,nj->ni", rotations[self.frame], landmarks[self.landmark] - centres[self.frame])
        return (in_camera[:, :2] / np.maximum(in_camera[:, 2:], 1e-3) - self.point) * self.px_per_unit[
            :, None
        ], in_camera


def rays(points: Array) -> Array:
    return np.c_[points, np.ones(len(points))]


def triangulate(seen: Observations, rotations: Array, centres: Array, limit_px: float) -> tuple[Array, Observations]:
    """Robust midpoints, and the observations that agree with a well-conditioned one."""
    direction = unit(np.einsum("nij,nj->ni", rotations[seen.frame], rays(seen.point)))
    across = np.eye(3) - direction[:, :, None] * direction[:, None, :]

    def solve(weight: Array) -> tuple[Array, Array]:
        weighted = across * weight[:, None, None]
        normal = seen.per_landmark(weighted) + 1e-9 * np.eye(3)
        return np.linalg.solve(normal, seen.per_landmark(weighted @ centres[seen.frame, :, None]))[..., 0], normal

    weight = np.ones(len(direction))
    for _ in range(4):
        residual, in_camera = seen.residuals(rotations, centres, solve(weight)[0])
        error = np.linalg.norm(residual, axis=1)
        weight = 1 / (1 + (2 * error / limit_px) ** 2) + 1e-6
    good = (error < limit_px) & (in_camera[:, 2] > 0.2) & (in_camera[:, 2] < 25)
    landmarks, normal = solve(good + 1e-9)
    sound = (np.bincount(seen.landmark, good) >= 3) & (np.linalg.eigvalsh(normal)[:, 0] > 4e-4)
    return landmarks[sound], seen.keep(good & sound[seen.landmark])


def blocks(data: Array, column: Array, width: int) -> Array:
    return sparse.bsr_matrix((data, column, np.arange(len(data) + 1)), (data.shape[1] * len(data), width))


def adjust(
    seen: Observations, rotations: Array, centres: Array, landmarks: Array, prior: Array, cauchy_px: float
) -> Array:
    """One Gauss-Newton step over cameras and landmarks, each camera tied to its recorded pose."""
    residual, q = seen.residuals(rotations, centres, landmarks)
    weight = (q[:, 2] > 0.1) / np.sqrt(1 + (residual**2).sum(1) / cauchy_px**2)
    depth = np.maximum(q[:, 2:], 0.1)
    projection = np.concatenate([np.broadcast_to(np.eye(2), (len(q), 2, 2)), (-q[:, :2] / depth)[..., None]], 2)
    by_landmark = (projection * (weight * seen.px_per_unit / depth[:, 0])[:, None, None]) @ rotations[
        seen.frame
    ].transpose(0, 2, 1)
    lever = landmarks[seen.landmark] - centres[seen.frame]
    by_camera = np.concatenate([np.cross(by_landmark, lever[:, None]), -by_landmark], 2)
    a, b = blocks(by_camera, seen.frame, 6 * len(centres)), blocks(by_landmark, seen.landmark, landmarks.size)
    v = seen.per_landmark(by_landmark.transpose(0, 2, 1) @ by_landmark)
    v_inverse = blocks(
        np.linalg.inv(v + np.eye(3) * (1 + 1e-5 * np.einsum("nii->n", v))[:, None, None]),
        np.arange(len(v)),
        landmarks.size,
    )
    stiffness = np.tile(np.array(POSE_DEVIATIONS) ** -2.0, len(centres))
    drift = np.c_[Rotation.from_matrix(rotations @ prior[0].transpose(0, 2, 1)).as_rotvec(), centres - prior[1]].ravel()
    r, w = (residual * weight[:, None]).ravel(), a.T @ b
    schur = a.T @ a - w @ v_inverse @ w.T + sparse.diags(stiffness)
    factor = splu(schur.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    step = -factor.solve(a.T @ r + stiffness * drift - w @ (v_inverse @ (b.T @ r)))
    landmarks = landmarks - (v_inverse @ (b.T @ r + w.T @ step)).reshape(-1, 3)
    step = step.reshape(-1, 6)
    return Rotation.from_rotvec(step[:, :3]).as_matrix() @ rotations, centres + step[:, 3:], landmarks
