"""Pose correctives: how far the outline bulges with the pose and the view.

Rigid, flat segments miss that a bent knee squares off, that a thigh drags the seat along, and that a
body seen from above or from the edge of the picture shows part of its width. Loose trousers also hang
from the leg, and swing behind it.
"""

import numpy as np

from kinegait.conventions import Complexes, Floats
from kinegait.model.outline import OUTLINE
from kinegait.model.pose import FOOT, LEGS, SHANK, Pose, joint_angles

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


def looseness(shape: Floats) -> float:
    """Of the trousers, from 0 for none to 1 for wide ones."""
    return float(np.clip((2 * shape[_SHANK].mean() - BARE_SHANK) / (LOOSE_SHANK - BARE_SHANK), 0, 1.2))


def pose_predictors(pose: Floats, cycles: Floats, looseness: float) -> Floats:
    """[frame, ring, predictor]. The trunk's are the mean of the legs'."""
    angles = np.concatenate([joint_angles(pose), pose[:, LEGS[:, FOOT], None]], axis=-1)
    angles[..., 0] -= pose[:, Pose.LEAN, None]
    angles = np.clip(angles, LOWS, HIGHS)
    limbs = pose[:, LEGS[:, : SHANK + 1]]
    earlier = [
        [np.interp(cycles - lag, cycles, limb) for limb in limbs.reshape(len(pose), -1).T]
        for lag in CLOTH_LAGS
    ]
    swings = [limbs - np.transpose(values).reshape(limbs.shape) for values in earlier]
    cloth = np.concatenate([angles, angles[..., 1::2] ** 2, *swings], axis=-1)
    legs = np.concatenate([angles, angles**2, looseness * cloth], axis=-1)
    return np.concatenate([legs, legs.mean(axis=1, keepdims=True)], axis=1)


def view_predictors(normals: Complexes, slants: Complexes, separation: float) -> list[Floats]:
    """Each [frame, vertex], from the slant at which the camera sees the vertex, along its normal."""
    slant = np.clip((slants * normals.conj()).real, -MOST_SLANT, MOST_SLANT)
    # The near leg shows its outer side, and the far leg its inner one.
    outer = np.clip(separation, -1, 1) * OUTLINE.leg_sign[OUTLINE.edge]
    return [slant**2, abs(slant), slant * outer]


def bulges(of_pose: Floats, of_view: list[Floats], correctives: Floats) -> Floats:
    """[frame, vertex] along the normals, from `correctives` [entry of the shape, predictor]."""
    own = correctives[OUTLINE.offset[OUTLINE.edge]]
    rings = [of_pose[:, number] @ own[ring, :POSE_PREDICTORS].T for number, ring in enumerate(OUTLINE.rings)]
    return np.hstack(rings) + sum(
        values * by for values, by in zip(of_view, own.T[POSE_PREDICTORS:], strict=True)
    )
