"""Evidence from the pictures of one pass.

Pixels are classified in cells of two by two, which is as fine as video keeps colour. Only the
outline is worked out pixel by pixel.
"""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Image
from kinegait.silhouettes.background import SAMPLES, Plate, exposed
from kinegait.silhouettes.colours import BANDS, ODDS_UNIT, Binned, ColourModel
from kinegait.silhouettes.crops import MARGIN, Crops
from kinegait.silhouettes.figures import STRIDE_REACH
from kinegait.silhouettes.masks import as_evidence, mend
from kinegait.silhouettes.matting import unmix
from kinegait.silhouettes.model import CERTAIN, Silhouettes
from kinegait.silhouettes.occlusion import hide_obstacles
from kinegait.silhouettes.priors import Prior
from kinegait.silhouettes.survey import Survey
from kinegait.silhouettes.takes import Take
from kinegait.silhouettes.warping import sample, scaling, shrink, translation

# A smaller walker's shins would be lost in cells, so their cells are single pixels.
MIN_HEIGHT_FOR_CELLS_PX = 160
TEACHING_FRAMES = 16
# A cell is certain at the walker's usual log odds, within these limits. Grey footage has low ones.
SURE = (1.5, 3)
# Log odds that decide nothing, and the share of a square, its side in body heights, that makes a muddle.
TOSS_UP, MUDDLE_SHARE, MUDDLE_WIDTH = 1.0, 0.4, 0.15


class Segmenter:
    """Segments a pass at once, as `first`, and keeps what a second go needs."""

    def __init__(self, take: Take, survey: Survey, crops: Crops) -> None:
        self._crops = crops
        self._cell = cell = 2 if crops.route.height >= MIN_HEIGHT_FOR_CELLS_PX else 1
        self._colours, self._visible = crops.cut(take)
        for crop, gain in zip(self._colours, survey.gains[crops.route.indices], strict=True):
            exposed(crop, gain, crop)
        self._plate = _plate(take, survey, crops, cell)
        self._origins = crops.origins - self._plate.origin
        self._binned = self._bin()
        odds = self._classify(Prior(crops, cell))
        hide_obstacles(self._visible, self._mend(odds), crops)
        self.first = crops.silhouettes(take, as_evidence(self._coverage(odds), self._visible), self._colours)

    def again(self, body: Image) -> Silhouettes:
        """See `Pass.resegment`."""
        odds = self._classify(Prior(self._crops, self._cell, body))
        coverage, (rows, columns) = self._coverage(odds), self._crops.shape
        for frame, mask in enumerate(self._masks(odds)):
            x, y = self._origins[frame]
            unmix(
                self._colours[frame],
                self._plate.colours[y : y + rows, x : x + columns],
                mask,
                coverage[frame],
            )
            _blank_the_muddled(odds[frame], coverage[frame], self._crops.route.height / self._cell)
        return replace(self.first, evidence=as_evidence(coverage, self._visible))

    def _bin(self) -> Binned:
        rows, columns = (side // self._cell for side in self._crops.shape)
        cells = np.array([shrink(crop, (columns, rows)) for crop in self._colours])
        _, top, bottom = self._crops.boxes.T[..., None] / self._cell
        level = (np.arange(rows) - top) / (bottom - top)
        bands = (BANDS * (level + MARGIN) / (1 + 2 * MARGIN)).astype(int).clip(0, BANDS - 1)
        return Binned.of(cells, self._plate, self._origins // self._cell, bands)

    def _classify(self, prior: Prior) -> Image:
        """Each cell's log odds, as `ColourModel.odds` gives them, a little smoothed."""
        visible = self._visible[:, :: self._cell, :: self._cell]
        frames = prior.teaching_frames
        frames = frames[np.unique(np.linspace(0, len(frames) - 1, TEACHING_FRAMES).astype(int))]
        chances = np.array([prior.chances(frame) for frame in frames])
        model = ColourModel.learn(self._binned, frames, np.where(visible[frames], chances, -1))

        odds = np.empty(visible.shape, np.uint8)
        for frame, result in enumerate(odds):
            penalty, doubt = prior.penalty_and_doubt(frame)
            cv2.GaussianBlur(model.odds(self._binned, frame, penalty, doubt), (3, 3), 0.6, result)
        return odds

    def _masks(self, odds: Image) -> Image:
        return (odds > 128) * self._visible[:, :: self._cell, :: self._cell]

    def _mend(self, odds: Image) -> Image:
        """The masks. Specks go from the odds too: until there is a fit, one can pass for a head or a foot."""
        masks = self._masks(odds)
        for mask, cells, box in zip(masks, odds, (self._crops.boxes / self._cell).tolist(), strict=True):
            found = mask.copy()
            mend(mask, *box)
            cv2.copyTo(mask, mask ^ found, cells)
        return masks

    def _coverage(self, odds: Image) -> Image:
        """The odds pixel by pixel, from 0 for sure scenery to 255 for the sure walker."""
        coverage = np.empty(self._visible.shape, np.uint8)
        some = odds[:: max(1, len(odds) // SAMPLES)]
        usual = np.percentile(np.append(some[some > 128], 128), 60) - 128
        gain = CERTAIN / float(np.clip(usual, *np.multiply(SURE, ODDS_UNIT)))
        for cells, result in zip(odds, coverage, strict=True):
            scaled = cv2.addWeighted(cells, gain, cells, 0, 128 * (1 - gain))
            cv2.resize(scaled, self._crops.shape[::-1], result)
        return coverage


def _blank_the_muddled(odds: Image, coverage: Image, height: float) -> None:
    """Where much is a toss-up, as in leaves that cross the walker, the clear cells are so by chance."""
    toss_ups = cv2.inRange(odds, np.array(128 - TOSS_UP * ODDS_UNIT), np.array(128 + TOSS_UP * ODDS_UNIT))
    muddled = cv2.blur(toss_ups, (int(MUDDLE_WIDTH * height) | 1,) * 2) > 255 * MUDDLE_SHARE
    if muddled.any():
        coverage[
            cv2.resize(muddled.view(np.uint8), coverage.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
        ] = 128


def _plate(take: Take, survey: Survey, crops: Crops, cell: int) -> Plate:
    """The scenery behind the pass, from its own frames: in those, the walker is known to be elsewhere."""
    origin = crops.origins.min(axis=0)
    shape = tuple((np.ptp(crops.origins, axis=0)[::-1] + crops.shape).tolist())
    shift, route = translation(*origin), crops.route
    if survey.background is not None and route.in_place:
        picture, to_picture = survey.background
        unshrink = scaling(1 / crops.scale, 1 / crops.scale)
        colours, known = sample(picture, to_picture @ unshrink @ shift, shape)
        return Plate.median_of(colours[None], known[None], tuple(origin), cell)

    frames = np.searchsorted(route.travelled, np.linspace(0, route.travelled[-1], SAMPLES))
    samples, in_view = np.zeros((SAMPLES, *shape, 3), np.uint8), np.zeros((SAMPLES, *shape), np.uint8)
    for slot, (frame, index) in enumerate(zip(frames, route.indices[frames], strict=True)):
        sample(take.pictures[index], crops.to_take[frame] @ shift, shape, (samples[slot], in_view[slot]))
        exposed(samples[slot], survey.gains[index], samples[slot])
    distance = abs(origin[0] + np.arange(shape[1]) - route.x[frames, None])
    clear = in_view * (distance > STRIDE_REACH * route.height)[:, None]
    for view, frame in zip(clear, frames, strict=True):
        for place in crops.others_in(frame, origin):
            view[place] = 0
    # Where the walker never quite leaves, the median has to outvote them.
    in_view &= clear | ~clear.max(axis=0)
    return Plate.median_of(samples, in_view, tuple(origin), cell)
