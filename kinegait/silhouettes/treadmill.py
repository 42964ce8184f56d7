"""Someone who stays in place, and so is part of any background made from the recording itself.

What gives them away is motion: a column of it, from the bobbing head down to a fan of legs.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.background import exposed
from kinegait.silhouettes.contrast import EDGE_EXCUSE
from kinegait.silhouettes.detection import Detections, in_scene
from kinegait.silhouettes.figures import BOTTOM, MASS, SPREAD, TOP, X, find_figures
from kinegait.silhouettes.refusals import MAX_DRIFT, drift
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import sample, scaling
from kinegait.silhouettes.windows import Window

# Motion is pooled over a stride or so, in this many pairs of frames.
POOL_S, PAIRS = 1.5, 16
# In grey levels: the change that noise makes, and the change that counts in full.
NOISE, CLEAR = 4, 16
# Pixels change in the first of these shares of the pairs by chance, and from the second count in full.
SELDOM, OFTEN = 0.05, 0.25
# Scenery slides if each fifth of the picture has this share of the most motion.
EVERYWHERE = 0.03
# Then the walker is at least this share of all that keeps its place. In a still room, furniture does too.
ALONE = 0.55
# Under this share of the mean, a pair shows rest.
RESTING = 0.5
# In body heights: the width over which the lower legs of a short stride move, as `Track.spread`.
MIN_SWEEP = 0.14
# The belt and the shadows on it move too, down to this far below the feet.
BELT = 0.025


def find_in_place(window: Window, detections: Detections) -> tuple[Track | None, bool, Detections]:
    """The largest thing that moves in place, whether it has stepping legs, and its track's scene."""
    count, step = len(window), window.thumbnail_step
    pools = np.array_split(np.arange(count), max(1, int(count / (POOL_S * window.usual_fps))))
    chosen = [pool[np.linspace(0, len(pool) - 1, PAIRS + 1).astype(int)] for pool in pools]
    to_maps = np.tile(scaling(1 / step, 1 / step), (count, 1, 1))
    maps = np.array([_motion(window, detections, indices) for indices in chosen])
    is_adrift = drift(detections) > 3 * MAX_DRIFT
    if is_adrift or _slides(maps):
        # Bare walls give the steadying nothing to hold, and then the scene is the picture itself.
        standing = np.array([_standing_out(window.thumbnails[indices]) for indices in chosen])
        if find_figures(standing)[:, 0, MASS].sum() > ALONE * standing.sum() / 255:
            same, gains = np.tile(np.eye(3), (count, 1, 1)), np.ones((count, 3))
            maps, detections = standing, replace(detections, motion=same, to_maps=to_maps, gains=gains)
        elif is_adrift:
            return None, False, detections
    return *_track(in_scene(find_figures(maps), to_maps[: len(pools)])[:, 0], pools), detections


def _track(figures: Floats, pools: Sequence[Ints]) -> tuple[Track | None, bool]:
    if not figures[:, MASS].any():
        return None, False
    steps = figures[:, SPREAD] > MIN_SWEEP * (figures[:, BOTTOM] - figures[:, TOP])
    chosen = np.flatnonzero(steps if steps.any() else figures[:, MASS]).tolist()
    indices = np.arange(pools[chosen[0]][0], pools[chosen[-1]][-1] + 1)
    along = np.tile(np.median(figures[chosen], axis=0), (len(indices), 1))
    along[:, BOTTOM] -= BELT * (along[:, BOTTOM] - along[:, TOP])
    along[:, X] = np.interp(indices, [pools[pool].mean() for pool in chosen], figures[chosen, X])
    return replace(Track.of(indices, along), in_place=True), bool(steps.any())


def _slides(maps: Image) -> bool:
    """Whether there is motion from one side of the picture to the other."""
    fullness = maps.mean(axis=(0, 1))
    return bool(min(part.mean() for part in np.array_split(fullness, 5)) > EVERYWHERE * fullness.max() > 0)


def _standing_out(pictures: Image) -> Image:
    """A foreground of what keeps its place while the scenery slides past, one colour to a row."""
    rows = np.median(pictures[:, :, ::4], axis=(0, 2))[:, None]
    differences = abs(pictures - rows.astype(np.float32)).max(axis=3)
    share = (differences > 2 * CLEAR).mean(axis=0)
    share -= np.median(share, axis=1, keepdims=True)
    return (255 * ((share - OFTEN / 2) / OFTEN).clip(0, 1)).astype(np.uint8)


def _motion(window: Window, detections: Detections, chosen: Ints) -> Image:
    """A foreground, in the scene at the thumbnails' scale, of what keeps changing in these frames."""
    step = window.thumbnail_step
    warps = scaling(1 / step, 1 / step) @ detections.motion[chosen] @ scaling(step, step)
    pictures = [exposed(window.thumbnails[index], detections.gains[index]) for index in chosen]
    views, in_view = sample(pictures, warps, (detections.size[1] // step, detections.size[0] // step))
    edges = cv2.morphologyEx(views[0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    changes = abs(np.diff(views.astype(np.int16), axis=0)).max(axis=3) - NOISE - EDGE_EXCUSE * edges
    changed = (changes / CLEAR).clip(0, 1)
    amounts = changed.sum(axis=(1, 2))
    # Legs that walk never rest, unlike someone who shifts their weight now and then.
    share = changed.mean(axis=0) * (np.median(amounts) > RESTING * amounts.mean())
    return (255 * ((share - SELDOM) / (OFTEN - SELDOM)).clip(0, 1)).astype(np.uint8) & in_view.min(axis=0)
