"""The background of one pass, from the cells of its own frames that the walker leaves uncovered."""

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.background import SAMPLES, Background, exposed
from kinegait.silhouettes.colours import by_colour
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.detection import Detections
from kinegait.silhouettes.figures import STRIDE_REACH
from kinegait.silhouettes.priors import NEVER, SURELY, Prior
from kinegait.silhouettes.warping import sample, scaling, shrink, translation
from kinegait.silhouettes.windows import Window

# In body heights. Someone who travels less never quite leaves some of the scenery.
CLEARING_TRAVEL = 2.5 * STRIDE_REACH
# The gap between two stepping legs shows a place in few frames.
LINGERING_SAMPLES = 31
# In grey levels: scenery repeats itself within this, and moving cloth seldom does.
SAME = 5
# A cell that repeats in this share of the other samples is as likely walker as not.
REPEATING = 0.1
# In log odds: a sample shows the scenery if it is this close to the likeliest, and below the second.
RIVAL, COVERED = 1.5, 0.5


class Backdrop:
    """Samples of all that lies behind a pass."""

    def __init__(self, window: Window, detections: Detections, crops: Crops, cell: int) -> None:
        self._crops, self._cell, track = crops, cell, crops.track
        self._origin = origin = crops.origins.min(axis=0)
        shape = tuple((np.ptp(crops.origins, axis=0)[::-1] + crops.shape).tolist())
        shift = translation(*origin)
        self.lingers = float(np.ptp(track.x)) < CLEARING_TRAVEL * track.height
        self._frames: Ints | None = None
        if detections.empty_scene is not None and self.lingers:
            picture, to_picture = detections.empty_scene
            warp = to_picture @ scaling(1 / crops.scale, 1 / crops.scale) @ shift
            self._samples, self._in_view = sample([picture], warp[None], shape, cell)
            self.lingers = False
            return
        if self.lingers:
            # Unevenly, or every sample might catch the same phase of the stride.
            golden = np.arange(LINGERING_SAMPLES) * (np.sqrt(5) - 1) / 2 % 1
            self._frames = frames = np.unique((golden * len(track)).astype(int))
        else:
            marks = np.linspace(0, track.travelled[-1], SAMPLES)
            self._frames = frames = np.searchsorted(track.travelled, marks)
        pictures = [window.pictures[index] for index in track.indices[frames]]
        self._samples, self._in_view = sample(pictures, crops.to_window[frames] @ shift, shape, cell)
        for picture, gain in zip(self._samples, detections.gains[track.indices[frames]], strict=True):
            exposed(picture, gain, picture)

    def background(self, prior: Prior) -> Background:
        usable, crops = self._in_view, self._crops
        if self._frames is not None:
            x = self._origin[0] + self._cell * np.arange(usable.shape[2])
            is_clear = abs(x - crops.track.x[self._frames, None]) > STRIDE_REACH * crops.track.height
            clear = usable * (self._uncovered(self._frames, prior) if self.lingers else is_clear[:, None])
            for view, frame in zip(clear, self._frames, strict=True):
                for place in crops.others_in(frame, self._origin, self._cell):
                    view[place] = 0
            # At the ends of a longer pass, the median has to outvote the walker.
            usable = clear if self.lingers else usable & (clear | ~clear.max(axis=0))
        return Background.median_of(self._samples, usable, tuple(self._origin))

    def _uncovered(self, frames: Ints, prior: Prior) -> Image:
        """[sample, row, column] whether a cell shows scenery, by its colour, place and stillness."""
        count, rows, columns = shape = self._in_view.shape
        cells = np.array([shrink(each, (columns, rows)) for each in self._samples])
        chances, bands = np.full(shape, NEVER, np.float32), np.zeros((count, rows), int)
        all_bands, _ = prior.rows()
        for slot, (frame, (x, y)) in enumerate(
            zip(frames, (self._crops.origins[frames] - self._origin) // self._cell, strict=True)
        ):
            own = prior.chances(frame)[0]
            chances[slot, y : y + len(own), x : x + own.shape[1]] = own
            bands[slot] = np.pad(all_bands[frame], (y, rows - y - len(own)), "edge")
        placed = np.log(chances / (1 - chances))
        repeats = _repeats(cells)
        # A plain trunk repeats itself too, so stillness only counts where the walker sometimes leaves.
        leaves = (2 * (SURELY - chances.mean(axis=0))).clip(0, 1)
        stillness = leaves * np.log(np.maximum(repeats / REPEATING, 0.25)).clip(max=2)
        odds = placed - stillness
        odds += by_colour(cells, bands, np.arange(count), 1 / (1 + np.exp(-odds)), self._in_view > 0)
        odds = np.array([cv2.blur(each, (3, 3)) for each in odds])
        odds[self._in_view == 0] = np.inf
        return odds < np.minimum(odds.min(axis=0).clip(-2 * RIVAL) + RIVAL, COVERED)


@kernel
def _repeats(cells: Image) -> Floats:
    """[sample, row, column] the share of the other samples in which a cell is the same."""
    count, rows, columns, _ = cells.shape
    repeats = np.zeros((count, rows * columns), np.uint8)
    planes = np.ascontiguousarray(cells.reshape(count, -1, 3).transpose(0, 2, 1)).astype(np.int16)
    for first in range(count):
        for second in range(first):
            one, other, ones, others = planes[first], planes[second], repeats[first], repeats[second]
            for at in range(rows * columns):
                blue, green, red = (
                    one[0, at] - other[0, at],
                    one[1, at] - other[1, at],
                    one[2, at] - other[2, at],
                )
                same = max(abs(blue), abs(green), abs(red)) <= SAME
                ones[at] += same
                others[at] += same
    return repeats.reshape(count, rows, columns) * np.float32(1 / (count - 1))
