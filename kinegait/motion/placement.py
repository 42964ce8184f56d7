"""The template laid over the heel strikes."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import ANKLE, HIP, KNEE, Bools, Floats
from kinegait.motion.descriptors import position, trace
from kinegait.motion.template import Template
from kinegait.strikes import Strikes

# The part of its cycle in which a foot is flat on the floor.
FOOT_FLAT = (0.12, 0.37)


@dataclass(frozen=True)
class Placement:
    """points: [frame, leg, point, xy]. phase: [frame, leg] in cycles, whole at each strike."""

    points: Floats
    phase: Floats

    @property
    def foot_flat(self) -> Bools:
        """[frame, leg]"""
        return (self.phase % 1 > FOOT_FLAT[0]) & (self.phase % 1 < FOOT_FLAT[1])


def place(template: Template, strikes: Strikes, clock: Floats) -> Placement:
    """Two strikes of a foot fix its paths' position and horizontal scale, and their times the phase."""
    points, phases, advances = [], [], []
    centres = template.descriptors[:, 0]
    for leg in range(2):
        x, struck = strikes.x[leg::2], strikes.clock[leg::2]
        cycles = np.arange(len(x))
        phase = np.interp(clock, struck, cycles)
        stretch = np.interp(phase, cycles[:-1] + 0.5, np.diff(x)) / template.stride
        # A longer stride moves the leg as a whole; it does not lengthen the foot.
        along = np.interp(phase, cycles, x) + (stretch - 1) * centres[ANKLE, 0]
        centre = centres[:, None] + np.column_stack([along, np.zeros_like(along)])
        scales = np.column_stack([stretch, np.ones_like(stretch)])
        # The walking plane is built on the line of the feet, which leaves nothing to rotate.
        points.append(position(trace(template.descriptors, phase), centre, scales, np.zeros(1)))
        phases.append(phase)
        advances.append(along)
    placed = np.transpose(points, (2, 0, 1, 3))
    # Unequal steps put one foot's path ahead of the other's, but the hips stay on one pelvis.
    lead = np.transpose(advances - np.mean(advances, axis=0))
    placed[:, :, HIP, 0] -= lead
    placed[:, :, KNEE, 0] -= lead / 2
    return Placement(placed, np.transpose(phases))
