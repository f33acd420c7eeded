"""The inner parts, each beside the library that a user would otherwise call."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from harness import Bench, compare, images_of, milliseconds, probe

OPENCV: Any = cv2
COSTS = (0.1, 1.0, 10.0)


def own(kernel: str, *words: object, **arrays: Any) -> float:
    return float(probe(kernel, *words, **arrays)["ms"])


def opencv_hog(image: Any) -> Any:
    """The finest level of the same pyramid. The coarser ones are sums of it, and cost nothing."""
    size = 8, 8
    magnitude, angle = cv2.cartToPolar(
        cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=1)
    )
    bins = OPENCV.convertScaleAbs(angle, alpha=8 / np.pi) & 7
    return [cv2.resize(magnitude * (bins == one), size, interpolation=cv2.INTER_AREA) for one in range(8)]


def kernels(bench: Bench) -> None:
    from sklearn.cluster import KMeans
    from sklearn.svm import LinearSVC

    cv2.setNumThreads(1)
    paths, sift = images_of(bench.teach), OPENCV.SIFT_create()
    images: list[Any] = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    for size in ((320, 240), (640, 480), (1920, 1080)):
        image = cv2.resize(images[len(images) // 3], size)
        peer = partial(milliseconds, partial(sift.detectAndCompute, image, None))
        compare(f"SIFT {size}", {"": partial(own, "sift", image=image), "OpenCV": peer}, bench.rounds)
        peer = partial(milliseconds, partial(opencv_hog, image))
        compare(f"HoG {size}", {"": partial(own, "hog", image=image), "OpenCV": peer}, bench.rounds)

    found = [sift.detectAndCompute(cv2.resize(image, (320, 240)), None)[1] for image in images]
    seen = [
        (index, one / np.linalg.norm(one, axis=1, keepdims=True)) for index, one in enumerate(found) if np.size(one) > 1
    ]
    vectors = np.concatenate([one for _, one in seen])
    vectors = np.ascontiguousarray(vectors[:: len(vectors) // 50_000 + 1])
    means = KMeans(1000, init="random", n_init=1, max_iter=12, tol=0, random_state=0)
    until = (cv2.TERM_CRITERIA_MAX_ITER, 12, 0)
    measures = {
        "": partial(own, "kmeans", 1000, vectors=vectors),
        "scikit-learn": partial(milliseconds, partial(means.fit, vectors), 1),
        "OpenCV": partial(
            milliseconds, partial(OPENCV.kmeans, vectors, 1000, None, until, 1, cv2.KMEANS_RANDOM_CENTERS), 1
        ),
    }
    compare(f"k-means, {len(vectors)} x 128, 1000 centres, 12 rounds", measures, 1)

    words = np.sqrt([np.bincount(means.predict(one), minlength=1000) / len(one) for _, one in seen]).astype("f4")
    labels = np.array([index * 16 // len(images) for index, _ in seen], "f4")
    machines = [LinearSVC(C=cost, dual=True, tol=0.1) for cost in COSTS]
    mixed = words @ np.random.default_rng(0).standard_normal((1000, 1024), "f4") / 32

    def fit(rows: Any) -> object:
        return [machine.fit(rows, labels) for machine in machines]

    for name, rows in (("sparse bags of 1000 words", words), ("dense vectors of 1024 values", mixed)):
        measures = {"": partial(own, "svm", vectors=rows, labels=labels, costs=np.array(COSTS, "f4"))}
        measures["scikit-learn"] = partial(milliseconds, partial(fit, rows), 1)
        compare(f"SVM, {len(rows)} {name}, 16 classes, 3 costs", measures, bench.rounds)


def rosbags_ms(bag: Path) -> float:
    """Every message decoded, which is what finding each image's stamp and pose takes."""
    from rosbags.highlevel import AnyReader

    began = time.perf_counter()
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)
    return 1000 * (time.perf_counter() - began)


def bags(bench: Bench) -> None:
    for bag in bench.bags:
        compare(
            f"reading {bag.name}", {"": partial(own, "bag", bag), "rosbags": partial(rosbags_ms, bag)}, bench.rounds
        )
