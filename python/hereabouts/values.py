"""Poses, frames and answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Pose(NamedTuple):
    """Metres and radians: x forward, y left and z up, with angles as in a URDF."""

    x: float
    y: float
    yaw: float
    z: float = 0.0
    roll: float = 0.0
    pitch: float = 0.0


class Frame(NamedTuple):
    """What was recorded with one image."""

    image: str
    time: float | None
    pose: Pose | None
    room: str | None
    odometry: Pose | None


@dataclass(frozen=True, eq=False, slots=True)
class Answer:
    """What one image gets."""

    status: str
    """`ok`, or a refusal's word, as in the `status` column."""
    pose: Pose | None
    covariance: NDArray[np.float64] | None
    """6x6, over x, y, z and rotation about the map's x, y and z axes, as in ROS."""
    inliers: int | None
    room: str | None
    """A refusal may still name one."""
    room_confidence: float | None
    reason: str | None
    """What was wrong, in plain words."""


def pose_of(coordinates: tuple[float, ...] | None) -> Pose | None:
    return None if coordinates is None else Pose._make(coordinates)


def answer_of(fields: tuple[Any, ...]) -> Answer:
    return Answer(fields[0], pose_of(fields[1]), *fields[2:])
