"""The floor under a route, known by the feet that stay planted on it."""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.routes import Route, robust_line
from kinegait.silhouettes.warping import sample, translation

PLACES = 12
# In body heights. A foot stays planted while the trunk moves on this far, and no limb is as wide.
PLANTED = 0.26
SEARCH = 0.4  # upward from the figure's lowest point
FOOT = 0.09  # the height of a foot together with its mirror image
SOLE = 0.02  # from the lowest row that is solidly foot down to the floor
# Shares of the strongest row. A pale shoe has clear edges, and a reflection is not solid.
CLEAR, SOLID = 0.35, 0.6
# The share of a row that stays put must be this much of the highest such share.
STAYING = 0.5
# The floor has slid if a shift leaves at most this share of the misfit.
CLEARLY_BETTER = 0.9


def grounded(route: Route, contrast: Image, to_contrast: Floats) -> Route:
    """The route with its bottom raised from any reflection or shadow to the planted feet.

    `contrast` is as in `Survey`, and `to_contrast` [frame, 3, 3] maps the scene to it.
    """
    height = route.height
    if route.in_place:
        return route
    step = 1 / to_contrast[route.indices[0], 0, 0]
    size = int(2 * PLANTED * height / step) + 1, int(SEARCH * height / step) + 1
    pairs = _pairs(route)
    x, bottom = route.x[pairs].mean(axis=1), route.bottom[pairs].mean(axis=1)

    def patch(index: int, upward: Floats) -> Image:
        seen = cv2.warpPerspective(
            contrast[index], to_contrast[index] @ upward, size, flags=cv2.WARP_INVERSE_MAP
        )
        # What fills a whole row is no foot.
        return (seen - np.percentile(seen, 20, axis=1, keepdims=True)).clip(0)

    edges, areas, totals = np.zeros((3, PLACES, size[1]))
    for place, pair in enumerate(route.indices[pairs]):
        upward = np.array(
            [[step, 0, x[place] - PLANTED * height], [0, -step, bottom[place] + step], [0, 0, 1]]
        )
        patches = [patch(index, upward) for index in pair]
        outlines = [cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) for each in patches]
        edges[place], areas[place] = np.minimum(*outlines).sum(axis=1), np.minimum(*patches).sum(axis=1)
        totals[place] = np.maximum(*patches).sum(axis=1)
    # Knees also overlap a little, and with far more contrast than a foot may have.
    staying = cv2.blur(areas, (3, 3)) / (cv2.blur(totals, (3, 3)) + 0.1 * totals.mean() + 1e-9)
    edges *= staying > STAYING * staying.max(axis=1, keepdims=True)
    # Edges find the foot, since a wide shadow also covers one place for a while.
    above = np.arange(size[1]) - _lowest(edges, CLEAR)[:, None]
    sole = _lowest(areas * ((above >= -1) & (above <= FOOT * height / step)), SOLID)
    rise = step * (sole - 1) - max(SOLE * height, step)
    return replace(route, bottom=robust_line(x, bottom - rise.clip(0), route.x))


def slip(route: Route, pictures: Image, motion: Floats) -> float:
    """How fast the floor under the walker slides in the scene, as a share of the walker's speed.

    It is zero if the camera only turns. If it travels, the wall and the floor cannot both be steadied.
    """
    lag = PLANTED * route.height
    reach, columns, rows = int(lag / 2), int(4 * lag), int(FOOT * route.height / 2)
    misfit = np.zeros(2 * reach)
    for pair in _pairs(route):
        corner = translation(route.x[pair].mean() - columns / 2, route.bottom[pair].mean() - rows / 2)
        (before, seen), (after, still_seen) = (
            sample(pictures[index], motion[index] @ corner, (rows, columns)) for index in route.indices[pair]
        )
        counted = cv2.min(seen, still_seen)[:, reach:-reach]
        for left in range(2 * reach):
            # Capped, so that the foot that swings counts for little.
            change = cv2.absdiff(before[:, reach:-reach], after[:, left : left - 2 * reach]).clip(max=20)
            misfit[left] += cv2.norm(change, cv2.NORM_L1, counted)
    return float(abs(misfit.argmin() - reach) / lag) if misfit.min() < CLEARLY_BETTER * misfit[reach] else 0.0


def _pairs(route: Route) -> Ints:
    """[place, 2] frames of the route between which the walker moves on by PLANTED."""
    lag = PLANTED * route.height
    starts = np.linspace(0, route.travelled[-1] - lag, PLACES)
    return np.searchsorted(route.travelled, starts[:, None] + [0, lag]).clip(max=len(route.x) - 1)


def _lowest(profiles: Floats, share: float) -> Ints:
    """In each of [place, row upward], the first row with this share of the strongest, pooling neighbours."""
    pooled = cv2.blur(profiles, (1, 3))
    return np.argmax(pooled >= share * pooled.max(axis=1, keepdims=True), axis=1)
