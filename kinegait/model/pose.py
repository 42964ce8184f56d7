"""The numbers that change from frame to frame."""

from enum import IntEnum

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, TOE, Complexes, Floats


class Pose(IntEnum):
    """Lengths are in body heights. Angles are in radians, anticlockwise for someone facing right.

    Thigh, shank and trunk are from upright, the foot from level, and the toes from the foot.
    """

    PELVIS_X = 0
    PELVIS_Y = 1
    PELVIS_Z = 2  # sway toward the camera
    TWIST_X = 3  # leg 0's hip less the pelvis; leg 1's lies opposite
    TWIST_Y = 4
    LEAN = 5
    THIGH_0, SHANK_0, FOOT_0, TOES_0 = 6, 7, 8, 9
    THIGH_1, SHANK_1, FOOT_1, TOES_1 = 10, 11, 12, 13


THIGH, SHANK, FOOT, TOES = range(4)
SEGMENTS = 4
# [leg, segment] entries of the pose.
LEGS = np.arange(Pose.THIGH_0, len(Pose)).reshape(2, SEGMENTS)
# The hip is the thigh, the knee the thigh less the shank, and the ankle the foot less the shank.
_JOINTS_OF_SEGMENTS = np.array([[1.0, 1, 0], [0, -1, -1], [0, 0, 1], [0, 0, 0]])

# The toes stay behind by this share of the foot's pitch while the ball is this near the floor.
TOES_LAG, TOES_CLEARANCE = 0.6, 0.02


def pose_from_points(points: Complexes) -> Floats:
    """[frame, leg, point] to [frame, pose], with the trunk upright."""
    hips, knees, ankles, heels, balls = (points[..., point] for point in (HIP, KNEE, ANKLE, HEEL, TOE))
    pelvis, twist = hips.mean(axis=1), (hips[:, 0] - hips[:, 1]) / 2
    foot = np.angle(balls - heels)
    grounded = np.exp(-np.square(np.maximum(balls.imag, 0) / TOES_CLEARANCE))
    pose = np.zeros((len(points), len(Pose)))
    pose[:, [Pose.PELVIS_X, Pose.PELVIS_Y]] = np.column_stack([pelvis.real, pelvis.imag])
    pose[:, [Pose.TWIST_X, Pose.TWIST_Y]] = np.column_stack([twist.real, twist.imag])
    pose[:, LEGS[:, THIGH]] = np.angle(1j * (knees - hips))
    pose[:, LEGS[:, SHANK]] = np.angle(1j * (ankles - knees))
    # A runner's foot points further back than straight down.
    pose[:, LEGS[:, FOOT]] = foot = np.where(foot > 2, foot - 2 * np.pi, foot)
    pose[:, LEGS[:, TOES]] = -TOES_LAG * grounded * np.minimum(foot, 0)
    return pose


def joint_angles(pose: Floats) -> Floats:
    """[..., leg, joint] from [..., pose], as they are reported but in radians."""
    return pose[..., LEGS] @ _JOINTS_OF_SEGMENTS
