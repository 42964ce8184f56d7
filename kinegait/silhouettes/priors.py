"""Where in a crop the walker may be: at first anywhere a walker could reach, later near the fitted body.

Its `chances` decide which pixels teach the colour model what. Its penalty rules out what no walker
could reach. Its doubt, away from the fitted body, can turn "walker" into "cannot tell" but never
into "scenery", so that the body does not draw its own outline.
"""

from functools import lru_cache

import cv2
import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.silhouettes.colours import ODDS_UNIT
from kinegait.silhouettes.crops import Crops

# In body heights. At each level above the floor: how far from the axis a walker usually reaches
# and ever does, and the chance of finding them within the first of those.
LEVELS = (-0.05, 0.0, 0.03, 0.25, 0.42, 0.55, 0.8, 0.87, 0.99, 1.09)
CORE = (0.1, 0.18, 0.2, 0.08, 0.06, 0.05, 0.05, 0.03, 0.03, 0.03)
REACH = (0.36, 0.4, 0.4, 0.32, 0.3, 0.3, 0.17, 0.14, 0.14, 0.1)
CHANCE = (0.0, 0.3, 0.45, 0.4, 0.7, 0.9, 0.9, 0.7, 0.6, 0.0)
# How far a first fit may be from the real outline.
SLACK = 0.035
# Away from the fitted body this share of the first chances remains, and the doubt grows only so
# far: a leg that the first fit missed must stay in the evidence, to contradict it.
LEG_SHARE, LEG_DOUBT = 0.05, 3 * ODDS_UNIT
# The same above this level, for arms and bags, which the fitted body lacks.
HAND_LEVEL, ARM_SHARE, ARM_DOUBT = 0.36, 0.2, ODDS_UNIT
# A fit that holds in a smaller share of the frames is probably wrong in those as well.
LEAST_FITTED = 0.3
NEVER, SURELY = 0.0005, 0.97
RULED_OUT = 9 * ODDS_UNIT


class Prior:
    """In cells of `cell` pixels. `body` is as in `Pass.resegment`."""

    def __init__(self, crops: Crops, cell: int, body: Image | None = None) -> None:
        shape = crops.shape[0] // cell, crops.shape[1] // cell
        self._anyone = [
            _anyone(shape, int(bottom), 4 * round((bottom - top) / 4))
            for _, top, bottom in (crops.boxes / cell).tolist()
        ]
        self._slack = SLACK * crops.route.height / cell
        frames = range(len(crops.origins))
        bodies = () if body is None else enumerate(body[:, ::cell, ::cell].copy())
        self._bodies = {frame: drawn for frame, drawn in bodies if drawn.any()}
        if len(self._bodies) < LEAST_FITTED * len(frames):
            self._bodies = {}
        self.teaching_frames = np.array(list(self._bodies or frames))

    def chances(self, frame: int) -> Floats:
        chances, _, hands = self._anyone[frame]
        if frame not in self._bodies:
            return chances
        # Cubed, so that a shadow which hugs the outline is not learnt as the walker's.
        near = cv2.GaussianBlur((self._bodies[frame] > 0).astype(np.float32), (0, 0), self._slack / 3) ** 3
        near[:hands] = np.maximum(near[:hands], ARM_SHARE * chances[:hands])
        return np.maximum(near, LEG_SHARE * chances).clip(NEVER, SURELY)

    def penalty_and_doubt(self, frame: int) -> tuple[Image, Image]:
        _, anywhere, hands = self._anyone[frame]
        if frame not in self._bodies:
            return anywhere, np.zeros_like(anywhere)
        box = (int(2 * self._slack) | 1,) * 2
        near = cv2.dilate(self._bodies[frame], np.ones(box, np.uint8))
        away = cv2.blur(cv2.threshold(near, 0, RULED_OUT, cv2.THRESH_BINARY_INV)[1], box)
        limit = np.full_like(away, LEG_DOUBT)
        limit[:hands] = ARM_DOUBT
        return cv2.min(away, anywhere), cv2.min(away, limit)


@lru_cache(maxsize=32)
def _anyone(shape: tuple[int, int], floor: int, height: int) -> tuple[Floats, Image, int]:
    """Chances and penalty for any walker in the middle of a crop, and the row that hands stay above."""
    level = (floor - np.arange(shape[0], dtype=np.float32))[:, None] / height
    offset = abs(np.arange(shape[1], dtype=np.float32) - shape[1] / 2) / height
    core, reach, chance = (
        np.interp(level, LEVELS, values).astype(np.float32) for values in (CORE, REACH, CHANCE)
    )
    chances = np.maximum(chance * ((reach - offset) / (reach - core)).clip(0, 1) ** 3, NEVER)
    penalty = RULED_OUT * (np.log(chances / 0.05) / np.log(NEVER / 0.05)).clip(0, 1) ** 2
    return chances, penalty.astype(np.uint8), max(0, int(floor - HAND_LEVEL * height))
