"""How far the outline bulges with the pose and the view.

Rigid segments miss that a bent knee squares off, that a thigh drags the seat along, and that a
body seen from the edge of the picture shows part of its width.
"""

import numpy as np

from kinegait.body.outline import OUTLINE
from kinegait.body.pose import LEAN, segment_angles
from kinegait.body.posing import Posed
from kinegait.conventions import HIP, Floats

# The range that the bulges were learnt on, in radians: hip, knee, ankle, foot, and tangent of the view.
LOWS, HIGHS = np.array([[-0.5, 0.0, -0.45, -1.3, -0.7], [0.7, 1.3, 0.45, 0.5, 0.7]])
CAUSES = 14


def causes(pose: Floats, posed: Posed, near: float) -> Floats:
    """What the bulges are linear in, [frame, ring, cause]. The trunk's are the mean of the legs'."""
    thigh, shank, foot, _ = np.moveaxis(segment_angles(pose), -1, 0)
    slant = np.repeat(posed.sight[:, OUTLINE.landmarks.start + HIP, None].real, 2, axis=1)
    raw = np.stack([thigh - pose[:, LEAN, None], thigh - shank, foot - shank, foot, slant], axis=-1)
    plain = np.clip(raw, LOWS, HIGHS)
    nearness = np.broadcast_to([[near], [-near]], (len(pose), 2, 1))
    legs = np.concatenate(
        [plain, plain**2, abs(plain[..., 4:]), nearness, nearness * plain[..., 3:]], axis=-1
    )
    return np.concatenate([legs, legs.mean(axis=1, keepdims=True)], axis=1)


def bulges(causes: Floats, flesh: Floats) -> Floats:
    """[frame, vertex] along the normals, from `flesh` [entry of the shape vector, cause]."""
    by_vertex = np.zeros((len(causes), len(OUTLINE.offset)))
    for number, ring in enumerate(OUTLINE.rings):
        by_vertex[:, ring] = causes[:, number] @ flesh[OUTLINE.offset[ring]].T
    return by_vertex
