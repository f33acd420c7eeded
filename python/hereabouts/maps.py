"""Teaching a site, and keeping its map."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, Literal, TypedDict

from typing_extensions import Unpack

from . import _native
from ._arguments import Path, Progress, options, warn
from .runs import Run, opened


class Settings(TypedDict, total=False):
    recipe: Literal["best", "paper"]
    device: Literal["auto", "cpu", "cuda", "vulkan"]
    epochs: int
    learning_rate: float
    layers: int
    units: int
    pretrain_epochs: int
    corruption: Literal["masking", "salt-and-pepper", "gaussian"]
    end_to_end: bool
    keypoint_positions: bool
    classifier: Literal["svm", "knn", "both"]
    never_unknown: bool
    backbone: Literal["mobilenetv3-small", "mobilenetv3-large", "resnet18", "vgg-f"]
    weights: Path
    vgg_layer: Literal["fc6", "fc7"]
    augment: bool


class Map:
    """All that is needed to locate at one site. Threads may share it."""

    teaching: dict[str, Any] | None = None
    """For a map that has just been taught: `quality` and `left_out`, as `hereabouts teach --json` gives them."""

    def __init__(self, path: Path) -> None:
        """Reads a map file, and checks all of it."""
        self._native = _native.Map(path)

    def save(self, path: Path) -> None:
        """Whatever happens, `path` then holds its old contents or the whole map."""
        self._native.save(path)

    def export(self, path: Path) -> int:
        """Writes the landmarks as a PLY point cloud, and returns their number."""
        return self._native.export(path)

    @property
    def summary(self) -> dict[str, Any]:
        """Its method, counts, rooms and cameras, as `hereabouts inspect --json` gives them."""
        return dict(json.loads(self._native.summary()))


def method_names() -> list[str]:
    """What `teach` takes as its `method`."""
    return _native.method_names()


def teach(
    runs: Run | Path | Iterable[Run | Path],
    *,
    method: str | None = None,
    seed: int | None = None,
    extend: Map | None = None,
    unlabelled: Run | Path | Iterable[Run | Path] = (),
    checkpoints: Path | None = None,
    report: Path | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Map:
    """Learns a site, with the options of `hereabouts teach`.

    With `extend`, the runs are added to a copy of that map, and need no poses. Long training resumes from the folder
    `checkpoints`. `progress` is called now and then with the stage, the steps done and the steps in all.
    """
    if extend and (method or unlabelled or options(**settings) != "{}"):
        raise ValueError("a map that is extended keeps its own method and settings")
    lesson = {"method": method, "seed": seed, "checkpoints": checkpoints, "report": report}
    lesson |= {"settings": options(**settings)}
    site = Map.__new__(Map)
    site._native, found = _native.teach(
        opened(runs), opened(unlabelled), {**lesson, "extend": extend and extend._native}, (threads, progress)
    )
    site.teaching = json.loads(found)
    for left_out in json.loads(found)["left_out"]:
        warn(left_out["warnings"])
        kinds = filter(None, (left_out["unreadable"], left_out["rejected_poses"]))
        warn(f"{frames[0]['image']}: {frames[0]['cause']} ({len(frames)} such frames)" for frames in kinds)
    return site
