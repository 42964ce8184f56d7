"""The one form that every kind of input takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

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
class Recording:
    """Frames of one size, in order. Each call of `frames` reads them afresh.

    `pixel_aspect` is a pixel's width over its height. Reading may add to `warnings`.
    """

    frames: Callable[[], Iterator[Frame]]
    shows_masks: bool
    pixel_aspect: float = 1.0
    warnings: list[str] = field(default_factory=list)
