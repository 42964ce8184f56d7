"""Someone who walks close beside the walker, as a helper does, so that the two make one figure.

Where two heads show, the trunks below them teach two sets of colours. The walker is the one who
is never hidden.
"""

import cv2
import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.silhouettes.colours import MAX_ODDS, ODDS_UNIT, by_colour
from kinegait.silhouettes.priors import Prior
from kinegait.silhouettes.splitting import running_median, runs

# In body heights: levels above the floor, and the least width of a head and of the gap between two.
HEADS, TRUNKS = (0.86, 0.94), (0.58, 0.8)
HEAD_WIDTH, APART = 0.05, 0.1
# Two heads must show in this share of the frames.
OFTEN = 0.1
# Shirts with more than this share of their colours in common cannot be told apart.
ALIKE = 0.7
LEVELS = 8  # of each channel
# In log odds: the most that a cell's place may add to what its colour says.
PLACE = 1.5
# The chance of the companion's limbs anywhere, and the share of the walker's that a fitted body leaves
# beyond itself, for a foot that it missed.
ANYWHERE, MISSED = 0.03, 0.4


def find_companion(cells: Image, masks: Image, boxes: Floats) -> Floats | None:
    """[frame, walker | companion] the columns of their trunks, or None if the walker is alone.

    `cells` are the crops in colour, `masks` cover both people, and `boxes` are as in `Crops`.
    """
    height = float(np.median(boxes[:, 2] - boxes[:, 1]))

    def band(images: Image, levels: tuple[float, float]) -> Image:
        first = (boxes[:, 2] - levels[1] * (boxes[:, 2] - boxes[:, 1])).astype(int)
        rows = first[:, None] + np.arange(max(2, int(np.ptp(levels) * height)))
        return images[np.arange(len(images))[:, None], rows.clip(0, images.shape[1] - 1)]

    is_head = band(masks, HEADS).mean(axis=1) > 255 / 2
    several = np.flatnonzero(np.count_nonzero(np.diff(is_head), axis=1) > 2)
    pairs = {frame: heads for frame in several if (heads := _two_heads(is_head[frame], height))}
    if len(pairs) < max(OFTEN * len(masks), 3):
        return None

    is_trunk = band(masks, TRUNKS) > 0
    colours = (band(cells, TRUNKS) // (256 // LEVELS)).astype(int) @ LEVELS ** np.arange(3)
    reach = int(HEAD_WIDTH * height)
    shirts = np.zeros((len(pairs), 2, LEVELS**3))
    for shirt, (frame, heads) in zip(shirts, pairs.items(), strict=True):
        for counts, head in zip(shirt, heads, strict=True):
            below = np.s_[frame, :, max(head - reach, 0) : head + reach]
            counts += np.bincount(colours[below][is_trunk[below]], minlength=len(counts))
    # The two change places as the view does, so match each frame with that where they are most apart.
    widest = np.sqrt(shirts[np.argmax([second - first for first, second in pairs.values()])])
    likeness = np.sqrt(shirts) @ widest.T
    is_swapped = likeness[:, 0, 1] + likeness[:, 1, 0] > likeness[:, 0, 0] + likeness[:, 1, 1]
    shares = np.where(is_swapped[:, None, None], shirts[:, ::-1], shirts).sum(axis=0)
    shares /= shares.sum(axis=1, keepdims=True) + 1e-9
    if shares.min(axis=0).sum() > ALIKE:
        return None

    widths = np.array(
        [((own > 2 * other)[colours] & is_trunk).sum(axis=1) for own, other in (shares, shares[::-1])]
    )
    areas = widths.sum(axis=2)
    columns = np.array([_middles(each) for each in widths])
    return columns[np.argsort(-np.percentile(areas, 20, axis=1))].T


def leave_out_companion(odds: Image, cells: Image, columns: Floats, prior: Prior) -> None:
    """Lower the `odds` of the cells that are the companion's. `columns` is from `find_companion`."""
    placed = np.empty(odds.shape, np.float32)
    for frame, (walker, companion) in enumerate(columns):
        own, other = prior.chances_at(frame, walker), prior.chances_at(frame, companion)
        if prior.is_fitted(frame):
            own = np.maximum(prior.chances(frame)[0], MISSED * own)
        # Where both could be, the walker is in front.
        placed[frame] = np.log(own / ((1 - own) * np.maximum(other, ANYWHERE)))
    frames = prior.teaching_frames[::3]
    chances = 1 / (1 + np.exp(-placed[frames]))
    whose = by_colour(cells, prior.rows()[0], frames, chances, odds[frames] > 128)
    whose = (ODDS_UNIT * (whose + placed.clip(-PLACE, PLACE))).clip(-MAX_ODDS, MAX_ODDS)
    for result, each in zip(odds, (128 + whose).astype(np.uint8), strict=True):
        np.minimum(result, cv2.GaussianBlur(each, (3, 3), 0), out=result)


def _two_heads(is_head: Image, height: float) -> tuple[int, int] | None:
    heads = [
        (run.start + run.stop) // 2 for run in runs(is_head) if run.stop - run.start >= HEAD_WIDTH * height
    ]
    return (heads[0], heads[1]) if len(heads) == 2 and heads[1] - heads[0] > APART * height else None


def _middles(counts: Image) -> Floats:
    """The median column of each frame's counts, carried over the frames in which there are few."""
    totals = np.cumsum(counts, axis=1)
    seen = np.flatnonzero(totals[:, -1] >= totals[:, -1].max() / 5)
    middles = np.argmax(totals >= totals[:, -1:] / 2, axis=1)
    return running_median(np.interp(np.arange(len(counts)), seen, middles[seen]), 2)
