"""Where in a crop the walker may be: at first anywhere a walker could reach, later near the fitted body.

A prior has two uses. Its `chances` decide which pixels teach the colour model what. Its `penalty`
rules out what is far from the walker, and is flat near them, so that it never draws an edge itself.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.colours import ODDS_UNIT

# In body heights. At each level above the floor: how far from the axis a walker always is and ever
# is, and the chance of finding them at the nearer of those.
LEVELS = (-0.04, 0.0, 0.03, 0.25, 0.42, 0.55, 0.8, 0.87, 0.97, 1.05)
CORE = (0.1, 0.18, 0.2, 0.08, 0.06, 0.05, 0.05, 0.03, 0.03, 0.03)
REACH = (0.36, 0.4, 0.4, 0.32, 0.3, 0.3, 0.17, 0.14, 0.14, 0.1)
CHANCE = (0.0, 0.15, 0.3, 0.4, 0.7, 0.9, 0.9, 0.7, 0.6, 0.0)
# How far a first fit may be from the real outline.
SLACK = 0.035
# Arms and bags, which the fitted body lacks, are above this level.
HAND_LEVEL = 0.36
NEVER, RULED_OUT = 0.0005, 9 * ODDS_UNIT


@dataclass(frozen=True)
class Prior:
    """`boxes` is as in `Crops`, and `body` as in `Pass.resegment`."""

    shape: tuple[int, int]
    boxes: Floats
    body: Image | None = None

    @cached_property
    def known(self) -> Ints:
        """The frames for which the prior is at its best."""
        return np.arange(len(self.boxes)) if self.body is None else np.flatnonzero(self.body.any(axis=(1, 2)))

    def chances(self, frame: int) -> Floats:
        chances, _, hands = self._anyone(frame)
        if self.body is None:
            return chances
        near = cv2.GaussianBlur(
            (self.body[frame] > 0).astype(np.float32), (0, 0), SLACK * self._height(frame) / 3
        )
        near[:hands] = np.maximum(near[:hands], 0.2 * chances[:hands])
        return near.clip(NEVER, 0.97)

    def penalty(self, frame: int) -> Image:
        _, penalty, hands = self._anyone(frame)
        if self.body is None or not self.body[frame].any():
            return penalty
        width = int(2 * SLACK * self._height(frame)) | 1
        near = cv2.dilate(self.body[frame], np.ones((width, width), np.uint8))
        away = cv2.blur(cv2.threshold(near, 0, RULED_OUT, cv2.THRESH_BINARY_INV)[1], (width, width))
        away[:hands] = np.minimum(away[:hands], penalty[:hands] + ODDS_UNIT)
        return away

    def _height(self, frame: int) -> float:
        return self.boxes[frame, 2] - self.boxes[frame, 1]

    def _anyone(self, frame: int) -> tuple[Floats, Image, int]:
        return _anyone(self.shape, int(self.boxes[frame, 2]), 4 * int(self._height(frame) / 4 + 0.5))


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
