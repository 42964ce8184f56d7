"""The profile of the trunk and head, as the silhouettes show it about the fitted trunk's axis.

The fitted outline has few vertices up there and leaves the arms out. Averaged over a walk, the
silhouettes also show the hair, the posture and how far the arms swing.
"""

import cv2
import numpy as np

from kinegait.body.build import stature
from kinegait.body.pose import LEAN, PELVIS_X, PELVIS_Y
from kinegait.body.refine import Fit
from kinegait.conventions import Bools, Floats, Image
from kinegait.silhouettes import CERTAIN
from kinegait.silhouettes.warping import warp_evidence

# In body heights from the hips: the picture reaches from the swinging hands to the crown.
CELL = 0.01
LOWEST, ROWS = -0.1, 60
REARMOST, COLUMNS = -0.2, 48
ROWS_PER_BAND, TORSO_BANDS = 2, 21
# Front and back are parted at the middle of the trunk, which lies ahead of the hip joints.
BACK_COLUMNS = 23
# Evidence this many times weaker than certain still counts in full, as that of a video often is.
SHARPNESS = 3


def describe_appearance(evidence: Image, to_crops: Floats, fit: Fit, measured: Bools) -> dict[str, float]:
    """The mean thickness in body heights of each band, from the bottom up, behind the axis and before it.

    The two sides stay apart so that a matcher can pass over a rucksack and keep the rest.
    """
    frames = np.flatnonzero(measured.all(axis=1) if measured.all(axis=1).any() else measured.any(axis=1))
    warps = to_crops[frames] @ _trunk_grids(fit.pose[frames], stature(fit.shape))
    views = warp_evidence((evidence[frame] for frame in frames), warps, (COLUMNS, ROWS), cv2.BORDER_CONSTANT)
    # What the picture cannot tell drops out, so a pole neither adds to the walker nor takes away.
    known = np.count_nonzero(views, axis=0)
    covered = np.clip(views.astype(np.float32) * (SHARPNESS / CERTAIN), -1, 1).sum(axis=0)
    cover = (covered + known) / (2 * np.maximum(known, 1))
    bands = cover.reshape(-1, ROWS_PER_BAND, COLUMNS).mean(axis=1) * CELL
    sides = {"back": bands[:, :BACK_COLUMNS], "front": bands[:, BACK_COLUMNS:]}
    return {
        f"{'torso' if band < TORSO_BANDS else 'head'}_{side}_{band:02}": round(float(thickness), 5)
        for side, cells in sides.items()
        for band, thickness in enumerate(cells.sum(axis=1))
    }


def _trunk_grids(pose: Floats, height: float) -> Floats:
    """[frame, 3, 3] from a cell's column and row to the walking plane, upright along the trunk."""
    cos, sin = height * np.cos(pose[:, LEAN]), height * np.sin(pose[:, LEAN])
    zeros = np.zeros(len(pose))
    placed = np.array(
        [[cos, -sin, pose[:, PELVIS_X]], [sin, cos, pose[:, PELVIS_Y]], [zeros, zeros, zeros + 1]]
    )
    cells = np.array([[CELL, 0, REARMOST + CELL / 2], [0, CELL, LOWEST + CELL / 2], [0, 0, 1]])
    return placed.transpose(2, 0, 1) @ cells
