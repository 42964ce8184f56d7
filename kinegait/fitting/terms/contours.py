"""The legs' outline lies on the picture's own contours."""

from dataclasses import dataclass

from kinegait.conventions import Bools, Image
from kinegait.fitting.contours import LEG_VERTICES, find_contours
from kinegait.fitting.equations import Equations
from kinegait.fitting.fit import Fit


@dataclass(frozen=True)
class OnContours:
    """covered: [vertex] those to pass over."""

    colours: Image
    covered: Bools

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        found, vertices = find_contours(self.colours, fit), LEG_VERTICES.ravel()
        misses = (found.sureness * found.gaps**2).sum(axis=0) / (found.sureness.sum(axis=0) + 1)
        weights = fit.looks[:, None] * found.sureness * ~self.covered[vertices]
        weights /= tolerance**2 + found.variances + misses
        equations.move_outline(vertices, found.gaps, weights)
