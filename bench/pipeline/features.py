"""OpenCV's local features, as pixels and unit-length descriptors."""

from typing import Any

import cv2
import numpy as np

Array = Any
OPENCV: Any = cv2
DETECTORS = {
    "sift": OPENCV.SIFT_create(1200, contrastThreshold=0.012),
    "orb": OPENCV.ORB_create(1000, fastThreshold=7, edgeThreshold=19),
}


def unit(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)


def extract(kind: str, path: object) -> tuple[Array, Array]:
    keypoints, raw = DETECTORS[kind].detectAndCompute(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), None)
    if not keypoints:
        return np.zeros((0, 2)), np.zeros((0, 256 if kind == "orb" else 128), "f4")
    if kind == "orb":
        return OPENCV.KeyPoint_convert(keypoints), np.unpackbits(raw, axis=1) / np.float32(8) - np.float32(1 / 16)
    return OPENCV.KeyPoint_convert(keypoints), np.sqrt(raw / (raw.sum(1, keepdims=True) + 1e-6))
