"""SIFT beside OpenCV's, on the same images."""

import cv2
import numpy as np
import pytest
from harness import images_of, probe, simulated


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    run = simulated(tmp_path_factory.mktemp("sift"), "flat --drive test --frames 100")
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in images_of(run)[::10]]


def ours(image):
    found = probe("sift", image=image)["features"]
    places = [[*one["pixel"], one["scale"], one["angle"]] for one in found]
    return np.reshape(places, (-1, 4)), np.reshape([one["descriptor"] for one in found], (-1, 128))


def opencv(image):
    """Its pixels are a quarter off, from doubling the image; its size is a diameter, and its angle runs clockwise."""
    keypoints, descriptors = cv2.SIFT_create().detectAndCompute(image, None)
    places = [[one.pt[0] - 0.25, one.pt[1] - 0.25, one.size / 2, -np.radians(one.angle)] for one in keypoints]
    return np.reshape(places, (-1, 4)), descriptors


def pairs(these, those, limit_px):
    """The indices of keypoints that have the same place, scale and direction."""
    near = np.linalg.norm(these[:, None, :2] - those[:, :2], axis=2) < limit_px
    alike = np.abs(np.log(these[:, None, 2] / those[:, 2])) < 0.2
    same = near & alike & (np.cos(these[:, None, 3] - those[:, 3]) > np.cos(0.2))
    found = np.flatnonzero(same.any(1))
    return found, same[found].argmax(1) if len(found) else found


def test_the_keypoints_and_descriptors_are_opencv_s(images):
    counts, cosines = np.zeros(2), []
    for (own, own_descriptors), (other, descriptors) in zip(map(ours, images), map(opencv, images)):
        counts += len(own), len(other)
        for a, b in zip(*pairs(own, other, 0.5)):
            a, b = own_descriptors[a], descriptors[b]
            cosines.append(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
    print("shared", len(cosines) / counts, "cosine", np.quantile(cosines, [0.05, 0.5]))
    assert len(cosines) > 0.9 * counts.max() > 500 and np.quantile(cosines, 0.05) > 0.97


def test_they_repeat_as_often_under_a_turn_and_a_zoom(images):
    warp, shares = cv2.getRotationMatrix2D((320, 240), 30, 0.8), []
    for detect in (ours, opencv):
        repeated = total = 0
        for image in images:
            before, after = detect(image)[0], detect(cv2.warpAffine(image, warp, (640, 480)))[0]
            moved = np.c_[before[:, :2] @ warp[:, :2].T + warp[:, 2], 0.8 * before[:, 2], before[:, 3] + np.radians(30)]
            repeated, total = repeated + len(pairs(moved, after, 2)[0]), total + len(before)
        shares.append(repeated / total)
    print("repeated", shares)
    assert shares[0] > 0.95 * shares[1] > 0.3
