"""Someone who stays in place, and so is part of any background made from the recording itself.

What gives them away is motion: a column of it, from the bobbing head down to a fan of legs.
"""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Image, Ints
from kinegait.silhouettes.background import exposed
from kinegait.silhouettes.contrast import EDGE_EXCUSE
from kinegait.silhouettes.detection import Detections, in_scene
from kinegait.silhouettes.figures import BOTTOM, MASS, SPREAD, TOP, X, find_figures
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import sample, scaling
from kinegait.silhouettes.windows import Window

# Motion is pooled over a stride or so, in this many pairs of frames.
POOL_S, PAIRS = 1.5, 16
# In grey levels: the change that noise makes, and the change that counts in full.
NOISE, CLEAR = 4, 16
# Pixels change in the first of these shares of the pairs by chance, and from the second count in full.
SELDOM, OFTEN = 0.05, 0.25
# Under this share of the mean, a pair shows rest.
RESTING = 0.5
# In body heights: the width over which the lower legs of a short stride move, as `Track.spread`.
MIN_SWEEP = 0.14
# The belt and the shadows on it move too, down to this far below the feet.
BELT = 0.025


def find_in_place(window: Window, detections: Detections) -> tuple[Track | None, bool]:
    """The track of the largest thing that moves in place, if any, and whether it has stepping legs."""
    count = len(window)
    pools = np.array_split(np.arange(count), max(1, int(count / (POOL_S * window.usual_fps))))
    maps = np.array([_motion(window, detections, pool) for pool in pools])
    step = window.thumbnail_step
    figures = in_scene(find_figures(maps), np.tile(scaling(1 / step, 1 / step), (len(pools), 1, 1)))[:, 0]
    if not figures[:, MASS].any():
        return None, False
    steps = figures[:, SPREAD] > MIN_SWEEP * (figures[:, BOTTOM] - figures[:, TOP])
    chosen = np.flatnonzero(steps if steps.any() else figures[:, MASS])
    indices = np.arange(pools[chosen[0]][0], pools[chosen[-1]][-1] + 1)
    along = np.tile(np.median(figures[chosen], axis=0), (len(indices), 1))
    along[:, BOTTOM] -= BELT * (along[:, BOTTOM] - along[:, TOP])
    along[:, X] = np.interp(indices, [pools[pool].mean() for pool in chosen], figures[chosen, X])
    return replace(Track.of(indices, along), in_place=True), bool(steps.any())


def _motion(window: Window, detections: Detections, indices: Ints) -> Image:
    """A foreground, in the scene at the thumbnails' scale, of what keeps changing in these frames."""
    step = window.thumbnail_step
    chosen = indices[np.linspace(0, len(indices) - 1, PAIRS + 1).astype(int)]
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
