"""Interlaced video, whose odd rows were filmed half a frame apart from the even ones."""

from collections.abc import Iterator

import cv2

from kinegait.conventions import Image
from kinegait.sources.recording import Frame

# Where something moves, rows differ from both their neighbours by more grey levels than this.
COMB_LEVELS = 16
# A comb has at least this many teeth in a row, which fine detail in a scene seldom has.
COMB_ROWS = 4
COLUMNS_CHECKED = 64
MIN_COMBS = 8


def deinterlaced(frames: Iterator[Frame]) -> Iterator[Frame]:
    """OpenCV does not pass on whether a video is interlaced, so it counts as such from its first comb on."""
    interlaced = False
    for frame in frames:
        interlaced = interlaced or _is_combed(frame.image)
        if interlaced:
            _mend(frame.image)
        yield frame


def _is_combed(image: Image) -> bool:
    columns = image[:, :: max(1, image.shape[1] // COLUMNS_CHECKED), 1].copy()
    above, odd, below = _fields(columns)
    brighter = cv2.subtract(odd, cv2.max(above, below))
    darker = cv2.subtract(cv2.min(above, below), odd)
    run = cv2.getStructuringElement(cv2.MORPH_RECT, (1, COMB_ROWS))
    return sum(int((cv2.erode(teeth, run) > COMB_LEVELS).sum()) for teeth in (brighter, darker)) >= MIN_COMBS


def _mend(image: Image) -> None:
    """Keep each odd row between its neighbours, which changes little where nothing moves."""
    above, odd, below = _fields(image)
    low, high = cv2.min(above, below), cv2.max(above, below)
    odd[:] = cv2.min(cv2.max(odd, low), high)


def _fields(image: Image) -> tuple[Image, Image, Image]:
    return image[:-2:2], image[1:-1:2], image[2::2]
