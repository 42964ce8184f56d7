"""A cubic B-spline over the pass, for the pose's departure from the template.

Its knots are a fixed share of the walker's cycle apart, so neither the frame rate nor the cadence changes
the fit, and gaps need no care.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Floats, Ints

KNOTS_PER_CYCLE = 16
ORDER = 4


@dataclass(frozen=True)
class Spline:
    """Each frame, at its time in `cycles`, blends ORDER knots, from its `first`, by its `weights`."""

    cycles: Floats
    first: Ints
    weights: Floats

    @classmethod
    def over(cls, cycles: Floats) -> "Spline":
        first, t = np.divmod((cycles - cycles[0]) * KNOTS_PER_CYCLE, 1)
        weights = [(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, -3 * t**3 + 3 * t**2 + 3 * t + 1, t**3]
        return cls(cycles, first.astype(int), np.column_stack(weights) / 6)

    @property
    def knots(self) -> int:
        return int(self.first[-1]) + ORDER

    def at_frames(self, values: Floats) -> Floats:
        """[knot, ...] to [frame, ...]."""
        flat = values.reshape(len(values), -1)
        blended = self.weights[:, None] @ flat[self.first[:, None] + np.arange(ORDER)]
        return blended.reshape(-1, *values.shape[1:])

    def at_knots(self, values: Floats) -> Floats:
        """[frame, entry] read where the knots are, and carried on straight beyond the ends."""
        times = self.cycles[0] + (np.arange(self.knots) - 1) / KNOTS_PER_CYCLE
        before = np.clip(np.searchsorted(self.cycles, times) - 1, 0, len(self.cycles) - 2)
        share = (times - self.cycles[before]) / np.diff(self.cycles)[before]
        return values[before] + np.clip(share, -2, 3)[:, None] * (values[before + 1] - values[before])
