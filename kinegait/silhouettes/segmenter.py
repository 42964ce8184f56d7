"""Evidence from the pictures of one pass.

Pixels are classified in cells of two by two, which is as fine as video keeps colour. Only the
outline is worked out pixel by pixel.
"""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Bools, Image
from kinegait.memory import recycled
from kinegait.silhouettes.background import SAMPLES, exposed
from kinegait.silhouettes.bins import Binned
from kinegait.silhouettes.colours import ODDS_UNIT, ColourModel
from kinegait.silhouettes.companions import find_companion, leave_out_companion
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.detection import Detections
from kinegait.silhouettes.masks import above, mend
from kinegait.silhouettes.matting import enlarge, unmix
from kinegait.silhouettes.model import CERTAIN, Silhouettes
from kinegait.silhouettes.occlusion import hide_obstacles
from kinegait.silhouettes.priors import Prior
from kinegait.silhouettes.uncovering import Backdrop
from kinegait.silhouettes.windows import Window

# A smaller walker's shins would be lost in cells, so their cells are single pixels.
MIN_HEIGHT_FOR_CELLS_PX = 160
TEACHING_FRAMES = 12
# A change under half of the strongest like it within this many body heights is the fringe of that: blur,
# or the shadow under a sole. In grey levels, it must be more than faint, and the other strong.
FRINGE_REACH, FAINT, STRONG = 0.018, 10, 50
# Above this many body heights from the floor, the outline is fine enough in cells.
WAIST = 0.62
# A cell is certain at the walker's usual log odds, within these limits. Grey footage has low ones.
SURE = (1.5, 3)
# The share of those that decides nothing, and the share of a square (in body heights) that makes a muddle.
TOSS_UP, MUDDLE_SHARE, MUDDLE_WIDTH = 1 / 3, 0.45, 0.15


class Segmenter:
    """Segments a pass at once, as `first`, and keeps what a second go needs."""

    def __init__(self, window: Window, detections: Detections, crops: Crops) -> None:
        self._crops = crops
        self._cell = cell = 2 if crops.track.height >= MIN_HEIGHT_FOR_CELLS_PX else 1
        self._height = crops.track.height / cell
        self._colours, self._visible = crops.cut(window, cell)
        self._even = np.full_like(self._visible[0], 128)
        self._cells = recycled((*self._visible.shape, 3)) if cell > 1 else self._colours
        for crop, cells, gain in zip(
            self._colours, self._cells, detections.gains[crops.track.indices], strict=True
        ):
            exposed(crop, gain, crop)
            if cell > 1:
                cv2.resize(crop, cells.shape[1::-1], cells)
        backdrop, prior = Backdrop(window, detections, crops, cell), Prior(crops, cell)
        self._look(backdrop, prior)
        # With a fitted body, more of what the walker hides can be told from them.
        self._backdrop = backdrop if backdrop.lingers else None
        odds = self._classify(prior)
        self._companion = find_companion(self._cells, (odds > 128) * self._visible, crops.boxes / cell)
        if self._companion is not None:
            leave_out_companion(odds, self._cells, self._companion, prior)
        hide_obstacles(self._visible, self._mend(odds), crops)
        self.first = crops.silhouettes(window, self._evidence(odds), self._colours)

    def again(self, body: Image) -> Silhouettes:
        """See `Pass.resegment`."""
        prior = Prior(self._crops, self._cell, body)
        if self._backdrop:
            self._look(self._backdrop, prior)
        odds = self._classify(prior)
        if self._companion is not None:
            leave_out_companion(odds, self._cells, self._companion, prior)
        return replace(self.first, evidence=self._evidence(odds, is_final=True))

    def _look(self, backdrop: Backdrop, prior: Prior) -> None:
        self._background = backdrop.background(prior)
        self._origins = (self._crops.origins - self._background.origin) // self._cell
        self._binned = Binned.of(
            self._cells, self._background, self._origins, *prior.rows(), backdrop.lingers
        )

    def _behind(self, image: Image, frame: int) -> Image:
        """The part of one of the background's images that lies behind a crop."""
        factor = len(image) // len(self._background.cells)
        (x, y), (_, rows, columns) = self._origins[frame].tolist(), self._visible.shape
        return image[factor * y : factor * (y + rows), factor * x : factor * (x + columns)]

    def _classify(self, prior: Prior) -> Image:
        """Each cell's log odds, as `ColourModel.odds` gives them, a little smoothed."""
        frames = prior.teaching_frames
        frames = frames[np.unique(np.linspace(0, len(frames) - 1, TEACHING_FRAMES).astype(int))]
        chances, weights = np.empty((2, len(frames), *self._visible.shape[1:]), np.float32)
        for slot, frame in enumerate(frames):
            chances[slot], weights[slot] = prior.chances(frame)
            weights[slot] *= self._visible[frame] > 0
        model = ColourModel.learn(
            self._binned,
            frames,
            chances,
            weights,
            np.array([self._fringes(frame, prior) for frame in frames]),
        )

        odds = recycled(self._visible.shape)
        for frame, result in enumerate(odds):
            cv2.GaussianBlur(model.odds(self._binned, frame, *prior.penalties(frame)), (3, 3), 0, result)
            prior.fill_in(frame, result)
        return odds

    def _fringes(self, frame: int, prior: Prior) -> Bools:
        """Were these learnt as the walker's, every shade between the walker and the scenery would be."""
        pictures = self._cells[frame], self._behind(self._background.cells, frame)
        seen, behind = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures)
        known = self._behind(self._background.known, frame) & self._visible[frame]
        around = np.ones((2 * max(1, round(FRINGE_REACH * self._height)) + 1,) * 2, np.uint8)
        fringes = np.zeros_like(known)
        for change in (cv2.subtract(seen, behind) & known, cv2.subtract(behind, seen) & known):
            strongest = cv2.dilate(change, around)
            is_weaker = above(cv2.subtract(strongest, cv2.add(change, change)), 0)
            fringes |= is_weaker & above(change, FAINT) & above(strongest, STRONG)
        return (fringes > 0) | (prior.underfoot(frame) & (seen < behind))

    def _mend(self, odds: Image) -> Image:
        """The masks. Specks go from the odds too: until there is a fit, one can pass for a head or a foot."""
        masks = (odds > 128) * self._visible
        for mask, cells, box in zip(masks, odds, (self._crops.boxes / self._cell).tolist(), strict=True):
            found = mask.copy()
            mend(mask, *box)
            cv2.copyTo(mask, mask ^ found, cells)
        return masks

    def _evidence(self, odds: Image, is_final: bool = False) -> Image:
        """The odds pixel by pixel."""
        some = odds[:: max(1, len(odds) // SAMPLES)]
        counts = np.cumsum(cv2.calcHist([some.reshape(len(some), -1)], [0], None, [127], [129, 256]))
        usual = 1 + np.searchsorted(counts, 0.6 * counts[-1])
        gain = CERTAIN / float(np.clip(usual, *np.multiply(SURE, ODDS_UNIT)))
        evidence = recycled(self._colours.shape[:3], np.int8)
        for frame, (cells, visible, result) in enumerate(zip(odds, self._visible, evidence, strict=True)):
            told = self._unmuddled(cells, visible, TOSS_UP * CERTAIN / gain) if is_final else visible
            enlarge(cells, told, gain, result)
            if is_final:
                self._unmix_legs(frame, above(cells, 128), told, result)
        return evidence

    def _unmix_legs(self, frame: int, mask: Image, told: Image, evidence: Image) -> None:
        _, top, bottom = self._crops.boxes[frame] / self._cell
        waist = max(0, int(bottom - WAIST * (bottom - top)))
        scenery, known = (
            self._behind(each, frame) for each in (self._background.colours, self._background.known)
        )
        unmix(self._colours[frame], scenery, known, mask, told, waist, evidence)

    def _unmuddled(self, odds: Image, visible: Image, toss_up: float) -> Image:
        """Where much is a toss-up, as in leaves that cross the walker, the clear cells are so by chance."""
        side = int(MUDDLE_WIDTH * self._height) | 1
        toss_ups = ~above(cv2.absdiff(odds, self._even), toss_up)
        if cv2.countNonZero(toss_ups) < 2 * MUDDLE_SHARE * side**2:
            return visible
        return visible & ~above(cv2.blur(toss_ups, (side, side)), 255 * MUDDLE_SHARE)
