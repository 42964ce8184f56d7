"""One way to read a walk, and where it puts the legs."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, TOE, Bools, Complexes, Floats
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
            trace(_at_stride(template, self.stride), own)
            for template, own in zip(self.templates, self.phases(phase), strict=True)
        ]
        return np.transpose(legs, (2, 0, 1)) + self._leads

    def cycle(self) -> Complexes:
        """The same at the STEPS of a cycle, and quickly. The lag is rounded to a step."""
        first, second = (_cycle(template, self.stride) for template in self.templates)
        points: Complexes = np.empty((len(STEPS), *LEAD_SHARES.shape), complex)
        points[:, 0], points[:, 1] = first, second[np.arange(len(STEPS)) - round(self.lag * len(STEPS))]
        points += self._leads
        return points

    @property
    def _leads(self) -> Floats:
        """Leg 0's footprints lie ahead by what its step has more than its time's share."""
        return self.stride * (self.split - (1 - self.lag)) / 2 * LEAD_SHARES

    def planted(self, phase: Floats) -> Bools:
        """[sample, leg, heel | toe]"""
        places = np.round(self.phases(phase) * len(PHASES)).astype(int) % len(PHASES)
        legs = [template.planted[:, own] for template, own in zip(self.templates, places, strict=True)]
        return np.transpose(legs, (2, 0, 1))


@lru_cache(maxsize=512)
def _cycle(template: Template, stride: float) -> Complexes:
    return trace(_at_stride(template, stride), STEPS).T


def _at_stride(template: Template, stride: float) -> Complexes:
    """The descriptors for another stride, about the hip. A planted foot stays planted."""
    factor = stride / template.stride
    descriptors = template.descriptors.copy()
    descriptors[:, 0] -= descriptors[HIP, 0].real
    descriptors.real[:, 1:] *= factor
    # A longer stride lifts the foot higher, but by less.
    foot, lift = [ANKLE, HEEL, TOE], np.sqrt(factor)
    descriptors.imag[foot, 1:] *= lift
    descriptors.imag[foot, 0] += (lift - 1) * (
        descriptors[foot, 0].imag - template.paths[foot].imag.min(axis=1)
    )
    return descriptors
