"""A recording as windows: stretches of one shot, short enough to hold in memory."""

import math
from collections.abc import Iterator
from itertools import chain, islice

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image
from kinegait.memory import recycled
from kinegait.silhouettes.warping import scaling, shrink
from kinegait.sources import Frame, Recording

# Someone who fills half of such a picture's height is as large as the fit can use.
MAX_PIXELS = 960 * 544
# Enough to find people in, at a sixteenth of the work.
MAX_THUMBNAIL_PIXELS = 240 * 140
# A window holds this many pixels, unless that is less than MIN_WINDOW_S or more than MAX_WINDOW_FRAMES.
WINDOW_PIXELS = 90_000_000
MAX_WINDOW_FRAMES = 1000
# A few strides of a slow walker. Fast frame rates get smaller pictures to make room for them.
MIN_WINDOW_S = 6.0
# Only sizes the windows when the frame rate is unknown: no result depends on it.
USUAL_FPS = 30.0
# A cut changes the picture by this many grey levels, and this many times as much as the frame before did.
CUT_CHANGE, CUT_SUDDENNESS = 6.0, 3.0
# The details on either side of a cut correlate less than this. A change of light leaves them in place.
CUT_LIKENESS = 0.35
# In grey levels. Stronger details count for no more, or something that passes the lens would make a cut.
DETAIL = 3.0


class Window:
    """Consecutive frames, shrunk to a workable size and to square pixels. Each is decoded once.

    The window slides: `advance` overwrites its pictures, so whatever must outlive it is a copy.

    numbers, clock: as `Silhouettes.frames` and `Silhouettes.clock`.
    thumbnails: the pictures shrunk by a further factor of `thumbnail_step`.
    to_input: the homography from `pictures` to the input's own pixels.
    goes_on: the shot has more frames than the window holds.
    """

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
        self.input_size = float(columns), float(rows)
        self.to_input = scaling(columns / self.size[0], rows / self.size[1])
        self.shows_masks = opening[0].image.ndim == 2
        self.usual_fps = fps
        pixels = self.size[0] * self.size[1]
        self.thumbnail_step = step = 2 ** max(0, math.ceil(math.log(pixels / MAX_THUMBNAIL_PIXELS, 4)))
        self._capacity = max(min(WINDOW_PIXELS // pixels, MAX_WINDOW_FRAMES), round(MIN_WINDOW_S * fps))
        self._frames: Iterator[Frame] = chain(opening, frames)
        self._clock = recording.clock
        self._stamps: list[tuple[int, float]] = []
        self._change = math.inf
        # The frame beyond the window shows whether the recording goes on.
        room, channels = self._capacity + 1, opening[0].image.shape[2:]
        self._pictures = recycled((room, *self.size[::-1], *channels))
        self._thumbnails = recycled((room, *(side // step for side in self.size[::-1]), *channels))
        self._fill()

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def ticks(self) -> Floats:
        """Each frame's time, in frame intervals."""
        return (self.clock - self.clock[0]) / np.median(np.diff(self.clock))

    def advance(self, keep_from: int) -> bool:
        """Slide on to begin at this index, or at the next shot. False at the end of the recording."""
        if len(self._stamps) == len(self):
            return False
        keep_from = keep_from if self.goes_on else len(self)
        del self._stamps[:keep_from]
        for index in range(len(self._stamps)):
            self._pictures[index] = self._pictures[index + keep_from]
            self._thumbnails[index] = self._thumbnails[index + keep_from]
        self._fill()
        return True

    def _fill(self) -> None:
        is_cut = False
        for frame in islice(self._frames, self._capacity + 1 - len(self._stamps)):
            slot = len(self._stamps)
            picture = shrink(frame.image, self.size, self._pictures[slot])
            # Unlike its copy, the original is still in the processor's cache.
            picture = frame.image if frame.image.shape == picture.shape else picture
            self._thumbnails[slot] = thumbnail(picture, self.thumbnail_step)
            self._stamps.append((frame.number, frame.time_s))
            if (
                is_cut := slot > 0
                and not self.shows_masks
                and self._is_cut(*self._thumbnails[slot - 1 :][:2])
            ):
                break
        self.goes_on = len(self._stamps) > self._capacity and not is_cut
        numbers, times = np.array(self._stamps[: len(self._stamps) - (self.goes_on or is_cut)]).T
        self.numbers = numbers.astype(int)
        self.clock = self._clock(self.numbers, times)
        self.pictures, self.thumbnails = self._pictures[: len(numbers)], self._thumbnails[: len(numbers)]

    def _is_cut(self, before: Image, after: Image) -> bool:
        last, self._change = self._change, cv2.norm(before, after, cv2.NORM_L1) / after.size
        return self._change > CUT_SUDDENNESS * last and are_unrelated(before, after)


def are_unrelated(first: Image, second: Image) -> bool:
    """Whether two thumbnails differ throughout, and in their details."""
    if cv2.norm(first, second, cv2.NORM_L1) < CUT_CHANGE * first.size:
        return False
    greys = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY).astype(np.float32) for each in (first, second))
    one, other = (np.tanh((cv2.blur(grey, (3, 3)) - cv2.blur(grey, (15, 15))) / DETAIL) for grey in greys)
    return bool(np.vdot(one, other) < CUT_LIKENESS * np.linalg.norm(one) * np.linalg.norm(other))


def thumbnail(picture: Image, step: int) -> Image:
    rows, columns = picture.shape[0] // step, picture.shape[1] // step
    if step != 4 or picture.ndim == 2:
        return shrink(picture[: rows * step, : columns * step], (columns, rows))
    words = _quartered(np.ascontiguousarray(picture).reshape(len(picture), -1))
    return cv2.cvtColor(words.view(np.uint8).reshape(rows, columns, 4), cv2.COLOR_BGRA2BGR)


@kernel
def _quartered(picture: Image) -> Image:
    """The mean of each four by four pixels of [row, column * BGR], in a word. OpenCV takes twice as long."""
    result = np.empty((picture.shape[0] // 4, picture.shape[1] // 12), np.uint32)
    sums, means = np.empty(picture.shape[1], np.uint16), np.zeros(picture.shape[1] // 4 * 4, np.uint8)
    words = means.view(np.uint32)
    for row, line in enumerate(result):
        first, second, third, fourth = (
            picture[4 * row],
            picture[4 * row + 1],
            picture[4 * row + 2],
            picture[4 * row + 3],
        )
        for at in range(len(sums)):
            sums[at] = np.uint16(first[at]) + second[at] + third[at] + fourth[at]
        one, two, three = sums[3:], sums[6:], sums[9:]
        for at in range(len(three)):
            means[at] = np.uint16(sums[at] + one[at] + two[at] + three[at] + 8) >> 4
        for column in range(len(line)):
            line[column] = words[3 * column]
    return result
