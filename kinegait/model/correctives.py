"""Pose correctives: how far the outline bulges with the pose and the view.

Rigid, flat segments miss that a bent knee squares off, that a thigh drags the seat along, and that a
body seen from above or from the edge of the picture shows part of its width. Loose trousers also hang
from the leg, and swing behind it.
"""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats
from kinegait.model.outline import OUTLINE
from kinegait.model.pose import FOOT, LEGS, SHANK, THIGH, Pose, joint_angles

# The range that they were learnt on, in radians: the thigh against the trunk, knee, ankle, the foot's pitch.
LOWS, HIGHS = np.array([[-0.6, 0.0, -0.5, -1.6], [0.8, 1.8, 0.45, 0.5]])
MOST_SLANT = 0.8
POSE_PREDICTORS, VIEW_PREDICTORS = 18, 3
# Trousers are loose as far as the shank is wider than a bare one, in these many body heights.
BARE_SHANK, LOOSE_SHANK = 0.0, 0.05
# In cycles: the cloth answers to where the leg was this long before.
CLOTH_LAGS = (0.05, 0.12)
_SHANK = [OUTLINE.names.index(f"shank_{side}_{down}") for side in ("front", "back") for down in (50, 70, 88)]
RING_OF_VERTEX = np.repeat(range(3), [ring.stop - ring.start for ring in OUTLINE.rings])
_ENTRIES, _LEG_SIGN = OUTLINE.offset[OUTLINE.edge], OUTLINE.leg_sign[OUTLINE.edge]


def looseness(shape: Floats) -> float:
    """Of the trousers, from 0 for none to 1 for wide ones."""
    return min(max((2 * float(shape[_SHANK].mean()) - BARE_SHANK) / (LOOSE_SHANK - BARE_SHANK), 0), 1.2)


def pose_predictors(pose: Floats, cycles: Floats, looseness: float) -> Floats:
    """[frame, ring, predictor]. The trunk's are the mean of the legs'."""
    frames = np.arange(len(cycles))
    earlier = np.interp(np.subtract.outer(cycles, CLOTH_LAGS), cycles, frames)
    return _of_pose(pose, np.ascontiguousarray(joint_angles(pose)), earlier, float(looseness))


@kernel
def _of_pose(pose: Floats, joints: Floats, earlier: Floats, looseness: float) -> Floats:
    """Four angles and their squares. Then, for the cloth: the same angles, two squares, and four swings.

    `earlier` is [frame, lag], in frames.
    """
    predictors = np.zeros((len(pose), 3, POSE_PREDICTORS))
    for frame, leg in np.ndindex(len(pose), 2):
        own, (hip, knee, ankle) = predictors[frame, leg], joints[frame, leg]
        angles = hip - pose[frame, Pose.LEAN.value], knee, ankle, pose[frame, LEGS[leg, FOOT]]
        for number, angle in enumerate(angles):
            angle = min(max(angle, LOWS[number]), HIGHS[number])
            own[number], own[4 + number], own[8 + number] = angle, angle**2, looseness * angle
        own[12], own[13] = looseness * own[5], looseness * own[7]
        for lag in range(len(CLOTH_LAGS)):
            before = min(int(earlier[frame, lag]), len(pose) - 2)
            for segment in (THIGH, SHANK):
                limb = pose[:, LEGS[leg, segment]]
                then = limb[before] + (earlier[frame, lag] - before) * (limb[before + 1] - limb[before])
                own[14 + 2 * lag + segment] = looseness * (limb[frame] - then)
        for number in range(POSE_PREDICTORS):
            predictors[frame, 2, number] += own[number] / 2
    return predictors


@kernel
def view_predictors(normals: Complexes, slants: Complexes, separation: float) -> Floats:
    """[frame, vertex, predictor], from the slant at which the camera sees each vertex, along its normal."""
    predictors = np.empty((len(normals), len(_ENTRIES), VIEW_PREDICTORS))
    for frame in range(len(normals)):
        for vertex in range(len(_ENTRIES)):
            slant = (slants[frame, vertex] * normals[frame, vertex].conjugate()).real
            slant = min(max(slant, -MOST_SLANT), MOST_SLANT)
            predictors[frame, vertex, 0], predictors[frame, vertex, 1] = slant**2, abs(slant)
            # The near leg shows its outer side, and the far leg its inner one.
            predictors[frame, vertex, 2] = slant * min(max(separation, -1), 1) * _LEG_SIGN[vertex]
    return predictors


@kernel
def bulged(
    points: Complexes, normals: Complexes, of_pose: Floats, of_view: Floats, correctives: Floats
) -> Complexes:
    """[frame, vertex] moved along the normals, by `correctives` [entry of the shape, predictor]."""
    moved = points.copy()
    for frame in range(len(points)):
        for vertex, entry in enumerate(_ENTRIES):
            bulge, ring = 0.0, RING_OF_VERTEX[vertex]
            for number in range(POSE_PREDICTORS):
                bulge += correctives[entry, number] * of_pose[frame, ring, number]
            for number in range(VIEW_PREDICTORS):
                bulge += correctives[entry, POSE_PREDICTORS + number] * of_view[frame, vertex, number]
            moved[frame, vertex] += bulge * normals[frame, vertex]
    return moved
