"""Gauss-Newton rounds over a list of residual terms."""

from collections.abc import Callable, Sequence

import numpy as np

from kinegait.errors import NoWalkError
from kinegait.fitting.equations import SHARED, Equations, Solution
from kinegait.fitting.fit import Fit

# A term adds its part to the equations. The number is the gap, in body heights, that is taken for noise.
Term = Callable[[Fit, Equations, float], None]
NOT_A_GAIT = (
    "What moves does not look like a person walking or running, seen from the side: no motion template "
    "fits its legs. Film one person, with the legs and feet standing out from the background."
)


def solve(
    fit: Fit, terms: Sequence[Term], tolerances: Sequence[float], frames_per_cycle: float
) -> tuple[Fit, Solution]:
    """A round for each tolerance, on no more frames than it takes, and the last round's solution."""
    thin, shared = fit.thinned(frames_per_cycle), np.zeros(SHARED)
    for tolerance in tolerances:
        equations = Equations(thin.spline)
        for term in terms:
            term(thin, equations, tolerance)
        try:
            solution = equations.solve()
            if not np.isfinite(solution.knots).all():
                raise np.linalg.LinAlgError
        except np.linalg.LinAlgError:
            raise NoWalkError(NOT_A_GAIT, cause="not_a_gait") from None
        thin, shared = thin.moved(solution.knots, solution.shared), shared + solution.shared
    return fit.moved(thin.departure - fit.departure, shared), solution
