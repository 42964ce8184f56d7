"""A recording as stretches short enough to hold in memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.warping import scaling, shrink
from kinegait.sources import Frame, Recording

# Someone who fills half of such a picture's height is as large as the fit can use.
MAX_PIXELS = 960 * 544
# Enough to find people in, at a sixteenth of the work.
MAX_THUMBNAIL_PIXELS = 240 * 140
# A take holds this many pixels, unless that is less than MIN_TAKE_S or more than MAX_TAKE_FRAMES.
TAKE_PIXELS = 90_000_000
MAX_TAKE_FRAMES = 1000
# Several strides of a slow walker. Fast frame rates get smaller pictures to make room for them.
MIN_TAKE_S = 8.0
# Only sizes the takes when the frame rate is unknown: no result depends on it.
USUAL_FPS = 30.0


@dataclass(frozen=True)
class Take:
    """Consecutive frames, shrunk to a workable size and to square pixels.

    thumbnails: the pictures shrunk by a further factor of `thumbnail_step`.
    to_input: the homography from `pictures` to the input's own pixels.
    """

    numbers: Ints
    clock: Floats
    pictures: list[Image]
    thumbnails: Image
    thumbnail_step: int
    to_input: Floats
    is_last: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.pictures[0].shape[1], self.pictures[0].shape[0]

    @property
    def ticks(self) -> Floats:
        """Each frame's time, in frame intervals."""
        return (self.clock - self.clock[0]) / np.median(np.diff(self.clock))


def thumbnail(picture: Image, step: int) -> Image:
    rows, columns = picture.shape[0] // step, picture.shape[1] // step
    return shrink(picture[: rows * step, : columns * step], (columns, rows))


class TakeReader:
    """Decodes each frame once. What a take leaves unfinished is carried into the next."""

    def __init__(self, recording: Recording) -> None:
        frames = recording.frames()
        opening = list(islice(frames, 4))
        rows, columns = opening[0].image.shape[:2]
        intervals = np.diff([frame.time_s for frame in opening])
        fps = 1 / float(np.median(intervals)) if len(intervals) and (intervals > 0).all() else USUAL_FPS
        width, height = columns * min(recording.pixel_aspect, 1), rows / max(recording.pixel_aspect, 1)
        room = MAX_PIXELS * min(1, 1.05 * USUAL_FPS / fps)
        factor = math.ceil(math.sqrt(width * height / room))

        self.size = max(1, round(width / factor)), max(1, round(height / factor))
        pixels = self.size[0] * self.size[1]
        self._step = 2 ** max(0, math.ceil(math.log(pixels / MAX_THUMBNAIL_PIXELS, 4)))
        self._capacity = max(min(TAKE_PIXELS // pixels, MAX_TAKE_FRAMES), round(MIN_TAKE_S * fps))
        self._to_input = scaling(columns / self.size[0], rows / self.size[1])
        self._frames: Iterator[Frame] = chain(opening, frames)
        self._held: list[tuple[Frame, Image]] = []

    def read(self, keep_from: int = 0) -> Take:
        """The next take, which begins at index `keep_from` of the one before."""
        del self._held[:keep_from]
        # The frame beyond the take shows whether the recording goes on.
        for frame in islice(self._frames, self._capacity + 1 - len(self._held)):
            picture = shrink(frame.image, self.size)
            self._held.append((Frame(frame.number, frame.time_s, picture), thumbnail(picture, self._step)))
        frames, thumbnails = zip(*self._held[: self._capacity], strict=True)
        numbers = np.array([frame.number for frame in frames])
        times = np.array([frame.time_s for frame in frames])
        return Take(
            numbers=numbers,
            clock=times if np.isfinite(times).all() else numbers.astype(float),
            pictures=[frame.image for frame in frames],
            thumbnails=np.array(thumbnails),
            thumbnail_step=self._step,
            to_input=self._to_input,
            is_last=len(self._held) <= self._capacity,
        )
