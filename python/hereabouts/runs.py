"""Runs from files, from memory and from the simulator."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._arguments import Channels, Image, Path, Progress, options, picture, warn
from .values import Frame, Pose, pose_of


class Reading(TypedDict, total=False):
    camera: Path
    mount: Path
    rooms: Path
    floor_plan: Path
    trajectory: Path
    time_offset: float
    image_topic: str
    pose_topic: str
    map_frame: str
    base_frame: str


class Simulation(TypedDict, total=False):
    seed: int
    room_count: int
    rooms: Path
    light: Literal["day", "dusk", "night"]
    moved: bool
    drive: Literal["tour", "survey", "explore", "test"]
    route: int
    frames: int
    rate: float
    gait: Literal["rolling", "walking"]
    poses: Literal["exact", "lidar"]
    size: tuple[int, int]
    fov: float
    height: float
    pitch: float
    noise: float
    camera: Path
    mount: Path


class Run:
    """Frames from one camera. Images are read when they are needed."""

    def __init__(self, path: Path, **reading: Unpack[Reading]) -> None:
        """Opens a run folder, a bag, a data set, a video, or a folder of rooms, with the command line's options."""
        self._native = _native.Run(path, options(**reading))
        warn(self._native.warnings())

    @classmethod
    def _of(cls, native: _native.Run) -> Run:
        run = cls.__new__(cls)
        run._native = native
        return run

    @classmethod
    def from_images(
        cls,
        images: Iterable[Image],
        channels: Channels | None = None,
        *,
        poses: Iterable[Sequence[float] | None] | None = None,
        rooms: Iterable[str | None] | None = None,
        times: Iterable[float | None] | None = None,
        odometry: Iterable[Sequence[float] | None] | None = None,
        camera: Path | None = None,
        mount: Path | None = None,
    ) -> Run:
        """Copies images into a run. Poses and odometry are the base's x, y and yaw, or None, for each image."""
        pictures = [picture(image, channels) for image in images]
        given: dict[str, Iterable[Any] | None] = {"times": times, "poses": poses, "rooms": rooms, "odometry": odometry}
        columns = [[None] * len(pictures) if column is None else list(column) for column in given.values()]
        for name, column in zip(given, columns):
            if len(column) != len(pictures):
                raise ValueError(f"there are {len(pictures)} images, but {len(column)} {name}")
        frames = [
            Frame(f"images/{index:06}.jpg", time, checked(pose), room, checked(odom))
            for index, (time, pose, room, odom) in enumerate(zip(*columns))
        ]
        return cls._of(_native.Run.from_images(pictures, frames, options(camera=camera, mount=mount)))

    @cached_property
    def frames(self) -> tuple[Frame, ...]:
        """What was recorded with each image."""
        fields = self._native.frames()
        return tuple(Frame(name, time, pose_of(pose), room, pose_of(odom)) for name, time, pose, room, odom in fields)

    def __len__(self) -> int:
        return len(self.frames)

    def image(self, index: int) -> NDArray[np.uint8]:
        """A frame's pixels, as rows of RGB."""
        return self._native.image(range(len(self))[index])

    def save(self, folder: Path, *, threads: int | None = None, progress: Progress | None = None) -> None:
        """Writes a simulated run, or one from memory, into a new or empty folder."""
        self._native.save(folder, (threads, progress))


def simulate(world: Path | None = None, **simulation: Unpack[Simulation]) -> Run:
    """Drives through `kitchen`, `flat`, `building` or a glTF file, with the options of `hereabouts simulate`.

    `size` is a width and a height. Each image is rendered when it is read.
    """
    return Run._of(_native.Run.simulate(options(world=world, **simulation)))


def checked(coordinates: Sequence[float] | None) -> Pose | None:
    if coordinates is None:
        return None
    if len(coordinates) not in (3, 6) or not all(map(math.isfinite, coordinates)):
        raise ValueError(f"{coordinates} is not a pose: give x, y and yaw, or None")
    return Pose(*coordinates)


def opened(runs: Run | Path | Iterable[Run | Path]) -> list[_native.Run]:
    each = runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    return [(run if isinstance(run, Run) else Run(run))._native for run in each]
