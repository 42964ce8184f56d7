"""A planted foot stays put for half a cycle, so its corners pile up over time."""

import cv2
import numpy as np

from kinegait.conventions import Floats
from kinegait.floor.side_view import CELL, SOLE_STRIP, SideView

# In body heights: the strip that holds a planted foot, and how far a corner counts as near.
FOOT_STRIP = (-0.05, 0.075)
PROXIMITY_REACH = 0.075
FOOT_LENGTH = 0.16


def proximity_image(view: SideView) -> Floats:
    """Harris corners of the feet, summed over the walk and weighted by 1 / distance, [row, column]."""
    feet = view.band(*FOOT_STRIP)
    # One call for all frames, stacked: the rows that the seams spoil are then dropped.
    response = cv2.cornerHarris(feet.reshape(-1, feet.shape[2]), 3, 3, 0.04).reshape(feet.shape)
    corners = np.sqrt(np.maximum(response[:, 2:-2], 0))
    offsets = np.arange(-round(PROXIMITY_REACH / CELL), round(PROXIMITY_REACH / CELL) + 1)
    nearness = 1 / (1 + np.hypot(*np.meshgrid(offsets, offsets)))
    return np.asarray(cv2.filter2D(view.pile(corners), -1, nearness, borderType=cv2.BORDER_CONSTANT), float)


def heel_profile(view: SideView) -> Floats:
    """How much each column of the floor looks like the heel of a footprint.

    Corners pile up at heels and toes alike. A heel is where they do so again a foot's length on,
    with a sole dwelling between the two and none just beyond.
    """
    corners = np.maximum(proximity_image(view).sum(axis=0), 0)
    dwell = np.sqrt(view.pile(view.band(*SOLE_STRIP)).max(axis=0))
    # The edge of a post is not the end of a foot, so the dwell is carried across what cannot be seen.
    visible = cv2.erode(view.visibility(*SOLE_STRIP)[None], np.ones((1, 5)))[0] > 0.5
    if visible.any():
        dwell = np.interp(np.arange(len(dwell)), np.flatnonzero(visible), dwell[visible])
    length = round(FOOT_LENGTH / CELL)
    along = np.arange(-2 * length, 2 * length + 1)
    # The ends count for most, and either will do: the walk may begin with only the toe down.
    edge = along * np.exp(-((along / (0.25 * length)) ** 2))
    sole = np.exp(-((2 * along / length - 1) ** 2)) - 0.5 * np.exp(-((along / length - 0.5) ** 2))
    footprint = (edge - np.roll(edge, length)) / abs(edge).sum() + 0.5 * sole / abs(sole).sum()
    bounded = cv2.filter2D(dwell[None], -1, footprint[None], borderType=cv2.BORDER_CONSTANT)[0]
    return bounded * (corners * np.pad(corners, (0, length))[length:]) ** 0.125
