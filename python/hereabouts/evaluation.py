"""Scoring a map against a run's own truth."""

import json
from typing import TypedDict, cast

from . import _native
from ._arguments import Path, Progress, warn
from .maps import Map
from .runs import Run, opened
from .values import Answer, answer_of


class Bound(TypedDict):
    metres: float
    degrees: float


class Within(Bound):
    frames: int


class Spread(TypedDict):
    median: float
    mean: float
    percentile_99: float
    worst: float


class RoomScores(TypedDict):
    rooms: list[str]
    confusion: list[list[int]]
    accuracy: float
    mean_diagonal: float
    precision: float
    recall: float
    f1: float


class Evaluation(TypedDict):
    """What `hereabouts evaluate --json` gives, and each frame's answer."""

    run: str
    frames: int
    answered: int
    refusals: dict[str, int]
    with_pose: int
    compared: int
    within: list[Within]
    wrong: int
    wrong_beyond: Bound
    inside_95_ellipse: int
    error_m: Spread | None
    error_degrees: Spread | None
    with_room: int
    room_right: int
    rooms: RoomScores | None
    answers: list[Answer]


def evaluate(
    site: Map,
    run: Run | Path,
    *,
    track: bool = False,
    wrong: tuple[float, float] | None = None,
    report: Path | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Answers every frame, alone or by tracking. `wrong` is the metres and degrees past which an answer is wrong."""
    if wrong and not all(0 < limit < float("inf") for limit in wrong):
        raise ValueError(f"wrong is {wrong}, but must be positive metres and degrees")
    score, answers, faults = _native.evaluate(site._native, opened(run)[0], track, wrong, report, (threads, progress))
    warn(f"the poses are off, because the camera is not as calibrated: {fault}" for fault in faults)
    return cast(Evaluation, json.loads(score) | {"answers": list(map(answer_of, answers))})
