"""Small pictures of the legs in the walking plane, for the stages that need no more."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.conventions import Floats, Ints
from kinegait.silhouettes import CERTAIN, Silhouettes
from kinegait.silhouettes.warping import warp_evidence

# In body heights. The view spans the longest stride, from under the near foot to above the hips.
CELL = 1 / 80
BOTTOM = -4 * CELL
ROWS, COLUMNS = 56, 76
SOLE_STRIP = (0.0, 0.04)
# Fainter evidence, which is often a shadow, counts in proportion.
CLEAR_EVIDENCE = 0.6


@dataclass(frozen=True)
class SideView:
    """Evidence from -1 to 1 as [frame, row, column], rows rising and columns running forward.

    `first_columns` places each frame on one grid along the floor: x = (first + column) * CELL.
    """

    evidence: Floats
    first_columns: Ints

    def band(self, low: float, high: float) -> Floats:
        """How much of the walker lies between two heights, as [frame, row, column] from 0 to 1."""
        return np.clip(self.evidence[:, _rows(low, high)] / CLEAR_EVIDENCE, 0, 1)

    def visibility(self, low: float, high: float) -> Floats:
        """For each column of the floor, how much of the time the picture could tell between two heights."""
        known = (self.evidence[:, _rows(low, high)] != 0).mean(axis=1)
        return self.pile(known) / np.maximum(self.pile(np.ones_like(known)), 1)

    def pile(self, strips: Floats) -> Floats:
        """Sum [frame, ..., column] over time at their places; column 0 is the least first column."""
        starts = self.first_columns - self.first_columns.min()
        total = np.zeros((*strips.shape[1:-1], starts.max() + COLUMNS), np.float32)
        for start, strip in zip(starts, strips, strict=True):
            total[..., start : start + COLUMNS] += strip
        return total


def _rows(low: float, high: float) -> slice:
    return slice(round((low - BOTTOM) / CELL), round((high - BOTTOM) / CELL) + 1)


def view_side(silhouettes: Silhouettes, to_crops: Floats, advance: Floats) -> SideView:
    first_columns = np.round(advance / CELL).astype(int) - COLUMNS // 2
    grids = np.tile([[CELL, 0, 0], [0, CELL, BOTTOM], [0, 0, 1]], (len(advance), 1, 1))
    grids[:, 0, 2] = first_columns * CELL
    views = warp_evidence(silhouettes.evidence, to_crops @ grids, (COLUMNS, ROWS), cv2.BORDER_REPLICATE)
    return SideView(views.astype(np.float32) / CERTAIN, first_columns)
