"""The floor under a track, known by the feet that stay planted on it."""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import sample, translation

PLACES = 12
# In body heights. A foot stays planted while the trunk moves on this far, and no limb is as wide.
PLANTED = 0.26
SEARCH = 0.4  # upward from the figure's lowest point
FOOT = 0.09  # the height of a foot together with its mirror image
SHADOW = 0.04  # how far the shadow of a foot reaches below it. A lower foot is that of someone nearer
SOLE = 0.02  # from the lowest row that is solidly foot down to the floor
# Shares of the strongest row. A pale shoe has clear edges, and a reflection is not solid.
CLEAR, SOLID = 0.35, 0.6
# The share of a row that stays put must be this much of the highest such share.
STAYING = 0.5
# A reflection has at most this share of the contrast of the legs above it.
FAINT = 0.7
# In body heights a second.
RUNNING = 1.2
# The floor has slid if a shift leaves at most this share of the misfit.
CLEARLY_BETTER = 0.9


def grounded(track: Track, contrast: Image, to_maps: Floats, fps: float) -> Track:
    """The track with its bottom raised from any reflection or shadow to the planted feet.

    `contrast` and `to_maps` are as in `Detections`.
    """
    height = track.height
    if track.in_place or track.travelled[-1] < 2 * PLANTED * height:
        return track
    step = 1 / np.hypot(*to_maps[track.indices[0], :2, 0])
    shape = int(SEARCH * height / step) + 1, int(2 * PLANTED * height / step) + 1
    pairs = _pairs(track)
    x, bottom = track.x[pairs].mean(axis=1), track.bottom[pairs].mean(axis=1)
    upward = translation(x - PLANTED * height, bottom + step) @ np.diag([step, -step, 1])
    indices = track.indices[pairs].T
    patches = sample(
        [contrast[index] for index in indices.flat], np.vstack(to_maps[indices] @ upward), shape
    )[0]
    # What fills a whole row is no foot.
    patches = (patches - np.sort(patches)[..., shape[1] // 5, None].astype(np.float32)).clip(0)
    outlines = np.array([cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((2, 2))) for each in patches])
    edges = np.minimum(*np.split(outlines, 2)).sum(axis=2)
    areas, totals = (pick(*np.split(patches, 2)).sum(axis=2) for pick in (np.minimum, np.maximum))
    # Knees also overlap a little, and with far more contrast than a foot may have.
    staying = cv2.blur(areas, (3, 3)) / (cv2.blur(totals, (3, 3)) + 0.1 * totals.mean() + 1e-9)
    edges *= staying > STAYING * staying.max(axis=1, keepdims=True)
    # Edges find the foot, since a wide shadow also covers one place for a while.
    above = np.arange(shape[0]) - _lowest(edges, CLEAR)[:, None]
    sole = _lowest(areas * ((above >= -1) & (above <= FOOT * height / step)), SOLID)
    # Where a foot is missed the floor seems higher, so a low estimate is the safer one.
    rise = step * (np.percentile(sole, 35) - 1) - max(SOLE * height, step)
    if rise > FOOT * height:
        # Only a reflection reaches that far. A runner's feet hardly stay, and the knees are found instead.
        strength, floor = np.median(patches.max(axis=2), axis=0), int(rise / step) + 1
        is_faint = np.median(strength[1:floor]) < FAINT * np.median(strength[floor:])
        rise *= is_faint and track.travelled[-1] / len(track) * fps < RUNNING * height
    else:
        rise = min(rise, SHADOW * height)
    return replace(track, bottom=track.bottom - max(rise, 0))


def slip(track: Track, pictures: Image, motion: Floats) -> float:
    """How fast the floor under the walker slides in the scene, as a share of the walker's speed.

    It is zero if the camera only turns. If it travels, the wall and the floor cannot both be steadied.
    """
    lag = PLANTED * track.height
    reach, columns, rows = int(lag / 2), int(4 * lag), int(FOOT * track.height / 2)
    misfit = np.zeros(2 * reach)
    for pair in _pairs(track)[::2]:
        corner = translation(track.x[pair].mean() - columns / 2, track.bottom[pair].mean() - rows / 2)
        indices = track.indices[pair]
        (before, after), (seen, still_seen) = sample(
            [pictures[index] for index in indices], motion[indices] @ corner, (rows, columns)
        )
        counted = cv2.min(seen, still_seen)[:, reach:-reach]
        for left in range(2 * reach):
            # Capped, so that the foot that swings counts for little.
            change = cv2.absdiff(before[:, reach:-reach], after[:, left : left - 2 * reach]).clip(max=20)
            misfit[left] += cv2.norm(change, cv2.NORM_L1, counted)
    return float(abs(misfit.argmin() - reach) / lag) if misfit.min() < CLEARLY_BETTER * misfit[reach] else 0.0


def _pairs(track: Track) -> Ints:
    """[place, 2] frames of the track between which the walker moves on by PLANTED."""
    lag = PLANTED * track.height
    starts = np.linspace(0, track.travelled[-1] - lag, PLACES)
    return np.searchsorted(track.travelled, starts[:, None] + [0, lag]).clip(max=len(track.x) - 1)


def _lowest(profiles: Floats, share: float) -> Ints:
    """In each of [place, row upward], the first row with this share of the strongest, pooling neighbours."""
    pooled = cv2.blur(profiles, (1, 3))
    return np.argmax(pooled >= share * pooled.max(axis=1, keepdims=True), axis=1)
