"""Which way is up, in a picture that is rolled, on its side or upside down with no tag to say so.

A person is long across their direction of travel, and their legs are the end that opens and closes.
"""

import cv2
import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.silhouettes.detection import Detections
from kinegait.silhouettes.tracking import MIN_SIGHTINGS
from kinegait.silhouettes.warping import transform

FRAMES = 14
# In degrees. A smaller roll is left to the fit, which can tell it from a ramp.
LEAST_ROLL = 12.0
# The body's axis is this near to square with the path, or the shape is a shadow, a dog or a car.
MAX_LEAN = 20.0
# Below this, from 0 for a disc to 1 for a line, a shape is round.
ROUND = 0.4
# In lengths of the shape: the travel that gives a direction, and how much the width of stepping legs varies.
MIN_TRAVEL, MIN_SWING = 0.4, 0.04
# The legs' end is this many times as wide as the head's, and varies this many times as much.
WIDER, LIVELIER = 1.2, 2.0


def turn_to_upright(detections: Detections, sees_everyone: bool) -> float:
    """By how many degrees to turn the picture clockwise. Unless `sees_everyone`, the walker must travel."""
    areas = np.array([np.count_nonzero(each) for each in detections.foreground[:, ::2] > 127]) / 2
    full = np.flatnonzero(areas > max(0.6 * np.percentile(areas, 90), 5))
    if len(full) < MIN_SIGHTINGS:
        return 0.0
    frames = full[np.linspace(0, len(full) - 1, FRAMES).astype(int)]
    to_scene = np.linalg.inv(detections.to_maps[frames])
    shapes = [
        transform(warp, _largest_shape(detections.foreground[frame]))
        for frame, warp in zip(frames, to_scene, strict=True)
    ]
    middles = np.array([shape.mean() for shape in map(_as_complex, shapes)])
    offsets = [_as_complex(shape) - middle for shape, middle in zip(shapes, middles, strict=True)]

    # Squaring a complex number doubles its angle, so that the two ends of an axis add up.
    axis = np.sqrt(-_median([np.mean(each**2) / (np.mean(abs(each) ** 2) + 1e-9) for each in offsets]))
    lean = -np.angle(axis, deg=True)
    length = np.median([np.ptp((each * np.conj(axis)).imag) for each in offsets]) / (abs(axis) + 1e-9)
    moves = np.diff(middles)
    if FRAMES * np.median(abs(moves)) > MIN_TRAVEL * length:
        slope = -np.angle(_median(moves**2), deg=True) / 2
        if abs(axis) ** 2 < ROUND and abs(slope) > 90 - LEAST_ROLL:
            lean = slope  # a walker and their shadow, side by side, have no axis
        apart = (slope - lean + 90) % 180 - 90
        turn = lean + apart if abs(apart) < MAX_LEAN else 0.0
        # On a ramp only the path slopes, and in a stoop only the body leans.
        turn = turn if min(abs(turn), abs(lean)) > LEAST_ROLL else 0.0
    elif sees_everyone:
        turn = 90.0 if abs(lean) > 90 - LEAST_ROLL else 0.0
    else:
        return 0.0
    quarters = 90.0 * round(turn / 90)
    turn = quarters if abs(turn - quarters) < LEAST_ROLL else turn

    top, bottom = np.array([_end_widths(each * np.exp(1j * np.radians(turn))) for each in offsets]).T
    top_swing, bottom_swing = (np.ptp(np.percentile(end, [15, 85])) for end in (top, bottom))
    is_lively = top_swing > max(LIVELIER * bottom_swing, MIN_SWING)
    if is_lively and np.median(top) > WIDER * np.median(bottom):
        turn += 180 if turn <= 0 else -180
    return float(turn)


def _largest_shape(foreground: Image) -> Floats:
    """[point, xy] of the largest thing, with the pieces that lie close to it."""
    solid = (foreground > 127).view(np.uint8)
    _, labels = cv2.connectedComponents(cv2.dilate(solid, np.ones((5, 5), np.uint8)), ltype=cv2.CV_16U)
    points: Image = cv2.findNonZero(solid).reshape(-1, 2)
    owners = labels[points[:, 1], points[:, 0]]
    return points[owners == np.bincount(owners).argmax()].astype(float)


def _as_complex(points: Floats) -> np.ndarray:
    return points[:, 0] + 1j * points[:, 1]


def _median(values: np.ndarray | list) -> complex:
    return complex(np.median(np.real(values)), np.median(np.imag(values)))


def _end_widths(points: np.ndarray) -> tuple[float, float]:
    """Of the top and the bottom quarter of an upright shape, in its lengths."""
    top, length = points.imag.min(), np.ptp(points.imag) + 1e-9
    upper, lower = (
        points.real[points.imag <= top + length / 4],
        points.real[points.imag >= top + 0.75 * length - 1e-6],
    )
    return 2 * upper.std() / length, 2 * lower.std() / length
