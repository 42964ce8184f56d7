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
# A few strides of a slow walker. Fast frame rates get smaller pictures to make room for them.
MIN_TAKE_S = 6.0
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
    pictures: Image
    thumbnails: Image
    thumbnail_step: int
    to_input: Floats
    is_last: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.pictures.shape[2], self.pictures.shape[1]

    @property
    def input_size(self) -> tuple[float, float]:
        return self.size[0] * self.to_input[0, 0], self.size[1] * self.to_input[1, 1]

    @property
    def shows_masks(self) -> bool:
        return self.pictures.ndim == 3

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
        most_pixels = MAX_PIXELS * min(1, 1.05 * USUAL_FPS / fps)
        factor = math.ceil(math.sqrt(width * height / most_pixels))

        self.size = max(1, round(width / factor)), max(1, round(height / factor))
        pixels = self.size[0] * self.size[1]
        self._step = 2 ** max(0, math.ceil(math.log(pixels / MAX_THUMBNAIL_PIXELS, 4)))
        self._capacity = max(min(TAKE_PIXELS // pixels, MAX_TAKE_FRAMES), round(MIN_TAKE_S * fps))
        self._to_input = scaling(columns / self.size[0], rows / self.size[1])
        self._frames: Iterator[Frame] = chain(opening, frames)
        self._clock = recording.clock
        self._stamps: list[tuple[int, float]] = []
        # One block for all frames: fresh memory for each would cost as much as decoding it.
        # The frame beyond the take shows whether the recording goes on.
        room, channels = self._capacity + 1, opening[0].image.shape[2:]
        self._pictures = np.empty((room, *self.size[::-1], *channels), np.uint8)
        self._thumbnails = np.empty(
            (room, *(side // self._step for side in self.size[::-1]), *channels), np.uint8
        )

    def read(self, keep_from: int = 0) -> Take:
        """The next take, which begins at index `keep_from` of the one before, and overwrites it."""
        del self._stamps[:keep_from]
        for index in range(len(self._stamps)):
            self._pictures[index] = self._pictures[index + keep_from]
            self._thumbnails[index] = self._thumbnails[index + keep_from]
        for frame in islice(self._frames, self._capacity + 1 - len(self._stamps)):
            self._pictures[len(self._stamps)] = picture = shrink(frame.image, self.size)
            self._thumbnails[len(self._stamps)] = thumbnail(picture, self._step)
            self._stamps.append((frame.number, frame.time_s))
        numbers, times = np.array(self._stamps[: self._capacity]).T
        return Take(
            numbers=numbers.astype(int),
            clock=self._clock(numbers.astype(int), times),
            pictures=self._pictures[: len(numbers)],
            thumbnails=self._thumbnails[: len(numbers)],
            thumbnail_step=self._step,
            to_input=self._to_input,
            is_last=len(self._stamps) <= self._capacity,
        )
