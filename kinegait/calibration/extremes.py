"""Where each silhouette has its sole, its hips and its crown."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Bools, Complexes, Floats, Ints
from kinegait.errors import NoWalkError
from kinegait.silhouettes import CERTAIN, Silhouettes

# Fainter evidence is often a shadow.
CLEAR_EVIDENCE = 0.6
# Shares of the way down a silhouette. The trunk is taken where neither head nor legs pull it aside, or,
# of a body that is cut off, as high as can be.
TRUNK, CUT_TRUNK = np.linspace(0.2, 0.52, 16), np.linspace(0.02, 0.2, 16)
# In body heights. A walker's head rises and falls by several times the first, and in a crop that follows
# them it sways by less than the second.
LEAST_BOB, MOST_SWAY = 0.004, 0.3
# A silhouette that ends at the picture's edge in this share of the frames may be cut there.
OFTEN = 0.5
LEAST_FRAMES = 8
LEAST_HEIGHT_PX = 30


@dataclass(frozen=True)
class Extremes:
    """points: [frame, sole | hips | crown] in the scene, which hold where the trunk is `seen` whole."""

    points: Complexes
    seen: Bools
    head_in_view: bool
    soles_in_view: bool
    recentred: bool


def find_extremes(silhouettes: Silhouettes) -> Extremes:
    evidence = silhouettes.evidence
    frames, columns = np.arange(len(evidence)), np.arange(evidence.shape[2])
    occupied = evidence.max(axis=2) > CLEAR_EVIDENCE * CERTAIN
    top, bottom = occupied.argmax(axis=1), occupied.shape[1] - 1 - occupied[:, ::-1].argmax(axis=1)
    heights = np.maximum(bottom - top, 1)
    origins = silhouettes.origins @ np.array([1, 1j])

    def across(shares: Floats) -> tuple[Complexes, Floats]:
        """The middle of the rows at these shares of the way down, and their width for the figure's size."""
        rows: Ints = np.round(top[:, None] + shares * heights[:, None]).astype(int)
        filled = (evidence[frames[:, None], rows.clip(max=evidence.shape[1] - 1)] > 0).sum(axis=1)
        count = filled.sum(axis=1)
        middle = filled @ columns / np.maximum(count, 1) + 1j * rows.mean(axis=1)
        return middle + origins, count / len(shares) / heights

    crown = across(np.array([0.005, 0.015]))[0].real + 1j * (top - 0.5 + origins.imag)
    sole = across(np.array([0.99, 1.0]))[0].real + 1j * (bottom + 0.5 + origins.imag)
    present = occupied.any(axis=1)
    _check_size(present.sum(), height_px := float(np.median(heights[present])) if present.any() else 0.0)
    cut_above, cut_below = (_at_edge(end, silhouettes)[present].mean() > OFTEN for end in (crown, sole))
    spans = [
        np.subtract(*np.percentile(axis[present], [90, 10])) / height_px for axis in (crown.real, crown.imag)
    ]
    # Size-normalised crops hold the figure still, and either pin its crown or touch it at both ends.
    recentred = spans[0] < MOST_SWAY and (cut_below if cut_above else spans[1] < LEAST_BOB)
    head_in_view, soles_in_view = recentred or not cut_above, recentred or not cut_below

    hips, bulk = across(TRUNK if head_in_view else CUT_TRUNK)
    seen = present & (bulk > 0.6 * np.median(bulk[present]))
    _check_size(seen.sum(), height_px)
    points = np.column_stack([sole, hips, crown])
    return Extremes(points, seen, bool(head_in_view), bool(soles_in_view), bool(recentred))


def _check_size(frames: int, height_px: float) -> None:
    if frames < LEAST_FRAMES:
        raise NoWalkError(
            f"The walker is in view in only {frames} frames. Film at least two steps from the side.",
            cause="too_short",
        )
    if height_px < LEAST_HEIGHT_PX:
        raise NoWalkError(
            f"The figure is only {height_px:.0f} pixels tall, and at least {LEAST_HEIGHT_PX} are needed. "
            "Film from closer.",
            cause="too_small",
        )


def _at_edge(points: Complexes, silhouettes: Silhouettes) -> Bools:
    """Whether each frame's point of the scene is within two of its pixels of the picture's edge."""
    around = points[:, None] + [-2j, 2j]
    x, y, scale = np.swapaxes(
        silhouettes.to_picture @ np.stack([around.real, around.imag, 1 + 0 * around.real], 1), 0, 1
    )
    width, height = silhouettes.picture_size
    return ((x / scale < 0) | (x / scale > width - 1) | (y / scale < 0) | (y / scale > height - 1)).any(
        axis=1
    )
