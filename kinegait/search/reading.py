"""One way to read a walk, and where it puts the legs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import ANKLE, HEEL, HIP, TOE, Bools, Complexes, Floats, Ints
from kinegait.search.descriptors import trace
from kinegait.search.template import PHASES, Template

# From the hips to the crown, in body heights.
UPPER_BODY = 0.475
# [leg, point] the share of leg 0's lead that each point takes.
LEAD_SHARES = np.outer([1, -1], [0, 0.5, 1, 1, 1])
# The phases that are voted on.
STEPS = np.arange(32) / 32


@dataclass(frozen=True)
class Reading:
    """The parameters that the search votes on, but for the phase.

    templates: one for each leg.
    stride: in body heights.
    split: the share of the stride that leg 0's step covers. A step-to gait has 1.
    lag: the share of the cycle by which leg 1 lands after leg 0.
    """

    templates: tuple[Template, Template]
    stride: float
    split: float = 0.5
    lag: float = 0.5

    @property
    def gait(self) -> str:
        return self.templates[0].gait

    @property
    def stature(self) -> float:
        """The crown's mean height."""
        return (self.templates[0].hip_height + self.templates[1].hip_height) / 2 + UPPER_BODY

    def stretched(self, share: float) -> "Reading":
        return Reading(self.templates, self.stride * share, self.split, self.lag)

    def phases(self, phase: Floats) -> Floats:
        """[leg, sample] from leg 0's."""
        return np.array([phase, phase - self.lag])

    def place(self, phase: Floats) -> Complexes:
        """[sample, leg, point] about the trunk's steady advance: Bouchrika and Nixon's equation 1."""
        legs = [
            trace(np.tensordot(_stretch(self.stride / template.stride), _parts(template), 1), own)
            for template, own in zip(self.templates, self.phases(phase), strict=True)
        ]
        return np.transpose(legs, (2, 0, 1)) + self.lead * LEAD_SHARES

    @property
    def lead(self) -> float:
        """Leg 0's footprints lie ahead by what its step has more than its time's share."""
        return self.stride * (self.split - (1 - self.lag)) / 2

    def planted(self, phase: Floats) -> Bools:
        """[sample, leg, heel | toe]"""
        places = np.round(self.phases(phase) * len(PHASES)).astype(int) % len(PHASES)
        legs = [template.planted[:, own] for template, own in zip(self.templates, places, strict=True)]
        return np.transpose(legs, (2, 0, 1))


def place_cycles(readings: Sequence[Reading]) -> Complexes:
    """[reading, step, leg, point] as `Reading.place` at the STEPS, but with lags of whole steps."""
    paths = np.array([_paths(template) for reading in readings for template in reading.templates])
    stretches = [_stretch(r.stride / template.stride) for r in readings for template in r.templates]
    lags, leads = [round(r.lag * len(STEPS)) for r in readings], [r.lead for r in readings]
    return _place_cycles(paths, np.array(stretches), np.array(lags), np.array(leads))


@kernel
def _place_cycles(paths: Complexes, stretches: Floats, lags: Ints, leads: Floats) -> Complexes:
    points = np.empty((len(lags), len(STEPS), *LEAD_SHARES.shape), np.complex128)
    for reading, step, leg in np.ndindex(points.shape[:3]):
        own, then = 2 * reading + leg, (step - leg * lags[reading]) % len(STEPS)
        for point in range(LEAD_SHARES.shape[1]):
            place = complex(leads[reading] * LEAD_SHARES[leg, point])
            for part in range(3):
                place += stretches[own, part] * paths[own, part, point, then]
            points[reading, step, leg, point] = place
    return points


def _stretch(factor: float) -> tuple[float, float, float]:
    """Of the `_parts`, for a stride this many times as long. It lifts the foot higher, but by less."""
    return 1.0, factor, math.sqrt(factor)


@lru_cache(maxsize=64)
def _parts(template: Template) -> Complexes:
    """[part, point, term] the descriptors about the hip: what stays, the swing, and the lift of the foot.

    However they are stretched, a planted foot stays planted.
    """
    descriptors, foot = template.descriptors, [ANKLE, HEEL, TOE]
    swing, lift = np.zeros((2, *descriptors.shape), complex)
    swing.real[:, 1:], lift.imag[foot] = descriptors.real[:, 1:], descriptors.imag[foot]
    lift.imag[foot, 0] -= template.paths[foot].imag.min(axis=1)
    rest = descriptors - swing - lift
    rest[:, 0] -= descriptors[HIP, 0].real
    return np.array([rest, swing, lift])


@lru_cache(maxsize=64)
def _paths(template: Template) -> Complexes:
    return trace(_parts(template), STEPS)
