"""The pose's departure from the template as a cubic B-spline, and the solve for a whole walk at once.

Knots are evenly spaced in phase, so neither the frame rate nor the cadence changes the fit, and
gaps need no care.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky_banded
from scipy.linalg.lapack import dtbtrs

from kinegait.body.pose import POSE_SIZE
from kinegait.compiled import kernel
from kinegait.conventions import Floats, Ints

KNOTS_PER_CYCLE = 24
ORDER = 4


@dataclass(frozen=True)
class Spline:
    """Each frame blends ORDER knots, from its `first`, by its `weights`."""

    first: Ints
    weights: Floats

    @classmethod
    def over(cls, phase: Floats) -> "Spline":
        first, t = np.divmod((phase - phase[0]) * KNOTS_PER_CYCLE, 1)
        weights = [(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, -3 * t**3 + 3 * t**2 + 3 * t + 1, t**3]
        return cls(first.astype(int), np.column_stack(weights) / 6)

    @property
    def knots(self) -> int:
        return int(self.first[-1]) + ORDER

    def at_frames(self, values: Floats) -> Floats:
        """[knot, pose] to [frame, pose]."""
        return (self.weights[:, None] @ values[self.first[:, None] + np.arange(ORDER)])[:, 0]

    def gather(self, by_frame: Floats) -> tuple[Floats, Floats]:
        """The frames' equations as the knots': a band [unknown, diagonal], and the columns beside it."""
        return _gather(by_frame, self.first, self.weights, self.knots)


def solve_bordered(band: Floats, border: Floats, corner: Floats) -> tuple[Floats, Floats]:
    """The steps of knots and shape. The last column of `border` and `corner` is the right-hand side."""
    lower = cholesky_banded(band.T, lower=True, overwrite_ab=True, check_finite=False)
    whitened, _ = dtbtrs(lower, border, uplo="L")
    reduced = corner - (whitened.T @ whitened)[:-1]
    shape_step = cho_solve(
        cho_factor(reduced[:, :-1], check_finite=False), reduced[:, -1], check_finite=False
    )
    knot_step, _ = dtbtrs(lower, whitened[:, -1] - whitened[:, :-1] @ shape_step, uplo="L", trans="T")
    return knot_step.reshape(-1, POSE_SIZE), shape_step


@kernel
def _gather(by_frame: Floats, first: Ints, weights: Floats, knots: int) -> tuple[Floats, Floats]:
    beside = by_frame.shape[2] - POSE_SIZE
    band = np.zeros((knots * POSE_SIZE, ORDER * POSE_SIZE))
    border = np.zeros((knots * POSE_SIZE, beside))
    for frame in range(len(first)):
        for knot in range(ORDER):
            for row in range(POSE_SIZE):
                unknown = (first[frame] + knot) * POSE_SIZE + row
                source, target = by_frame[frame, row, POSE_SIZE:], border[unknown]
                for column in range(beside):
                    target[column] += weights[frame, knot] * source[column]
                for later in range(knot, ORDER):
                    weight = weights[frame, knot] * weights[frame, later]
                    start = (later - knot) * POSE_SIZE - row
                    for column in range(max(-start, 0), POSE_SIZE):
                        band[unknown, start + column] += weight * by_frame[frame, row, column]
    return band, border
