"""The numbers that change from frame to frame.

Segment angles are in radians from upright (the foot's from level), anticlockwise for someone
facing right. The twist is leg 0's hip less the pelvis; leg 1's hip lies opposite.
"""

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, TOE, Floats

PELVIS_X, PELVIS_Y, TWIST_X, TWIST_Y, LEAN = range(5)
THIGH, SHANK, FOOT, FOREFOOT = range(4)
SEGMENTS = 4
LEGS = (slice(5, 9), slice(9, 13))
POSE_SIZE = 13

# The forefoot stays behind by this share of the foot's pitch while the ball is this near the floor.
FOREFOOT_LAG, FOREFOOT_CLEARANCE = 0.5, 0.02


def pose_from_points(points: Floats) -> Floats:
    """[frame, leg, point, xy] to [frame, pose], with the trunk upright."""
    z = points @ [1, 1j]
    pelvis, twist = z[:, :, HIP].mean(axis=1), (z[:, 0, HIP] - z[:, 1, HIP]) / 2
    thigh, shank = np.angle(1j * (z[..., KNEE] - z[..., HIP])), np.angle(1j * (z[..., ANKLE] - z[..., KNEE]))
    foot = np.angle(z[..., TOE] - z[..., HEEL])
    grounded = np.exp(-np.square(np.maximum(z[..., TOE].imag, 0) / FOREFOOT_CLEARANCE))
    forefoot = foot - FOREFOOT_LAG * grounded * np.minimum(foot, 0)
    legs = np.stack([thigh, shank, foot, forefoot], axis=-1).reshape(len(z), -1)
    return np.column_stack([pelvis.real, pelvis.imag, twist.real, twist.imag, np.zeros(len(z)), legs])


def segment_angles(pose: Floats) -> Floats:
    """[frame, leg, segment]"""
    return np.stack([pose[:, leg] for leg in LEGS], axis=1)


def joint_angles_deg(pose: Floats) -> Floats:
    """[frame, leg, joint], as they are reported."""
    thigh, shank, foot, _ = np.moveaxis(np.degrees(segment_angles(pose)), -1, 0)
    return np.stack([thigh, thigh - shank, foot - shank], axis=-1)
