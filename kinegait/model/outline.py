"""The body as three outlines (two legs and a trunk) hung on a skeleton.

Positions are complex numbers, x + iy, in body heights, so that turning is multiplying. A vertex is the
pelvis plus one arm per segment, each turned by its segment's angle. The *shape*, the same in every frame,
is the `Build` followed by how far each named vertex stands out.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from kinegait.conventions import POINTS, Bools, Complexes, Floats, Ints
from kinegait.model.pose import FOOT, LEGS, SEGMENTS, SHANK, THIGH, TOES, Pose


class Build(IntEnum):
    """Changes from `LENGTHS`, in body heights, and how the legs stand apart."""

    THIGH = 0
    SHANK = 1
    FOOT = 2  # heel to ball
    ANKLE_HEIGHT = 3
    TRUNK = 4  # hips to crown
    SEPARATION = 5  # 1 if leg 0 is nearer the camera by the usual amount, -1 if leg 1 is
    STEP_WIDTH = 6  # how much nearer than that leg 0's foot is, and leg 1's further
    TOE_OUT = 7  # and how much more so the ball of the foot


LENGTHS = np.array([0.234, 0.244, 0.112, 0.058, 0.48])
# The points whose distance to the side of the path gives every vertex's, and how each takes up a change of
# step width and of toe-out.
SIDE_POINTS = ("hip", "knee", "ankle", "toe")
STANCE_SHARES = np.array([[0, 0.4, 1, 1], [0, 0, 0, 1]])
# From the ankle, with the sole level.
HEEL_POINT, BALL_POINT, TOES_HINGE = -0.03 - 0.058j, 0.082 - 0.058j, 0.075 - 0.046j
# From the hips: the middle of the neck, and the top of the head.
NECK_POINT, CROWN_POINT = 0.016 + 0.345j, 0.03 + 0.48j

# (share of the way down, distance in front of the bone, distance behind it)
THIGH_STATIONS = (
    *((0.0, 0.045, 0.055), (0.25, 0.052, 0.054), (0.45, 0.05, 0.048)),
    *((0.65, 0.045, 0.042), (0.85, 0.038, 0.036)),
)
KNEE_STATION = (0.034, 0.035)
SHANK_STATIONS = (
    *((0.13, 0.029, 0.04), (0.3, 0.026, 0.044), (0.5, 0.025, 0.039)),
    *((0.7, 0.025, 0.031), (0.88, 0.026, 0.027)),
)
# From the instep over the toes and back along the sole.
FOOT_OUTLINE = (
    *(0.033 - 0.004j, 0.056 - 0.017j, 0.083 - 0.028j, 0.11 - 0.035j, 0.126 - 0.046j, 0.11 - 0.057j),
    *(0.082 - 0.059j, 0.05 - 0.059j, 0.015 - 0.059j, -0.018 - 0.059j, -0.034 - 0.05j, -0.034 - 0.03j),
    -0.028 - 0.007j,
)
# (height above the hips, distance in front, distance behind), from the seat to the crown.
TRUNK_STATIONS = (
    *((-0.03, 0.045, 0.062), (0.01, 0.058, 0.07), (0.055, 0.068, 0.06), (0.11, 0.074, 0.048)),
    *((0.17, 0.078, 0.05), (0.23, 0.078, 0.055), (0.29, 0.055, 0.045), (0.345, 0.04, 0.022)),
    *((0.42, 0.085, 0.032), (0.468, 0.06, 0.005)),
)


@dataclass(frozen=True)
class Vertex:
    """rest: [segment] the arms. stretch: [length, segment] their change per unit of each length.

    turns_with: [segment] the shares in which the segments turn the skin here.
    depth: the shares of the SIDE_POINTS in its distance to the side of the path.
    """

    name: str
    rest: Complexes
    stretch: Complexes
    turns_with: Floats
    depth: Floats


def _on_leg(name: str, down: float, arm: complex, turns_with: dict[int, float]) -> Vertex:
    """`arm` away from the bones, `down` of the way from hip (0) over knee (1) to ankle (2)."""
    shares = np.array([turns_with.get(segment, 0.0) for segment in range(SEGMENTS)])
    stretch = np.zeros((len(LENGTHS), SEGMENTS), complex)
    stretch[Build.THIGH, THIGH], stretch[Build.SHANK, SHANK] = -1j * min(down, 1), -1j * max(down - 1, 0)
    return Vertex(
        name, LENGTHS @ stretch + shares * arm, stretch, shares, np.maximum(1 - abs(down - np.arange(4)), 0)
    )


def _on_foot(name: str, arm: complex) -> Vertex:
    # The skin just under the ankle turns partly with the shank.
    with_shank = 0.4 if arm.imag > -0.01 else 0.0
    vertex = _on_leg(name, 2, arm, {SHANK: with_shank, FOOT: 1 - with_shank})
    if arm.real > BALL_POINT.real:
        vertex.rest[[FOOT, TOES]] = TOES_HINGE, arm - TOES_HINGE
        vertex.turns_with[[FOOT, TOES]] = 0, 1
    vertex.stretch[Build.FOOT, FOOT:] = vertex.rest[FOOT:].real / LENGTHS[Build.FOOT]
    vertex.stretch[Build.ANKLE_HEIGHT, FOOT] = 1j * arm.imag / LENGTHS[Build.ANKLE_HEIGHT]
    return replace(vertex, depth=np.array([0, 0, BALL_POINT.real - arm.real, arm.real]) / BALL_POINT.real)


def _on_trunk(name: str, arm: complex) -> Vertex:
    only, stretch = np.eye(SEGMENTS)[0], np.zeros((len(LENGTHS), SEGMENTS), complex)
    stretch[Build.TRUNK, 0] = 1j * arm.imag / LENGTHS[Build.TRUNK]
    return Vertex(name, only * arm, stretch, only, np.eye(len(SIDE_POINTS))[0])


def _leg_side(side: str) -> list[Vertex]:
    """The front or the back of a leg, from the top down."""
    sign, which = (1, 0) if side == "front" else (-1, 1)
    return [
        *(
            _on_leg(f"thigh_{side}_{down * 100:02.0f}", down, sign * radii[which], {THIGH: 1})
            for down, *radii in THIGH_STATIONS
        ),
        _on_leg(f"knee_{side}", 1, sign * KNEE_STATION[which], {THIGH: 0.5, SHANK: 0.5}),
        *(
            _on_leg(f"shank_{side}_{down * 100:02.0f}", 1 + down, sign * radii[which], {SHANK: 1})
            for down, *radii in SHANK_STATIONS
        ),
    ]


@dataclass(frozen=True)
class Outline:
    """Tables with a row per vertex: leg 0, leg 1 and the trunk, each clockwise, then the landmarks.

    names: of the entries of the shape. Both legs share theirs.
    angle: [vertex, segment] the entry of the pose that turns each arm.
    leg_sign: 1 on leg 0, -1 on leg 1, 0 on the trunk.
    depth: [leg, side point, vertex] toward the camera, per unit that the point lies out, if leg 0 is near.
    outward: [vertex, segment] the arms' change per unit of the vertex's entry in the shape, `offset`.
    neighbours: the vertices before and after, which give the normal.
    pieces: [piece, slot] rings of vertices, padded by repeating the last. owners: a bit per piece.
    measured: False where the outline only closes a ring inside the body.
    """

    names: list[str]
    rest: Complexes
    stretch: Complexes
    outward: Complexes
    angle: Ints
    depth: Floats
    leg_sign: Floats
    offset: Ints
    neighbours: Ints
    rings: tuple[slice, ...]
    pieces: Ints
    owners: Ints
    measured: Bools

    @property
    def edge(self) -> slice:
        """The vertices of all three rings."""
        return slice(self.rings[-1].stop)

    @property
    def landmarks(self) -> Ints:
        """[leg, point]"""
        return self.edge.stop + np.arange(2 * len(POINTS)).reshape(2, -1)

    @property
    def neck(self) -> int:
        return len(self.rest) - 1

    def pieces_of(self, leg: int) -> int:
        """The bits of a leg's pieces."""
        return int(np.bitwise_or.reduce(self.owners[self.rings[leg]]))

    def named(self, *starts: str) -> Bools:
        """[vertex] whether its name starts with one of these."""
        return np.array([self.names[entry].startswith(starts) for entry in self.offset]) & (self.offset > 0)


def _pieces(leg_size: int, trunk: Ints) -> list[Ints]:
    """For hiding one another, the outlines fall into pieces that a row of the picture crosses only once."""
    knee, ankle = len(THIGH_STATIONS), len(THIGH_STATIONS) + 1 + len(SHANK_STATIONS)
    thigh = np.r_[: knee + 1, leg_size - 1 - knee : leg_size]
    shank = np.r_[knee : ankle + 1, leg_size - 1 - ankle : leg_size - knee]
    foot = np.r_[ankle : leg_size - ankle]
    return [*(piece + first for first in (0, leg_size) for piece in (thigh, shank, foot)), trunk]


def _assemble() -> Outline:
    foot = [_on_foot(f"foot_{number:02}", arm) for number, arm in enumerate(FOOT_OUTLINE)]
    leg = [*_leg_side("front"), *foot, *_leg_side("back")[::-1]]
    stations = list(enumerate(TRUNK_STATIONS))
    back = [_on_trunk(f"trunk_back_{n}", -behind + 1j * height) for n, (height, _, behind) in stations]
    front = [_on_trunk(f"trunk_front_{n}", ahead + 1j * height) for n, (height, ahead, _) in stations]
    trunk = [*back, _on_trunk("trunk_crown", CROWN_POINT), *front[::-1]]
    joints = [
        *(_on_leg("", down, 0, {}) for down in range(3)),
        _on_foot("", HEEL_POINT),
        _on_foot("", BALL_POINT),
    ]
    vertices = [*leg, *leg, *trunk, *joints, *joints, _on_trunk("", NECK_POINT)]
    names = [*(entry.name.lower() for entry in Build), *(vertex.name for vertex in (*leg, *trunk))]
    rest, stretch, turns_with, depth = (
        np.array([getattr(vertex, name) for vertex in vertices])
        for name in ("rest", "stretch", "turns_with", "depth")
    )
    leg_sign = np.repeat(
        [1.0, -1, 0, 1, -1, 0], [len(leg), len(leg), len(trunk), len(joints), len(joints), 1]
    )
    angle = np.select([leg_sign[:, None] > 0, leg_sign[:, None] < 0], list(LEGS), Pose.LEAN)

    edge, index = 2 * len(leg) + len(trunk), np.arange(len(vertices))
    rings = (slice(0, len(leg)), slice(len(leg), 2 * len(leg)), slice(2 * len(leg), edge))
    neighbours = np.column_stack([index, index])
    for ring in rings:
        neighbours[ring] = np.column_stack([np.roll(index[ring], 1), np.roll(index[ring], -1)])
    normal = 1j * np.diff(rest.sum(axis=1)[neighbours], axis=1)
    normal[:edge] /= abs(normal[:edge])

    pieces = _pieces(len(leg), index[rings[2]])
    owners = np.zeros(len(vertices), int)
    for number, piece in enumerate(pieces):
        owners[piece] |= 1 << number
    closing = ("thigh_front_00", "thigh_back_00", "trunk_front_0", "")
    return Outline(
        names=names,
        rest=rest,
        stretch=stretch,
        outward=normal * turns_with,
        angle=angle,
        depth=np.array([(leg_sign + sign) / 2 * depth.T for sign in (1, -1)]),
        leg_sign=leg_sign,
        offset=np.array([names.index(vertex.name) if vertex.name else 0 for vertex in vertices]),
        neighbours=neighbours,
        rings=rings,
        pieces=np.array([np.pad(piece, (0, len(trunk) - len(piece)), mode="edge") for piece in pieces]),
        owners=owners,
        measured=np.array([vertex.name not in closing for vertex in vertices]),
    )


OUTLINE = _assemble()
