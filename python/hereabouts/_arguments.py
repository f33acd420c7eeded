"""Checks arguments, and puts them in the forms that the compiled part takes."""

import json
import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .errors import HereaboutsWarning

Path: TypeAlias = str | os.PathLike[str]
Image: TypeAlias = Path | bytes | NDArray[Any]
Channels: TypeAlias = Literal["grey", "rgb", "bgr", "rgba", "bgra"]
Progress: TypeAlias = Callable[[str, int, int], object]

# Each layout's name in ROS, and the shapes of a pixel.
LAYOUTS: dict[object, tuple[str, list[tuple[int, ...]]]] = {
    "grey": ("mono8", [(), (1,)]),
    "rgb": ("rgb8", [(3,)]),
    "bgr": ("bgr8", [(3,)]),
    "rgba": ("rgba8", [(4,)]),
    "bgra": ("bgra8", [(4,)]),
}


def picture(image: Image, channels: Channels | None) -> object:
    if not isinstance(image, np.ndarray):
        if not isinstance(image, str | bytes | os.PathLike):
            raise TypeError(f"an image is a path, a file's bytes or a NumPy array, not {type(image).__name__}")
        return image
    if channels not in LAYOUTS:
        raise ValueError(
            f"say what an array's channels are: one of {', '.join(map(repr, LAYOUTS))}; OpenCV's are 'bgr'"
        )
    if image.dtype != np.uint8:
        raise TypeError(f"an image's array must hold uint8, not {image.dtype}")
    encoding, shapes = LAYOUTS[channels]
    if image.ndim < 2 or image.shape[2:] not in shapes:
        raise ValueError(f"an array of shape {image.shape} is not rows of {channels} pixels")
    # The usual way to swap red and blue gives a view that is slow to copy.
    if image.shape[2:] == (3,) and image.strides[2] == -1:
        image, encoding = image[..., ::-1], encoding[2::-1] + "8"
    return np.ascontiguousarray(image), encoding


def options(**given: object) -> str:
    def plain(value: Any) -> object:
        return value.item() if isinstance(value, np.generic) else os.fspath(value)

    return json.dumps(
        {name: value for name, value in given.items() if value is not None}, default=plain, allow_nan=False
    )


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, HereaboutsWarning, stacklevel=3)
