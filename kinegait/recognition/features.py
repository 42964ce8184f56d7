"""Everything that one walk tells of its walker, by name."""

import math
import re

import numpy as np

from kinegait.conventions import JOINTS
from kinegait.errors import NoWalkError
from kinegait.kinematics.resampling import mean_of_seen
from kinegait.recognition.harmonics import ANGLES, TERMS, fit_harmonics
from kinegait.trajectories import Trajectories

# The last of the dynamic features, which come first. It stands for speed, and needs no frame rate.
STRIDE = "stride_length"
# In body heights. Even race walkers stay below this.
LONGEST_STRIDE = 1.5
# The cycle starts at this harmonic's peak, so these are zero for everyone.
CONSTANT = {"hip_h1_imaginary", "hip_h1_phase", "hip_h1_weighted"}
# No features, but how well they are known: each joint's usual uncertainty, the number of cycles measured,
# and 1 if the features were converted from those of an earlier model.
UNCERTAINTY = (*(f"{joint}_sd_deg" for joint in JOINTS), "cycles", "migrated")
# The parts of a signature, by how their names start. The first that matches counts.
PARTS = {
    "arms": r"arm_",
    "shoes": r"foot_|heel|toe|ankle_height",
    "legs": r"(thigh|knee|shank)_(front|back)",
    "head": r"head_|trunk_crown|trunk_(front|back)_[789]",
    "torso": r"torso_|trunk_(front|back)",
    "trunk": r"trunk_[xy]|lean",  # apart from the legs, since a jerk in the walker's advance spoils it alone
    "gait": r"",  # the legs' motion, and the lengths of thigh and shank
}


def dynamic_names(components: tuple[str, ...] = ("real", "imaginary")) -> list[str]:
    harmonics = [f"{curve}_h{n}_{component}" for curve, n in TERMS for component in components]
    names = [*(f"{curve}_mean" for curve in ANGLES), *harmonics, STRIDE]
    return [name for name in names if name not in CONSTANT]


def part_of(name: str) -> str:
    return next(part for part, start in PARTS.items() if re.match(start, name))


def describe_walk(walk: Trajectories) -> dict[str, float]:
    """The dynamic features, the body's, and UNCERTAINTY: angles in degrees, lengths in body heights."""
    if walk.gait != "walking":
        raise NoWalkError("The person runs, and signatures are of walking. Film a walk.", cause="running")
    harmonics = fit_harmonics(walk)
    if harmonics.stride > LONGEST_STRIDE:
        raise NoWalkError("The strides are too long for walking, which signatures are of.", cause="running")
    motion = {f"{curve}_mean": mean for curve, mean in harmonics.means.items()} | {STRIDE: harmonics.stride}
    for (curve, n), amplitude in zip(TERMS, harmonics.amplitudes, strict=True):
        motion |= {f"{curve}_h{n}_real": amplitude.real, f"{curve}_h{n}_imaginary": amplitude.imag}
    deviations = mean_of_seen(walk.uncertainty_deg.reshape(-1, len(JOINTS)))
    uncertainty = dict(zip(UNCERTAINTY, (*deviations, harmonics.cycles, 0.0), strict=True))
    return {name: motion[name] for name in dynamic_names()} | walk.body | uncertainty


def in_order(features: dict[str, float], names: list[str]) -> np.ndarray:
    """NaN for those that the walk does not have."""
    return np.array([features.get(name, math.nan) for name in names], float)
