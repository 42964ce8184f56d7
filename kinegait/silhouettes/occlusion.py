"""Things that stand between the camera and the walker."""

import cv2
import numpy as np

from kinegait.conventions import Image
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.figures import TRUNK_REACH

# In body heights. From the shins to the shoulders, a passing walker covers all of the scenery.
SWEPT_FROM, SWEPT_TO = 0.08, 0.8
# Anything lower is a gap between two frames' legs, not an obstacle.
MIN_OBSTACLE = 0.2


def hide_obstacles(visible: Image, masks: Image, crops: Crops) -> None:
    """Clear `visible` where the walker went by but never showed: behind a pole, or on their own colour.

    Both are [frame, row, column] of the crops' cells.
    """
    track = crops.track
    if track.in_place or crops.followed:
        return
    rows, columns = masks.shape[1:]
    cell = crops.shape[0] // rows
    corner = crops.origins.min(axis=0)
    origins = (crops.origins - corner) // cell
    shown = np.zeros(np.add(origins.max(axis=0)[::-1], (rows, columns)), np.uint8)
    for (x, y), mask in zip(origins.tolist(), masks, strict=True):
        shown[y : y + rows, x : x + columns] |= mask
    never: Image = cv2.threshold(shown, 127, 255, cv2.THRESH_BINARY_INV)[1]

    x, floor, height = track.x[[0, -1]], track.bottom[[0, -1]], (track.bottom - track.top)[[0, -1]]
    x += np.sign(x[::-1] - x) * min(TRUNK_REACH * track.height, np.ptp(x) / 2)
    swept = np.column_stack(
        [[*x, *x[::-1]], [*(floor - SWEPT_FROM * height), *(floor - SWEPT_TO * height)[::-1]]]
    )
    hidden: Image = np.zeros_like(never)
    cv2.fillConvexPoly(hidden, ((swept - corner) / cell).astype(np.int32), 255)
    hidden &= never
    upright = np.ones((int(MIN_OBSTACLE * track.height / cell) | 1, 1), np.uint8)
    hidden = cv2.morphologyEx(hidden, cv2.MORPH_OPEN, upright)
    if not hidden.any():
        return
    # An obstacle goes on past the head and the feet, and its edge is mixed with the walker.
    hidden = cv2.dilate(never & cv2.dilate(hidden, upright, iterations=2), np.ones((1, 5), np.uint8))
    for (x, y), view in zip(origins.tolist(), visible, strict=True):
        view &= cv2.bitwise_not(hidden[y : y + rows, x : x + columns])
