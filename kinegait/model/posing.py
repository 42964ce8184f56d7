"""Where a pose and a shape put the outline in the walker's sagittal plane."""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Ints
from kinegait.model.outline import LENGTHS, OUTLINE, STANCE_SHARES, Build
from kinegait.model.pose import FOOT, LEGS, SEGMENTS, TOES, Pose

# [step width | toe-out, vertex]
STANCE_DEPTHS = STANCE_SHARES @ OUTLINE.depth.sum(axis=0)
_DEPTHS = OUTLINE.depth.reshape(-1, len(OUTLINE.rest))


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
    stretched = (shape[: len(LENGTHS), None] * OUTLINE.stretch).sum(axis=1)
    arms = OUTLINE.rest + stretched + OUTLINE.outward * shape[OUTLINE.offset, None]
    points, normals, turns = _hang(pose, arms, OUTLINE.outward, OUTLINE.angle, OUTLINE.leg_sign)
    usual = sideways.reshape(len(pose), -1) @ _DEPTHS
    stance = shape[Build.STEP_WIDTH : len(Build)] @ STANCE_DEPTHS
    depths = pose[:, Pose.PELVIS_Z, None] + shape[Build.SEPARATION] * usual + stance
    return Posed(points, depths, usual, normals, turns, arms)


@kernel
def _hang(
    pose: Floats, arms: Complexes, outward: Complexes, angle: Ints, leg_sign: Floats
) -> tuple[Complexes, Complexes, Complexes]:
    """The points, the normals and the turns of `Posed`."""
    points = np.empty((len(pose), len(arms)), np.complex128)
    normals, turns = np.empty_like(points), np.ones(pose.shape, np.complex128)
    for frame, own in enumerate(pose):
        for entry in range(Pose.LEAN.value, len(own)):
            turns[frame, entry] = complex(np.cos(own[entry]), np.sin(own[entry]))
        for leg in range(2):
            turns[frame, LEGS[leg, TOES]] *= turns[frame, LEGS[leg, FOOT]]
        pelvis = complex(own[Pose.PELVIS_X.value], own[Pose.PELVIS_Y.value])
        twist = complex(own[Pose.TWIST_X.value], own[Pose.TWIST_Y.value])
        for vertex in range(len(arms)):
            point, normal = pelvis + twist * leg_sign[vertex], 0j
            for segment in range(SEGMENTS):
                turn = turns[frame, np.uint32(angle[vertex, segment])]
                point, normal = point + turn * arms[vertex, segment], normal + turn * outward[vertex, segment]
            points[frame, vertex], normals[frame, vertex] = point, normal
    return points, normals, turns
