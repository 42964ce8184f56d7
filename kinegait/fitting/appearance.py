"""The profile of the trunk and head, as the silhouettes show it about the fitted trunk's axis.

The fitted outline has few vertices up there and leaves the arms out. Averaged over a walk, the
silhouettes also show the hair and the posture, and their change with each step shows the arms' swing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinegait.compiled import kernel
from kinegait.conventions import ANKLE, HIP, KNEE, Bools, Complexes, Floats, Image, Ints
from kinegait.fitting.colours import colours_at
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE, Pose
from kinegait.model.pose import joint_angles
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
# The hands and forearms stand out from the trunk in these rows.
ARM_ROWS, ROWS_PER_ARM_BAND = slice(2, 30), 4
# A row of which less than this share was ever in the picture is left empty.
LEAST_KNOWN = 0.5


def describe_appearance(evidence: Image, fit: Fit, measured: Bools) -> dict[str, float]:
    """The mean thickness in body heights of each band, from the bottom up, behind the axis and before it.

    Then, for the bands that the arms swing through, how that thickness changes with each step.
    """
    frames = np.flatnonzero(measured.all(axis=1) if measured.all(axis=1).any() else measured.any(axis=1))
    frames = frames[:: len(frames) // MOST_FRAMES + 1]
    ends = np.add.outer(1j * (LOWEST + CELL * (np.arange(ROWS) + 0.5)), [REARMOST, REARMOST + COLUMNS * CELL])
    pelvis = fit.pose[:, Pose.PELVIS_X] + 1j * fit.pose[:, Pose.PELVIS_Y]
    ends = fit.view.to_crops(pelvis[:, None] + ends.ravel() * fit.posed.turns[:, Pose.LEAN, None])[frames]
    cover, known = _read_cover(evidence, frames, np.ascontiguousarray(ends))
    usual = cover.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    usual[known.any(axis=0).mean(axis=1) < LEAST_KNOWN] = np.nan
    swing = _each_step(np.where(known[:, ARM_ROWS], cover[:, ARM_ROWS], usual[ARM_ROWS]), fit, frames)
    lengths = {
        f"{'torso' if band < TORSO_BANDS else 'head'}_{side}_{band:02}": thickness
        for side, band, thickness in _bands(usual, ROWS_PER_BAND)
    }
    for side, band, amplitude in _bands(swing, ROWS_PER_ARM_BAND):
        lengths[f"arm_{side}_{band}_real"] = amplitude.real
        lengths[f"arm_{side}_{band}_imaginary"] = amplitude.imag
    return {name: round(float(length), 5) for name, length in lengths.items()}


@kernel
def _read_cover(evidence: Image, frames: Ints, ends: Complexes) -> tuple[Floats, Bools]:
    """[frame, row, column] from 0 to 1, between the two `ends` of each row, and whether that is known.

    What the picture cannot tell drops out, so a pole neither adds to the walker nor takes away.
    """
    cover = np.zeros((len(frames), ROWS, COLUMNS), np.float32)
    known = np.zeros(cover.shape, np.bool_)
    for slot, row in np.ndindex(len(frames), ROWS):
        back, front = ends[slot, 2 * row], ends[slot, 2 * row + 1]
        for column in range(COLUMNS):
            pixel = back + (front - back) * ((column + 0.5) / COLUMNS) + (0.5 + 0.5j)
            if 0 <= pixel.imag < evidence.shape[1] and 0 <= pixel.real < evidence.shape[2]:
                seen = evidence[frames[slot], int(pixel.imag), int(pixel.real)]
                known[slot, row, column] = seen != 0
                cover[slot, row, column] = (seen != 0) * (min(max(seen * SHARPNESS / CERTAIN, -1), 1) + 1) / 2
    return cover, known


def _each_step(cover: Floats, fit: Fit, frames: Ints) -> Complexes:
    """[row, column] the wave that repeats every step: real where it peaks with the thighs furthest apart."""
    turns = 4 * np.pi * fit.phase[frames]
    solve = np.linalg.pinv(np.column_stack([np.ones(len(frames)), np.cos(turns), -np.sin(turns)]))
    to_wave = solve[1] + 1j * solve[2]
    thighs = to_wave @ np.diff(joint_angles(fit.pose[frames])[..., HIP])[:, 0] ** 2
    return np.tensordot(to_wave * np.exp(-1j * np.angle(thighs)), cover, 1)


def _bands(cells: NDArray[Any], rows: int) -> Iterator[tuple[str, int, Any]]:
    """The side, the number and the thickness of each band of so many `rows`."""
    bands = cells.reshape(-1, rows, COLUMNS).mean(axis=1) * CELL
    for side, part in (("back", bands[:, :BACK_COLUMNS]), ("front", bands[:, BACK_COLUMNS:])):
        yield from ((side, band, thickness) for band, thickness in enumerate(part.sum(axis=1)))


def describe_clothes(
    colours: Image, fit: Fit, measured: Bools, near: int
) -> dict[str, tuple[float, float, float]]:
    """The usual colour at the middle of the trunk, and of the `near` leg's thigh and shank."""
    hip, knee, ankle = (fit.pixels[:, OUTLINE.landmarks[near, joint], None] for joint in (HIP, KNEE, ANKLE))
    neck = fit.pixels[:, OUTLINE.neck, None]
    # Several points of each, since an arm hides some.
    along, across = np.array([0.3, 0.5, 0.7]), np.array([-0.1j, 0, 0.1j])
    shares = np.add.outer(along, across).ravel()
    points = np.stack(
        [top + shares * (end - top) for top, end in ((neck, hip), (hip, knee), (knee, ankle))], axis=2
    )
    seen = colours_at(colours, fit.rows, points)[measured.any(axis=1)].reshape(-1, 3, 3)
    return {
        part: tuple(np.nanmedian(shades, axis=0).tolist())
        for part, shades in zip(("trunk", "thigh", "shank"), np.swapaxes(seen, 0, 1), strict=True)
        if np.isfinite(shades).any()
    }
