"""What each reader hands over: pictures as they were stored, not yet told apart as masks or scenes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import cv2

from kinegait.conventions import Image


@dataclass(frozen=True)
class Frame:
    """An upright picture: uint8, either [row, column, BGR] of a scene or [row, column] of a mask.

    A mask is 255 on the walker, 0 off it, and in between along a soft edge.
    `time_s` is NaN when the frame rate is unknown.
    """

    number: int
    time_s: float
    image: Image


@dataclass(frozen=True)
class Stream:
    """`read(step)` gives every step-th frame: any number type, and grey, BGR or BGRA."""

    read: Callable[[int], Iterator[Frame]]
    pixel_aspect: float = 1.0
    warnings: list[str] = field(default_factory=list)
    is_video: bool = False


def green(image: Image) -> Image:
    """The channel that stands in for brightness, at no cost."""
    return image if image.ndim == 2 else image[..., 1]


def warn_once(warnings: list[str], message: str) -> None:
    if message not in warnings:
        warnings.append(message)


@contextmanager
def quiet_opencv() -> Iterator[None]:
    """OpenCV prints its complaints about a damaged file; ours name the file and say what to do."""
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
