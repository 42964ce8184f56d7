"""Gauss-Newton rounds over a list of residual terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kinegait.errors import NoWalkError
from kinegait.fitting.equations import SHARED, Equations, Solution
from kinegait.fitting.fit import Fit
from kinegait.fitting.slopes import slopes_in_picture
from kinegait.model import OUTLINE
from kinegait.model.pose import joint_angles

# A term adds its part to the equations. The number is the gap, in body heights, that is taken for noise.
Term = Callable[[Fit, Equations, float], None]
EDGE = np.r_[OUTLINE.edge]
NOT_A_GAIT = (
    "What moves does not look like a person walking or running, seen from the side: no motion template "
    "fits its legs. Film one person, with the legs and feet standing out from the background."
)


@dataclass(frozen=True)
class Schedule:
    """tolerances: one for each round that there may be.

    frames_per_cycle: no more frames are used than it takes to have these.
    settled_deg: the rounds end when none of the joints turns by more than this, as an RMS over the walk.
    """

    tolerances: Sequence[float]
    frames_per_cycle: float = np.inf
    settled_deg: float = 0.0


def solve(fit: Fit, terms: Sequence[Term], schedule: Schedule) -> tuple[Fit, Solution]:
    """The fit after its rounds, and the last round's solution."""
    thin, shared = fit.thinned(schedule.frames_per_cycle), np.zeros(SHARED)
    for tolerance in schedule.tolerances:
        equations = Equations(thin.spline)
        for term in terms:
            term(thin, equations, tolerance)
        _add_outline(thin, equations)
        solution = equations.solve()
        if not np.isfinite(solution.knots).all():
            raise NoWalkError(NOT_A_GAIT, cause="not_a_gait")
        thin, shared = thin.moved(solution.knots, solution.shared), shared + solution.shared
        # The first knot and the last two lie beyond the frames.
        turn = np.sqrt(np.square(joint_angles(solution.knots[1:-2])).mean(axis=0).max())
        if np.degrees(turn) < schedule.settled_deg:
            break
    return fit.moved(thin.departure - fit.departure, shared), solution


def _add_outline(fit: Fit, equations: Equations) -> None:
    roots = np.sqrt(equations.outline_weights)
    rows = slopes_in_picture(fit, EDGE, fit.normals * roots)
    equations.add_rows(rows, equations.outline_pulls / (roots + 1e-9), EDGE)
