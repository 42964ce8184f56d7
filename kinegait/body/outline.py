"""The body as three outlines (two legs and a trunk) hung on a skeleton.

Positions are complex numbers, x + iy, in body heights, so that turning is multiplying. A vertex is
the pelvis plus one arm per segment, each turned by its segment's angle. The *shape* vector, the
same in every frame, stretches the segments, trims the camera, and moves each
vertex of the outline in or out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinegait.body.pose import FOOT, FOREFOOT, SEGMENTS, SHANK, THIGH
from kinegait.conventions import POINTS, Bools, Floats, Ints

Complexes = NDArray[np.complex128]

# The shape vector. Lengths are changes from LENGTHS.
THIGH_LENGTH, SHANK_LENGTH, FOOT_LENGTH, TRUNK_LENGTH, KEYSTONE, ASPECT = range(6)
OFFSETS = 6

# How far hip, knee, ankle and ball lie to the side of the path.
DEPTHS = np.array([0.064, 0.051, 0.038, 0.041])
# Thigh, shank, heel to ball, and hips to crown.
LENGTHS = np.array([0.225, 0.256, 0.117, 0.465])
# From the ankle, with the sole level.
HEEL_POINT, BALL_POINT, FOREFOOT_HINGE = -0.036 - 0.054j, 0.081 - 0.054j, 0.066 - 0.04j

# (share of the way down, distance in front of the bone, distance behind it)
THIGH_STATIONS = (
    (0.0, 0.05, 0.04),
    (0.3, 0.062, 0.04),
    (0.5, 0.056, 0.038),
    (0.7, 0.048, 0.035),
    (0.87, 0.041, 0.032),
)
KNEE_STATION = (0.036, 0.032)
SHANK_STATIONS = (
    (0.13, 0.031, 0.038),
    (0.3, 0.027, 0.043),
    (0.5, 0.025, 0.038),
    (0.7, 0.025, 0.03),
    (0.87, 0.026, 0.026),
)
# From the instep over the toes and back along the sole.
FOOT_OUTLINE = (
    *(0.033 - 0.002j, 0.056 - 0.015j, 0.08 - 0.024j, 0.11 - 0.03j, 0.128 - 0.042j, 0.112 - 0.053j),
    *(0.081 - 0.056j, 0.05 - 0.056j, 0.015 - 0.056j, -0.02 - 0.056j, -0.036 - 0.048j, -0.035 - 0.028j),
    -0.028 - 0.005j,
)
# (height above the hips, distance in front, distance behind), from the seat to the crown.
TRUNK_STATIONS = (
    *((-0.025, 0.055, 0.05), (0.015, 0.075, 0.058), (0.06, 0.085, 0.045), (0.11, 0.088, 0.035)),
    *((0.17, 0.09, 0.04), (0.23, 0.085, 0.05), (0.29, 0.055, 0.04), (0.335, 0.04, 0.02)),
    *((0.41, 0.09, 0.03), (0.455, 0.06, 0.0)),
)
CROWN_POINT = 0.03 + 0.465j


@dataclass(frozen=True)
class Vertex:
    """`rest`, `stretch` and `turns_with` have an entry per segment.

    rest: the arms. stretch: their change per unit of the segment's length.
    turns_with: the shares in which the segments turn the skin here.
    depth: the shares of the hip's, knee's, ankle's and toe's depth that make its own.
    """

    rest: Complexes
    stretch: Complexes
    turns_with: Floats
    depth: Floats


def _on_leg(down: float, arm: complex, turns_with: dict[int, float]) -> Vertex:
    """`arm` away from the bones, `down` of the way from hip (0) over knee (1) to ankle (2)."""
    shares = np.array([turns_with.get(segment, 0.0) for segment in range(SEGMENTS)])
    stretch = -1j * np.array([min(down, 1), max(down - 1, 0), 0, 0])
    depth = np.maximum(1 - abs(down - np.arange(4)), 0)
    return Vertex(stretch * LENGTHS + shares * arm, stretch, shares, depth)


def _on_foot(arm: complex) -> Vertex:
    # The skin just under the ankle turns partly with the shank.
    with_shank = 0.4 if arm.imag > -0.01 else 0.0
    vertex = _on_leg(2, arm, {SHANK: with_shank, FOOT: 1 - with_shank})
    if arm.real > FOREFOOT_HINGE.real:
        vertex.rest[[FOOT, FOREFOOT]] = FOREFOOT_HINGE, arm - FOREFOOT_HINGE
        vertex.turns_with[[FOOT, FOREFOOT]] = 0, 1
    vertex.stretch[FOOT:] = vertex.rest[FOOT:].real / LENGTHS[FOOT_LENGTH]
    vertex.depth[2:] = np.array([BALL_POINT.real - arm.real, arm.real]) / BALL_POINT.real
    return vertex


def _on_trunk(arm: complex) -> Vertex:
    only = np.eye(SEGMENTS)[0]
    return Vertex(only * arm, only * 1j * arm.imag / LENGTHS[TRUNK_LENGTH], only, np.zeros(4))


def _leg_side(sign: int) -> list[Vertex]:
    """The front (1) or the back (-1) of a leg, from the top down."""
    side = (1 - sign) // 2
    return [
        *(_on_leg(down, sign * radii[side], {THIGH: 1}) for down, *radii in THIGH_STATIONS),
        _on_leg(1, sign * KNEE_STATION[side], {THIGH: 0.5, SHANK: 0.5}),
        *(_on_leg(1 + down, sign * radii[side], {SHANK: 1}) for down, *radii in SHANK_STATIONS),
    ]


@dataclass(frozen=True)
class Outline:
    """Tables with a row per vertex: leg 0, leg 1 and the trunk, each clockwise, then the landmarks.

    leg_sign: 1 on leg 0, -1 on leg 1, 0 on the trunk.
    depth: toward the camera, if leg 0 is the near one.
    outward: the arms' change per unit of the vertex's entry in the shape vector, `offset`.
    neighbours: the vertices before and after, which give the normal.
    pieces: [piece, slot] rings of vertices, padded by repeating the last. owners: a bit per piece.
    measured: False where the outline only closes a ring inside the body.
    """

    rest: Complexes
    stretch: Complexes
    outward: Complexes
    depth: Floats
    leg_sign: Floats
    offset: Ints
    neighbours: Ints
    rings: tuple[slice, ...]
    pieces: Ints
    owners: Ints
    measured: Bools

    @property
    def shape_size(self) -> int:
        return int(self.offset.max()) + 1

    @property
    def landmarks(self) -> slice:
        """Hip, knee, ankle, heel and toe of leg 0, then of leg 1."""
        return slice(self.rings[-1].stop, None)


def _assemble() -> Outline:
    leg = [*_leg_side(1), *map(_on_foot, FOOT_OUTLINE), *_leg_side(-1)[::-1]]
    back = [_on_trunk(-behind + 1j * height) for height, _, behind in TRUNK_STATIONS]
    front = [_on_trunk(ahead + 1j * height) for height, ahead, _ in TRUNK_STATIONS]
    trunk = [*back, _on_trunk(CROWN_POINT), *front[::-1]]
    joints = [*(_on_leg(down, 0, {}) for down in range(3)), _on_foot(HEEL_POINT), _on_foot(BALL_POINT)]
    vertices = [*leg, *leg, *trunk, *joints, *joints]
    rest, stretch, turns_with, depth = (
        np.array([getattr(vertex, name) for vertex in vertices])
        for name in ("rest", "stretch", "turns_with", "depth")
    )
    count, edge = len(leg), 2 * len(leg) + len(trunk)
    rings = (slice(0, count), slice(count, 2 * count), slice(2 * count, edge))
    index = np.arange(len(vertices))
    neighbours = np.column_stack([index, index])
    for ring in rings:
        neighbours[ring] = np.column_stack([np.roll(index[ring], 1), np.roll(index[ring], -1)])
    normal = 1j * np.diff(rest.sum(axis=1)[neighbours], axis=1)
    normal[:edge] /= abs(normal[:edge])

    # For hiding one another, the outlines fall into pieces that a row of the picture crosses only once.
    knee, ankle = len(THIGH_STATIONS), len(THIGH_STATIONS) + 1 + len(SHANK_STATIONS)
    thigh_piece = np.r_[: knee + 1, count - 1 - knee : count]
    shank_piece = np.r_[knee : ankle + 1, count - 1 - ankle : count - knee]
    foot_piece = np.r_[ankle : count - ankle]
    pieces = [piece + first for first in (0, count) for piece in (thigh_piece, shank_piece, foot_piece)]
    pieces.append(index[rings[2]])
    owners = np.zeros(len(vertices), int)
    for number, piece in enumerate(pieces):
        owners[piece] |= 1 << number
    measured = index < edge
    measured[[0, count - 1, count, 2 * count - 1, edge - 1]] = False
    leg_sign = np.repeat([1.0, -1, 0, 1, -1], [count, count, len(trunk), len(POINTS), len(POINTS)])
    return Outline(
        rest=rest,
        stretch=stretch,
        outward=normal * turns_with,
        depth=depth @ DEPTHS * leg_sign,
        leg_sign=leg_sign,
        offset=np.r_[OFFSETS + np.r_[:count, : count + len(trunk)], np.zeros(2 * len(POINTS), int)],
        neighbours=neighbours,
        rings=rings,
        pieces=np.array([np.pad(piece, (0, len(trunk) - len(piece)), mode="edge") for piece in pieces]),
        owners=owners,
        measured=measured,
    )


OUTLINE = _assemble()
