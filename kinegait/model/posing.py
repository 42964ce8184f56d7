"""Where a pose and a shape put the outline in the walker's sagittal plane."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Complexes, Floats
from kinegait.model.outline import LENGTHS, OUTLINE, STANCE_SHARES, Build
from kinegait.model.pose import FOOT, LEGS, TOES, Pose

# [step width | toe-out, vertex]
STANCE_DEPTHS = STANCE_SHARES @ OUTLINE.depth.sum(axis=0)


@dataclass(frozen=True)
class Posed:
    """points, depths, normals: [frame, vertex]. usual_depths: the depths per unit of separation.

    turns: [frame, pose] exp(i angle). arms: [vertex, segment].
    """

    points: Complexes
    depths: Floats
    usual_depths: Floats
    normals: Complexes
    turns: Complexes
    arms: Complexes

    @property
    def landmarks(self) -> Complexes:
        """[frame, leg, point]"""
        return self.points[:, OUTLINE.landmarks]


def pose_body(pose: Floats, shape: Floats, sideways: Floats) -> Posed:
    """The outline and the joints of a body in each frame's pose.

    Parameters
    ----------
    pose : [frame, Pose]
    shape : [parameter]
        Such as a `BodyModel`'s `mean`.
    sideways : [frame, leg, side point]
        How far each lies out from the path, in the usual walker.

    Examples
    --------
    >>> from kinegait.model import shipped_body
    >>> body = shipped_body()
    >>> sideways = np.zeros((1, 2, len(body.sideways["walking"])))
    >>> pose_body(np.zeros((1, len(Pose))), body.mean, sideways).landmarks.shape
    (1, 2, 5)
    """
    arms = (
        OUTLINE.rest + shape[: len(LENGTHS)] @ OUTLINE.stretch + OUTLINE.outward * shape[OUTLINE.offset, None]
    )
    turns = np.exp(1j * pose)
    turns[:, LEGS[:, TOES]] *= turns[:, LEGS[:, FOOT]]
    pelvis = pose[:, Pose.PELVIS_X] + 1j * pose[:, Pose.PELVIS_Y]
    twist = pose[:, Pose.TWIST_X] + 1j * pose[:, Pose.TWIST_Y]
    points = turns @ _by_angle(arms) + pelvis[:, None] + np.outer(twist, OUTLINE.leg_sign)
    usual = np.tensordot(sideways, OUTLINE.depth, 2)
    stance = shape[Build.STEP_WIDTH : len(Build)] @ STANCE_DEPTHS
    depths = pose[:, Pose.PELVIS_Z, None] + shape[Build.SEPARATION] * usual + stance
    return Posed(points, depths, usual, turns @ _OUTWARD, turns, arms)


def _by_angle(arms: Complexes) -> Complexes:
    """[pose, vertex] from [vertex, segment]: the arms under the entry of the pose that turns them."""
    return (_TURNED_BY * arms).sum(axis=2)


_TURNED_BY = np.equal.outer(np.arange(len(Pose)), OUTLINE.angle)
_OUTWARD = _by_angle(OUTLINE.outward)
