"""The profile of the trunk and head, as the silhouettes show it about the fitted trunk's axis.

The fitted outline has few vertices up there and leaves the arms out. Averaged over a walk, the
silhouettes also show the hair, the posture and how far the arms swing.
"""

import numpy as np

from kinegait.conventions import ANKLE, HIP, KNEE, Bools, Image
from kinegait.fitting.colours import colours_at
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE, Pose
from kinegait.silhouettes import CERTAIN

# In body heights from the hips: the picture reaches from the swinging hands to the crown.
CELL = 0.01
LOWEST, ROWS = -0.1, 60
REARMOST, COLUMNS = -0.22, 48
ROWS_PER_BAND, TORSO_BANDS = 2, 21
# Front and back are parted at the middle of the trunk, which lies ahead of the hip joints.
BACK_COLUMNS = 23
# Evidence this many times weaker than certain still counts in full, as that of a video often is.
SHARPNESS = 3
MOST_FRAMES = 48


def describe_appearance(evidence: Image, fit: Fit, measured: Bools) -> dict[str, float]:
    """The mean thickness in body heights of each band, from the bottom up, behind the axis and before it.

    The two sides stay apart so that a matcher can pass over a rucksack and keep the rest.
    """
    frames = np.flatnonzero(measured.all(axis=1) if measured.all(axis=1).any() else measured.any(axis=1))
    frames = frames[:: len(frames) // MOST_FRAMES + 1]
    ends = np.add.outer(1j * (LOWEST + CELL * (np.arange(ROWS) + 0.5)), [REARMOST, REARMOST + COLUMNS * CELL])
    pelvis = fit.pose[:, Pose.PELVIS_X] + 1j * fit.pose[:, Pose.PELVIS_Y]
    ends = fit.view.to_crops(pelvis[:, None] + ends.ravel() * fit.posed.turns[:, Pose.LEAN, None])[frames]
    back, front = ends[:, ::2, None], ends[:, 1::2, None]
    pixels = back + (front - back) * (np.arange(COLUMNS) + 0.5) / COLUMNS
    rows, columns = (np.rint(axis).astype(int) for axis in (pixels.imag, pixels.real))
    inside = (rows >= 0) & (rows < evidence.shape[1]) & (columns >= 0) & (columns < evidence.shape[2])
    views = evidence[frames[:, None, None], rows * inside, columns * inside] * inside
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


def describe_clothes(colours: Image, fit: Fit, measured: Bools, near: int) -> dict[str, tuple[float, ...]]:
    """The usual colour at the middle of the trunk, and of the `near` leg's thigh and shank."""
    hip, knee, ankle = (fit.pixels[:, OUTLINE.landmarks[near, joint], None] for joint in (HIP, KNEE, ANKLE))
    neck = fit.pixels[:, OUTLINE.neck, None]
    # Several points of each, since an arm hides some.
    along, across = np.array([0.3, 0.5, 0.7]), np.array([-0.1j, 0, 0.1j])
    shares = np.add.outer(along, across).ravel()
    points = np.stack([top + shares * (end - top) for top, end in ((neck, hip), (hip, knee), (knee, ankle))], axis=2)
    seen = colours_at(colours, points)[measured.any(axis=1)].reshape(-1, 3, 3)
    return {
        part: tuple(np.nanmedian(shades, axis=0).tolist())
        for part, shades in zip(("trunk", "thigh", "shank"), np.swapaxes(seen, 0, 1), strict=True)
        if np.isfinite(shades).any()
    }
