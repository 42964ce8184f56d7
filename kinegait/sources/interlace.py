"""Interlaced video, whose odd rows were filmed half a frame apart from the even ones."""

from collections.abc import Iterator

import cv2
import numpy as np

from kinegait.conventions import Image
from kinegait.sources.stream import Frame, green

# Where something moves, rows differ from both their neighbours by more grey levels than this.
COMB_LEVELS = 16
# A comb has at least this many teeth in a row, which fine detail in a scene seldom has.
TEETH = 4
# Whatever moves is combed frame after frame, so every third will do.
FRAME_STEP, COLUMNS_CHECKED = 3, 64
MIN_COMBS = 8
# Noise and compression change a still pixel by fewer grey levels than this from frame to frame.
STILL_LEVELS = 10
NEAR = np.ones((5, 5), np.uint8)


def deinterlaced(frames: Iterator[Frame], from_the_start: bool) -> Iterator[Frame]:
    """OpenCV does not pass on whether a video is interlaced, so it counts as such from its first comb on."""
    interlaced, before = from_the_start, None
    for count, frame in enumerate(frames):
        interlaced = interlaced or (count % FRAME_STEP == 0 and _is_combed(frame.image))
        yield Frame(frame.number, frame.time_s, _mended(frame.image, before)) if interlaced else frame
        before = frame.image


def _is_combed(image: Image) -> bool:
    above, odd, below = _fields(green(image)[:, :: max(1, image.shape[1] // COLUMNS_CHECKED)].copy())
    brighter = cv2.subtract(odd, cv2.max(above, below))
    darker = cv2.subtract(cv2.min(above, below), odd)
    teeth = np.array([brighter, darker]) > COMB_LEVELS
    for _ in range(TEETH - 1):
        teeth = teeth[:, 1:] & teeth[:, :-1]
    return int(np.count_nonzero(teeth)) >= MIN_COMBS


def _mended(image: Image, before: Image | None) -> Image:
    """Each odd row from its two neighbours, but only near what moves: the scene stays as it was."""
    above, odd, below = _fields(mended := image.copy())
    between = cv2.addWeighted(above, 0.5, below, 0.5, 0)
    if before is not None:
        change = cv2.absdiff(image, before)
        change = change if change.ndim == 2 else cv2.cvtColor(change, cv2.COLOR_BGR2GRAY)
        is_still = cv2.compare(_fields(cv2.dilate(change, NEAR))[1], STILL_LEVELS, cv2.CMP_LE)  # type: ignore[call-overload]
        cv2.copyTo(odd, is_still, between)
    odd[:] = between
    return mended


def _fields(image: Image) -> tuple[Image, Image, Image]:
    return image[:-2:2], image[1:-1:2], image[2::2]
