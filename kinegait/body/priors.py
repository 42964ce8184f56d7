"""What is expected of the pose and the shape before looking."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from kinegait.body.outline import DROP, HIP_DEPTH, OFFSETS, OUTLINE
from kinegait.body.pose import FOOT, FOREFOOT, LEGS, POSE_SIZE
from kinegait.body.spline import ORDER
from kinegait.conventions import Floats

# How far the pose departs from the template, and that departure's first and second differences from
# knot to knot. The order is the pose's, in body heights and radians; the forefoot's is against the foot.
POSE_SD = np.array(
    [
        [3.0, 3.0, 0.015, 0.01, 0.5, 0.3, 0.3, 0.4, 0.3],
        [0.01, 0.006, 0.003, 0.002, 0.01, 0.04, 0.06, 0.09, 0.15],
        [0.002, 0.002, 0.001, 0.001, 0.005, 0.02, 0.03, 0.07, 0.2],
    ]
)
LENGTH_SD = np.array([0.008, 0.008, 0.008, 0.02])
# How far hip, knee, ankle and toe lie to the side of the path, and how much that varies.
DEPTHS, DEPTH_SD = np.array([0.064, 0.051, 0.038, 0.041]), np.array([0.006, 0.008, 0.006, 0.008])
STEP_WIDTH_SD, DROP_SD, KEYSTONE_SD = 0.008, 0.003, 0.04
# The lens is unknown by about this share, which squeezes an oblique walk by sin(yaw) squared of it.
FOCAL_LENGTH_SD = 0.25
# The outline varies as a whole (a generous segmenter), in girth (clothes), locally, and vertex by vertex.
SWELL_SD, GIRTH_SD, LOCAL_SD, VERTEX_SD = 0.004, 0.006, 0.002, 0.0015
GIRTH_SPAN, LOCAL_SPAN = 0.12, 0.06
TRUNK_LOOSENESS = 2.0


@dataclass(frozen=True)
class Anatomy:
    """The mean shape vector of the people it was learnt from, and its covariance among them."""

    mean: Floats
    covariance: Floats


@cache
def shipped_anatomy() -> Anatomy:
    stored = json.loads((files("kinegait.templates") / "body.json").read_bytes())
    departures = np.array(stored["departures"])
    return Anatomy(np.array(stored["mean"]), departures.T @ departures / len(departures))


def shape_prior(anatomy: Anatomy, yaw: float, near_sign: int) -> tuple[Floats, Floats]:
    """Mean and precision. `near_sign` is 1 if leg 0 is the near one, -1 if leg 1 is, 0 while unknown."""
    mean, covariance = anatomy.mean.copy(), anatomy.covariance.copy()
    depths = slice(HIP_DEPTH, DROP)
    mean[depths] = near_sign * DEPTHS
    variances = (
        np.r_[LENGTH_SD, DEPTH_SD, DROP_SD, KEYSTONE_SD, FOCAL_LENGTH_SD * np.sin(yaw) ** 2 + 1e-3] ** 2
    )
    covariance[:OFFSETS, :OFFSETS] += np.diag(variances)
    covariance[depths, depths] += STEP_WIDTH_SD**2 * np.outer(*[[0, 0.7, 1, 1]] * 2)
    if near_sign == 0:
        covariance[depths, depths] += np.outer(DEPTHS, DEPTHS)
    covariance[OFFSETS:, OFFSETS:] += _outline_covariance()
    return mean, np.linalg.inv(covariance)


def _outline_covariance() -> Floats:
    leg, _, trunk = OUTLINE.rings
    vertices = np.r_[leg, trunk]
    places = OUTLINE.rest[vertices].sum(axis=1)
    on_trunk = OUTLINE.leg_sign[vertices] == 0
    clothed = OUTLINE.rest[vertices, 2] == 0
    apart = np.subtract.outer(places, places)
    girth = GIRTH_SD**2 * np.exp(-((apart.imag / GIRTH_SPAN) ** 2)) * np.outer(clothed, clothed)
    local = LOCAL_SD**2 * np.exp(-((abs(apart) / LOCAL_SPAN) ** 2)) + VERTEX_SD**2 * np.eye(len(places))
    looseness = np.where(on_trunk, TRUNK_LOOSENESS, 1)
    return SWELL_SD**2 + (girth + local) * np.equal.outer(on_trunk, on_trunk) * np.outer(looseness, looseness)


@dataclass(frozen=True)
class PosePrior:
    """`precisions` [order of difference, pose, pose] hold the departure small and smooth."""

    precisions: Floats
    band: Floats

    @classmethod
    def over(cls, knots: int) -> "PosePrior":
        relative = np.eye(POSE_SIZE)
        for leg in LEGS:
            relative[leg.start + FOREFOOT, leg.start + FOOT] = -1
        deviations = np.column_stack([POSE_SD, POSE_SD[:, LEGS[0]]])
        precisions = relative.T @ (relative / deviations[:, :, None] ** 2)
        # [knot, pose, knots later, pose], then each row from its diagonal on.
        blocks = np.zeros((knots, POSE_SIZE, ORDER + 1, POSE_SIZE))
        for order, precision in enumerate(precisions):
            stencil = np.diff(np.eye(order + 1), order)[:, 0]
            for first, later in zip(*np.triu_indices(order + 1), strict=True):
                blocks[first : knots - order + first, :, later - first] += (
                    stencil[first] * stencil[later] * precision
                )
        rows = blocks.reshape(knots, POSE_SIZE, -1)
        band = np.stack([rows[:, row, row : row + ORDER * POSE_SIZE] for row in range(POSE_SIZE)], axis=1)
        return cls(precisions, band.reshape(knots * POSE_SIZE, -1))

    def pull(self, departure: Floats) -> Floats:
        """The prior's side of the equations at a departure [knot, pose]."""
        pull = np.zeros_like(departure)
        for order, precision in enumerate(self.precisions):
            strain = np.diff(departure, order, axis=0) @ precision
            pull -= (-1) ** order * np.diff(np.pad(strain, ((order, order), (0, 0))), order, axis=0)
        return pull.ravel()
