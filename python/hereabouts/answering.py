"""From images to poses."""

import math

from . import _native
from ._arguments import Channels, Image, Path, options, picture
from .maps import Map
from .values import Answer, Pose, answer_of, pose_of


class Locator:
    """Answers each image on its own. Threads that share one take turns, so give each its own.

    `camera` and `mount` are YAML files. What is left out is taken from the map's own camera.
    """

    def __init__(self, site: Map, *, camera: Path | None = None, mount: Path | None = None) -> None:
        self._native = _native.Locator(site._native, options(camera=camera, mount=mount))

    def locate(self, image: Image, channels: Channels | None = None) -> Answer:
        """Takes a path, an image file's bytes, or an array with its `channels`. A bad file gets a refusal."""
        return answer_of(self._native.locate(picture(image, channels)))


class Tracker:
    """Fuses one camera's images with odometry. Times are in seconds, on one clock. It is made as a `Locator` is."""

    def __init__(self, site: Map, *, camera: Path | None = None, mount: Path | None = None) -> None:
        self._native = _native.Tracker(site._native, options(camera=camera, mount=mount))

    def add_odometry(self, time: float, x: float, y: float, yaw: float) -> bool:
        """Returns False if odometry has jumped, or gone back in time, and so starts afresh."""
        return self._native.add_odometry(time, x, y, yaw)

    def track(self, time: float, image: Image, channels: Channels | None = None) -> Answer:
        """Where the robot was when this image was taken. Odometry up to that time should have been added."""
        return answer_of(self._native.track(finite(time), picture(image, channels)))

    def estimate_at(self, time: float) -> Answer:
        """The pose at any time near the last image's, carried there by odometry."""
        return answer_of(self._native.estimate_at(finite(time)))

    def map_from_odom(self) -> Pose | None:
        """What takes odometry's poses into the map, unless the robot is lost."""
        return pose_of(self._native.map_from_odom())


def finite(time: float) -> float:
    if not math.isfinite(time):
        raise ValueError(f"the time is {time}")
    return time
