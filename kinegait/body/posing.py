"""Where a pose and a shape put the outline, as the camera sees it on the walking plane."""

from dataclasses import dataclass

import numpy as np

from kinegait.body.outline import (
    ASPECT,
    FOOT_LENGTH,
    KEYSTONE,
    OUTLINE,
    SHANK_LENGTH,
    THIGH_LENGTH,
    TRUNK_LENGTH,
    Complexes,
)
from kinegait.body.pose import LEAN, LEGS, PELVIS_X, PELVIS_Y, POSE_SIZE, SEGMENTS, TWIST_X, TWIST_Y
from kinegait.conventions import Floats

_ON_LEG = OUTLINE.leg_sign[:, None] != 0
# For each arm of each vertex, the entry of the pose that turns it and of the shape that stretches it.
ANGLE_OF_ARM = np.where(
    _ON_LEG, np.where(OUTLINE.leg_sign > 0, LEGS[0].start, LEGS[1].start)[:, None] + np.arange(SEGMENTS), LEAN
)
LENGTH_OF_ARM = np.where(_ON_LEG, [THIGH_LENGTH, SHANK_LENGTH, FOOT_LENGTH, FOOT_LENGTH], TRUNK_LENGTH)
# A tilt of the camera makes uprights lean toward its axis. They pivot about this height.
KEYSTONE_PIVOT = 0.5


@dataclass(frozen=True)
class Posed:
    """true: [frame, vertex] in the walker's own sagittal plane. seen: where the camera puts them.

    turns: [frame, pose] exp(i angle). arms: [vertex, segment] at this shape.
    sight: [frame, vertex] how far `seen` moves per unit of depth.
    """

    true: Complexes
    seen: Complexes
    turns: Complexes
    arms: Complexes
    sight: Complexes


def pose_body(pose: Floats, shape: Floats, near: float, viewpoint: Complexes, distance: float) -> Posed:
    """`viewpoint` [frame] is the point of the plane straight ahead of the camera, `distance` away."""
    arms = (
        OUTLINE.rest + OUTLINE.stretch * shape[LENGTH_OF_ARM] + OUTLINE.outward * shape[OUTLINE.offset, None]
    )
    by_angle = np.zeros((POSE_SIZE, len(arms)), complex)
    np.add.at(by_angle, (ANGLE_OF_ARM, np.arange(len(arms))[:, None]), arms)
    turns = np.exp(1j * pose)
    pelvis = (pose[:, PELVIS_X] + 1j * pose[:, PELVIS_Y])[:, None]
    true = turns @ by_angle + pelvis + np.outer(pose[:, TWIST_X] + 1j * pose[:, TWIST_Y], OUTLINE.leg_sign)

    depth = near * OUTLINE.depth
    sight = (true - viewpoint[:, None]) * (1 / (distance - depth))
    seen = true + sight * depth
    seen.real += shape[KEYSTONE] * sight.real * (true.imag - KEYSTONE_PIVOT)
    seen.real += shape[ASPECT] * (true.real - pelvis.real)
    return Posed(true, seen, turns, arms, sight)


def as_xy(points: Complexes) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def landmarks(vertices: Complexes) -> Floats:
    """[frame, vertex] to the joints, heels and toes as [frame, leg, point, xy]."""
    return as_xy(vertices[:, OUTLINE.landmarks]).reshape(len(vertices), 2, -1, 2)
