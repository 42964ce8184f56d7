"""Where in a crop the walker may be: at first anywhere a walker could reach, later near the fitted body.

Its `chances` decide which cells teach the colour model what. Its penalty rules out what no walker
could reach. Its doubt, away from the fitted body, can turn "walker" into "cannot tell" but never
into "scenery", so that the body does not draw its own outline.
"""

from functools import lru_cache

import cv2
import numpy as np

from kinegait.conventions import Bools, Floats, Image, Ints
from kinegait.silhouettes.colours import BANDS, ODDS_UNIT
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.masks import above

# In body heights. At each level above the floor: how far from the axis a walker usually reaches and
# seldom does, the chance of finding them within the first of those, and how far a runner ever reaches.
LEVELS = (-0.09, 0.0, 0.03, 0.25, 0.42, 0.55, 0.8, 0.87, 0.99, 1.09)
CORE = (0.1, 0.18, 0.2, 0.08, 0.06, 0.05, 0.05, 0.03, 0.03, 0.03)
REACH = (0.36, 0.4, 0.42, 0.4, 0.3, 0.3, 0.17, 0.14, 0.14, 0.1)
CHANCE = (0.0, 0.3, 0.45, 0.4, 0.7, 0.9, 0.9, 0.7, 0.6, 0.0)
LIMIT = (0.45, 0.5, 0.55, 0.65, 0.6, 0.33, 0.27, 0.22, 0.2, 0.15)
# The penalty grows from this share of the limit, and from the first to the second of these levels.
WITHIN_LIMIT, TOO_LOW, TOO_HIGH = 0.6, (-0.045, -0.12), (1.02, 1.09)
# The bands of the colour model span these levels.
LOWEST, HIGHEST = -0.1, 1.1
# How far a first fit may be from the real outline.
SLACK = 0.035
# The widest gap between a shoe's edges that is closed.
GAP = 0.06
# The depth of the fitted sole that may be its contact shadow.
SOLE = 0.02
# Away from the fitted body this share of the first chances remains, and the doubt grows only so
# far: a leg that the first fit missed must stay in the evidence, to contradict it.
LEG_SHARE, LEG_DOUBT = 0.12, 3 * ODDS_UNIT
# The same above this level, for arms and bags, which the fitted body lacks.
HAND_LEVEL, ARM_SHARE, ARM_DOUBT = 0.36, 0.2, ODDS_UNIT
# Shadows hug the body, so it is the scenery close to it that must be learnt. The rest counts for this much.
FAR_WEIGHT = 0.25
# A fit that holds in a smaller share of the frames is probably wrong in those as well.
LEAST_FITTED = 0.3
NEVER, SURELY = 0.0005, 0.97
RULED_OUT = 9 * ODDS_UNIT


class Prior:
    """In cells of `cell` pixels. `body` is as in `Pass.resegment`."""

    def __init__(self, crops: Crops, cell: int, body: Image | None = None) -> None:
        self._shape = shape = crops.shape[0] // cell, crops.shape[1] // cell
        self._boxes = crops.boxes / cell
        self._anyone = [
            _anyone(shape, int(bottom), 4 * round((bottom - top) / 4))
            for _, top, bottom in self._boxes.tolist()
        ]
        self._slack = SLACK * crops.track.height / cell
        frames = range(len(crops.origins))
        bodies = () if body is None else (cv2.resize(above(each, 0), shape[::-1]) for each in body)
        self._bodies = {frame: drawn for frame, drawn in enumerate(bodies) if cv2.hasNonZero(drawn)}
        if len(self._bodies) < LEAST_FITTED * len(frames):
            self._bodies = {}
        self.teaching_frames = np.array(list(self._bodies or frames))
        self._box = np.ones((int(2 * self._slack) | 1,) * 2, np.uint8)

    def rows(self) -> tuple[Ints, Ints]:
        """The `bands` and `margins` of `Binned`."""
        _, top, bottom = self._boxes.T[..., None]
        level = (bottom - np.arange(self._shape[0])) / (bottom - top)
        bands = BANDS * (HIGHEST - level) / (HIGHEST - LOWEST)
        margins = self._shape[1] / 2 - np.interp(level, LEVELS, LIMIT) * (bottom - top)
        return bands.astype(int).clip(0, BANDS - 1), margins.astype(int).clip(0)

    def chances(self, frame: int) -> tuple[Floats, Floats]:
        """That each cell is the walker's, and how much it counts in what is learnt."""
        chances, _, hands = self._anyone[frame]
        if frame not in self._bodies:
            return chances, np.ones_like(chances)
        body = self._bodies[frame] * np.float32(1 / 255)
        # Cubed, so that a shadow which hugs the outline is not learnt as the walker's.
        near = cv2.pow(cv2.GaussianBlur(body, (0, 0), self._slack / 3), 3)
        near[:hands] = np.maximum(near[:hands], ARM_SHARE * chances[:hands])
        weights = np.maximum(cv2.dilate(body, self._box), np.float32(FAR_WEIGHT))
        return np.maximum(near, LEG_SHARE * chances).clip(NEVER, SURELY), weights

    def fill_in(self, frame: int, odds: Image) -> None:
        """Within the fitted legs, close the gaps between the edges of a shoe of the floor's colour."""
        if frame in self._bodies:
            legs = np.s_[self._anyone[frame][2] :]
            side = int(GAP * self._slack / SLACK) | 1
            closed = cv2.morphologyEx(odds[legs], cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
            cv2.copyTo(closed, above(self._bodies[frame][legs], 254), odds[legs])

    def underfoot(self, frame: int) -> Bools:
        """The cells of the fitted soles, where a shadow that was taken for the foot would be."""
        cells = np.zeros(self._shape, bool)
        if frame in self._bodies:
            shins, depth = self._anyone[frame][2], max(1, round(SOLE * self._slack / SLACK))
            body = self._bodies[frame][shins:] > 127
            cells[shins:-depth] = body[:-depth] & ~body[depth:]
        return cells

    def is_fitted(self, frame: int) -> bool:
        return frame in self._bodies

    def chances_at(self, frame: int, column: float) -> Floats:
        """Of anyone whose trunk is in this column."""
        return np.roll(self._anyone[frame][0], round(column - self._shape[1] / 2), axis=1)

    def penalties(self, frame: int) -> tuple[Image, Image | None, Ints]:
        """For being beyond any walker's reach, and away from the fitted body; and each row's most doubt."""
        _, anywhere, hands = self._anyone[frame]
        doubts = np.zeros(len(anywhere), np.uint8)
        if frame not in self._bodies:
            return anywhere, None, doubts
        near = cv2.dilate(self._bodies[frame], self._box)
        doubts[:hands], doubts[hands:] = ARM_DOUBT, LEG_DOUBT
        return (
            anywhere,
            cv2.blur(cv2.threshold(near, 0, RULED_OUT, cv2.THRESH_BINARY_INV)[1], self._box.shape),
            doubts,
        )


@lru_cache(maxsize=32)
def _anyone(shape: tuple[int, int], floor: int, height: int) -> tuple[Floats, Image, int]:
    """Chances and penalty for any walker in the middle of a crop, and the row that hands stay above."""
    level = (floor - np.arange(shape[0], dtype=np.float32))[:, None] / height
    offset = abs(np.arange(shape[1], dtype=np.float32) - shape[1] / 2) / height
    core, reach, chance, limit = (
        np.interp(level, LEVELS, values).astype(np.float32) for values in (CORE, REACH, CHANCE, LIMIT)
    )
    chances = np.maximum(chance * ((reach - offset) / (reach - core)).clip(0, 1) ** 3, NEVER)
    too_far = (offset / limit - WITHIN_LIMIT) / (1 - WITHIN_LIMIT)
    too_low, too_high = ((level - first) / (second - first) for first, second in (TOO_LOW, TOO_HIGH))
    penalty = RULED_OUT * np.maximum(too_far, np.maximum(too_low, too_high)).clip(0, 1)
    return chances, penalty.astype(np.uint8), max(0, int(floor - HAND_LEVEL * height))
