"""What is expected of the pose before looking: a small, smooth departure from the template."""

from dataclasses import dataclass

import numpy as np

from kinegait.body.pose import FOOT, FOREFOOT, LEGS, POSE_SIZE
from kinegait.body.spline import ORDER
from kinegait.conventions import Floats

# Standard deviations of the departure from the template, and of its first and second differences from
# knot to knot, in body heights and radians. They are wide, since a strong prior would erase a limp.
TRUNK_SD = (
    (5.0, 0.03, 0.003),  # pelvis x, which the template does not know
    (5.0, 0.018, 0.003),  # pelvis y
    (0.022, 0.009, 0.0024),  # twist x
    (0.015, 0.006, 0.005),  # twist y
    (0.75, 0.03, 0.012),  # lean
)
LEG_SD = (
    (0.35, 0.12, 0.2),  # thigh
    (0.25, 0.18, 0.24),  # shank
    (0.8, 0.6, 0.35),  # foot
    (0.1, 0.45, 0.75),  # forefoot, against the foot
)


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
        deviations = np.transpose([*TRUNK_SD, *LEG_SD, *LEG_SD])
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
