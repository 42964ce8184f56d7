"""One walker takes much the same stride twice.

The pose's departure from the template is the walker's own mean cycle, a Fourier series, plus what is
particular to each stride. The first may be large, or a limp would be erased. The second is small and
smooth, so that where a frame is unclear the walker's other strides fill it in, not the template.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats
from kinegait.fitting.equations import POSE, Equations
from kinegait.fitting.fit import Fit
from kinegait.fitting.spline import KNOTS_PER_CYCLE, ORDER
from kinegait.model import Pose
from kinegait.model.pose import LEGS, TOES
from kinegait.search.descriptors import waves
from kinegait.smoothing import averaged

# For each entry of the pose, in its own unit: how far the mean cycle may be from the template's (its mean,
# then each harmonic), how far one stride may be from that, and for how many cycles such a difference lasts.
TRUNK = (
    ((1.0, 0.01, 0.006), 2.0, 15.0),  # pelvis x, which may wander far, but smoothly
    ((0.05, 0.004, 0.005), 0.004, 0.25),  # pelvis y
    ((1e-4, 0.005), 0.015, 1.0),  # pelvis z
    ((0.003, 0.004), 0.001, 0.3),  # twist x
    ((0.003, 0.002), 0.001, 0.3),  # twist y
    ((0.12, 0.015, 0.012), 0.02, 0.6),  # lean
)
LEG = (
    ((0.1, 0.05, 0.025, 0.014, 0.006, 0.003), 0.032, 0.2),  # thigh
    ((0.1, 0.06, 0.04, 0.02, 0.008, 0.005, 0.003), 0.04, 0.15),  # shank
    ((0.06, 0.045, 0.03, 0.018, 0.012, 0.008, 0.004), 0.048, 0.12),  # foot
    ((0.06, 0.04, 0.04), 0.06, 0.1),  # toes
)
ENTRIES = (*TRUNK, *LEG, *LEG)
# How alike the two legs' mean cycles are, as a correlation.
SYMMETRY = 0.7
# In cycles: a stride that is unlike the others, as in starting or stopping, is told over this long.
ODD_STRIDE_SPAN = 0.15

_STRIDE_SD, _LASTS = np.transpose([entry[1:] for entry in ENTRIES])
_SIZES = [2 * len(entry[0]) - 1 for entry in ENTRIES]
_ENTRY_OF_TERM, _WAVE_OF_TERM = np.repeat(range(POSE), _SIZES), np.concatenate([np.arange(n) for n in _SIZES])
# Of the differences of order 0, 1 and 2.
_STENCILS = np.array([[1, 0, 0], [-1, 1, 0], [1, -2, 1]])


@dataclass(frozen=True)
class OwnCycle:
    """The prior is quadratic, so its equations are worked out once.

    basis: [knot, term] the waves of the mean cycle; each term belongs to one entry of the pose.
    weights: [order of difference, knot, pose] which hold a stride's own part small and smooth.
    band: [knot, pose, later knot] the precision that they make.
    """

    basis: Floats
    weights: Floats
    band: Floats
    with_knots: Floats
    precision: Floats

    @classmethod
    def of(cls, fit: Fit, looseness: Floats | float = 1.0) -> "OwnCycle":
        """`looseness` [knot, pose] multiplies how far strides may differ."""
        phases = fit.spline.at_knots(fit.reading.phases(fit.phase).T).T
        series = np.array([waves(phase, _WAVE_OF_TERM.max() // 2) for phase in phases])
        basis = series[np.isin(_ENTRY_OF_TERM, LEGS[1]).astype(int), :, _WAVE_OF_TERM].T.copy()
        # A Matern 3/2 process, whose precision is (rate^2 - d^2/dt^2)^2 / (4 sd^2 rate^3).
        rate = np.sqrt(3) / (_LASTS * KNOTS_PER_CYCLE)
        variance = np.broadcast_to((_STRIDE_SD * looseness) ** 2, (len(basis), POSE))
        weights = np.array([rate, 2 / rate, rate**-3.0])[:, None] / (4 * variance)
        strain = _strain(basis, weights.take(_ENTRY_OF_TERM, axis=2))
        with_knots = np.zeros((len(basis), POSE, basis.shape[1]), np.float32)
        with_knots[:, _ENTRY_OF_TERM, np.arange(basis.shape[1])] = -strain
        precision = basis.T @ strain * np.equal.outer(_ENTRY_OF_TERM, _ENTRY_OF_TERM) + _cycle_precision()
        band = np.zeros((len(basis), POSE, ORDER))
        for order, (stencil, own) in enumerate(zip(_STENCILS, weights, strict=True)):
            count = len(basis) - order
            for first, later in combinations_with_replacement(range(order + 1), 2):
                band[first : first + count, :, later - first] += stencil[first] * stencil[later] * own[:count]
        return cls(basis, weights, band, with_knots, precision)

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        equations.band[..., ::POSE] += self.band
        strain = _strain(fit.departure, self.weights)
        equations.pull -= strain
        equations.add_unknowns(self.with_knots, self.precision, self._pull(strain))

    def mean_departure(self, fit: Fit) -> Floats:
        """[knot, pose] the part of the fit's departure that every stride has."""
        terms = np.linalg.solve(self.precision, self._pull(_strain(fit.departure, self.weights)))
        return (self.basis * terms) @ np.equal.outer(_ENTRY_OF_TERM, np.arange(POSE))

    def looseness_for(self, fit: Fit) -> Floats:
        """[knot, pose] by how much this fit's strides differ more than usual, there."""
        squares = np.square((fit.departure - self.mean_departure(fit)) / _STRIDE_SD)
        for leg in LEGS:
            squares[:, leg] = squares[:, leg[: TOES - 1]].mean(axis=1, keepdims=True)
        return np.sqrt(np.maximum(averaged(squares, ODD_STRIDE_SPAN * KNOTS_PER_CYCLE), 1))

    @staticmethod
    def phase_for(fit: Fit) -> Floats:
        """[frame] the phase at which the template's thighs and shanks best match the fit's."""
        limbs = LEGS[:, :2].ravel()
        slopes = np.gradient(fit.expected[:, limbs], axis=0) * fit.frames_per_cycle
        slopes *= np.sign(fit.phase[-1] - fit.phase[0])
        departure = (fit.pose - fit.expected)[:, limbs]
        departure -= departure.mean(axis=0)
        weights = np.square(slopes).sum(axis=1) + 0.1
        lead = averaged((departure * slopes).sum(axis=1) / weights, 0.25 * fit.frames_per_cycle, weights)
        return fit.phase + np.clip(lead, -0.1, 0.1)

    def _pull(self, strain: Floats) -> Floats:
        return (self.basis * strain[:, _ENTRY_OF_TERM]).sum(axis=0)


@kernel
def _strain(values: Floats, weights: Floats) -> Floats:
    """The precision of a stride's own part, times [knot, column]: the sum over orders of D'WD values."""
    strain = np.zeros(values.shape)
    for order, stencil in enumerate(_STENCILS):
        for knot, column in np.ndindex(len(values) - order, values.shape[1]):
            difference = 0.0
            for later in range(order + 1):
                difference += stencil[later] * values[knot + later, column]
            for later in range(order + 1):
                strain[knot + later, column] += stencil[later] * weights[order, knot, column] * difference
    return strain


@cache
def _cycle_precision() -> Floats:
    sd = np.array(
        [
            ENTRIES[entry][0][(wave + 1) // 2]
            for entry, wave in zip(_ENTRY_OF_TERM, _WAVE_OF_TERM, strict=True)
        ]
    )
    twins = abs(np.subtract.outer(_ENTRY_OF_TERM, _ENTRY_OF_TERM)) == LEGS[1, 0] - LEGS[0, 0]
    twins &= np.equal.outer(_WAVE_OF_TERM, _WAVE_OF_TERM)
    twins &= np.minimum.outer(_ENTRY_OF_TERM, _ENTRY_OF_TERM) >= Pose.THIGH_0
    return np.linalg.inv(np.outer(sd, sd) * (np.eye(len(sd)) + SYMMETRY * twins))
