"""What each reader hands over: pictures as they were stored, not yet told apart as masks or scenes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import cv2

from kinegait.sources.recording import Frame


@dataclass(frozen=True)
class Stream:
    """`read(step)` gives every step-th frame: any number type, and grey, BGR or BGRA."""

    read: Callable[[int], Iterator[Frame]]
    pixel_aspect: float = 1.0
    warnings: list[str] = field(default_factory=list)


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
