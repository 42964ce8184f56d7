"""The body's surface around the moving legs, in body heights: x forward, y up, z to the walker's right."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, TOE, Floats
from kinegait.simulate import anatomy
from kinegait.simulate.anatomy import Build, downward, forward

AROUND = np.linspace(0, 2 * np.pi, 16, endpoint=False)
RIGHT = np.array([0.0, 0.0, 1.0])
SHOE_SQUARENESS = 0.5  # the power that flattens an ellipse into a sole


@dataclass(frozen=True)
class Part:
    """A tube of [time, section, vertex, xyz] rings. `side` is -1 for left, 1 for right, 0 for neither."""

    material: str
    side: int
    rings: Floats


def in_space(legs: Floats) -> Floats:
    """[time, side, point, xyz] from the legs' side view."""
    hip, foot = anatomy.HIP_HALF_WIDTH, anatomy.FOOT_HALF_WIDTH
    across = np.outer((-1, 1), (hip, (hip + foot) / 2, foot, foot, foot))
    return np.concatenate([legs, np.broadcast_to(across[..., None], (*legs.shape[:-1], 1))], axis=-1)


def flesh(points: Floats, lean: Floats, build: Build, running: bool) -> list[Part]:
    """The trunk and head, then each side's parts from the body outward."""
    base = points[:, :, HIP].mean(axis=1)
    neck = base - build.trunk * _flat(downward(-lean))
    crown = neck - anatomy.HEAD_LENGTH * _flat(downward(-lean / 2))
    trunk = _rings(anatomy.TRUNK, base, neck, build.girth, front=-1)
    head = _rings(anatomy.HEAD, neck, crown, front=-1)
    parts = [Part("skin", 0, head), Part("hair", 0, head[:, -4:])]
    parts += [Part("trousers", 0, trunk[:, :4]), Part("shirt", 0, trunk[:, 3:])]
    knees_apart = (points[:, 1, KNEE, 0] - points[:, 0, KNEE, 0]) / build.thigh
    for side, leg in zip((-1, 1), points.swapaxes(0, 1), strict=True):
        shoulder = base + 0.95 * (neck - base) + side * anatomy.SHOULDER_HALF_WIDTH * RIGHT
        parts += _leg(leg, side, build) + _arm(shoulder, -0.4 * side * knees_apart, side, build, running)
    return parts


def _leg(leg: Floats, side: int, build: Build) -> list[Part]:
    hip, knee, ankle, heel, ball = (leg[:, point] for point in (HIP, KNEE, ANKLE, HEEL, TOE))
    # The toes continue the sole, unless the floor bends them up.
    sole = np.arctan2(*(ball - heel).T[1::-1])
    floor = -np.arcsin(np.clip(ball[:, 1] / anatomy.TOE_LENGTH, 0, 1))
    tip = ball + anatomy.TOE_LENGTH * _flat(forward(np.maximum(sole, floor)))
    shoe = [
        _rings(anatomy.SHOE, heel, ball, squareness=SHOE_SQUARENESS),
        _rings(anatomy.TOE_CAP, ball, tip, squareness=SHOE_SQUARENESS),
    ]
    limb = [_rings(anatomy.THIGH, hip, knee, build.girth), _rings(anatomy.SHANK, knee, ankle, build.girth)]
    return [Part("shoes", side, np.hstack(shoe)), Part("trousers", side, np.hstack(limb))]


def _arm(shoulder: Floats, swing: Floats, side: int, build: Build, running: bool) -> list[Part]:
    elbow = shoulder + anatomy.UPPER_ARM_LENGTH * _flat(downward(swing - 0.12))
    bend = 1.5 if running else 0.35 + 0.4 * swing
    wrist = elbow + anatomy.FOREARM_LENGTH * _flat(downward(swing - 0.12 + bend))
    sleeve = [
        _rings(anatomy.UPPER_ARM, shoulder, elbow, build.girth),
        _rings(anatomy.FOREARM, elbow, wrist, build.girth),
    ]
    return [Part("skin", side, _rings(anatomy.HAND, elbow, wrist)), Part("shirt", side, np.hstack(sleeve))]


def _flat(xy: Floats) -> Floats:
    return np.pad(xy, ((0, 0), (0, 1)))


def _rings(
    sections: Floats, start: Floats, end: Floats, girth: float = 1, front: int = 1, squareness: float = 1
) -> Floats:
    """Cross-sections along a bone. Its front is a quarter turn anticlockwise from it, times `front`."""
    bone = end - start
    ahead = front * np.cross(RIGHT, bone)
    ahead /= np.linalg.norm(ahead, axis=-1, keepdims=True)
    cos, sin = (np.sign(wave) * abs(wave) ** squareness for wave in (np.cos(AROUND), np.sin(AROUND)))
    along, before, behind, beside = sections.T[..., None, None]
    depth = girth * ((before - behind) + (before + behind) * cos[:, None]) / 2
    axis = start[:, None, None] + along * bone[:, None, None]
    return axis + depth * ahead[:, None, None] + girth * beside * sin[:, None] * RIGHT
