import math
from concurrent.futures import ThreadPoolExecutor

import hereabouts as hb
import numpy as np
import pytest


def test_a_saved_map_locates_files_and_their_bytes(site, run, folder, tmp_path):
    site.save(tmp_path / "site.map")
    locator, frame = hb.Locator(hb.Map(str(tmp_path / "site.map"))), run.frames[0]
    answer = locator.locate(folder / "test" / frame.image)
    assert (answer.status, answer.room, answer.reason) == ("ok", "kitchen", None) and answer.inliers > 50
    assert math.dist(answer.pose[:3], frame.pose[:3]) < 0.05
    assert answer.covariance.shape == (6, 6) and np.linalg.eigvalsh(answer.covariance).min() > 0
    assert locator.locate((folder / "test" / frame.image).read_bytes()).pose == answer.pose
    assert site.export(tmp_path / "site.ply") == site.summary["counts"]["landmarks"]


def test_every_layout_and_stride_gives_the_same_pose(site, run):
    locate, rgb = hb.Locator(site).locate, run.image(0)
    grey = ((rgb @ np.array([77, 150, 29]) + 128) >> 8).astype(np.uint8)
    views = [
        (rgb[..., ::-1], "bgr"),
        (rgb[..., ::-1].copy(), "bgr"),
        (rgb[..., ::-1].copy()[..., ::-1], "rgb"),
        (np.asfortranarray(rgb), "rgb"),
        (np.pad(rgb, ((3, 3), (5, 5), (0, 0)))[3:-3, 5:-5], "rgb"),
        (rgb[::-1].copy()[::-1], "rgb"),
        (np.dstack([rgb, grey]), "rgba"),
        (np.dstack([rgb[..., ::-1], grey]), "bgra"),
        (grey, "grey"),
        (np.dstack([grey, grey])[..., :1], "grey"),
    ]
    expected = locate(rgb, "rgb").pose
    assert expected and [locate(*view).pose for view in views] == [expected] * len(views)
    assert locate(rgb, "bgr").pose != expected


def test_what_cannot_be_located_is_refused_with_a_reason(site, tmp_path):
    locate = hb.Locator(site).locate
    missing = locate(tmp_path / "no.jpg")
    assert (missing.status, missing.pose, missing.covariance) == (
        "unreadable",
        None,
        None,
    ) and "No such" in missing.reason
    assert locate(np.zeros((240, 320), np.uint8), "grey").status == "featureless"
    assert locate(np.zeros((50, 320), np.uint8), "grey").status == "wrong_size"
    assert locate(np.zeros((0, 0), np.uint8), "grey").status == "unreadable"


def test_the_tracker_follows_a_drive_as_evaluate_does(site, run, folder):
    tracker, expected = hb.Tracker(site), hb.evaluate(site, run, track=True)
    assert tracker.map_from_odom() is None and expected["within"][1]["frames"] >= 37
    for frame, answer in zip(run.frames, expected["answers"]):
        assert tracker.add_odometry(frame.time, *frame.odometry[:3])
        tracked = tracker.track(frame.time, folder / "test" / frame.image)
        assert tracked.status == answer.status and tracked.pose == pytest.approx(answer.pose, abs=1e-4)
    assert math.dist(tracker.estimate_at(frame.time).pose[:2], frame.pose[:2]) < 0.05 and tracker.map_from_odom()


def test_threads_may_share_a_locator(site, run):
    locator, images = hb.Locator(site), [run.image(index) for index in range(20)]
    with ThreadPoolExecutor(4) as pool:
        poses = list(pool.map(lambda image: locator.locate(image, "rgb").pose, images))
    assert poses == [locator.locate(image, "rgb").pose for image in images]
