"""The floor under a route, where a figure's lowest point may be a reflection or a shadow."""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.routes import Route, robust_line

PLACES = 12
# In body heights. A foot stays planted while the trunk moves on this far, and no limb is as wide.
PLANTED = 0.26
SEARCH = 0.4  # upward from the figure's lowest point
FOOT = 0.09  # the height of a foot together with its mirror image
SOLE = 0.02  # from the lowest row that is solidly foot down to the floor
# Shares of the strongest row. A pale shoe has clear edges, and a reflection is not solid.
CLEAR, SOLID = 0.35, 0.6


def grounded(route: Route, contrast: Image, to_contrast: Floats) -> Route:
    """The route with its bottom raised to the lowest edges that stay put while the walker moves on.

    `contrast` is as in `Survey`, and `to_contrast` [frame, 3, 3] maps the scene to it.
    """
    height, travelled = route.height, route.travelled
    if route.in_place:
        return route
    step = 1 / to_contrast[route.indices[0], 0, 0]
    size = int(2 * PLANTED * height / step) + 1, int(SEARCH * height / step) + 1
    starts = np.linspace(0, travelled[-1] - PLANTED * height, PLACES)
    pairs = np.searchsorted(travelled, starts[:, None] + [0, 0.999 * PLANTED * height])
    x, bottom = route.x[pairs].mean(axis=1), route.bottom[pairs].mean(axis=1)

    def patch(index: int, upward: Floats) -> Image:
        return cv2.warpPerspective(
            contrast[index], to_contrast[index] @ upward, size, flags=cv2.WARP_INVERSE_MAP
        )

    edges, areas = np.zeros((2, PLACES, size[1]))
    for place, pair in enumerate(route.indices[pairs]):
        upward = np.array(
            [[step, 0, x[place] - PLANTED * height], [0, -step, bottom[place] + step], [0, 0, 1]]
        )
        patches = [patch(index, upward) for index in pair]
        outlines = [cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) for each in patches]
        edges[place], areas[place] = np.minimum(*outlines).sum(axis=1), np.minimum(*patches).sum(axis=1)
    # Edges find the foot, since a wide shadow also covers one place for a while.
    above = np.arange(size[1]) - _lowest(edges, CLEAR)[:, None]
    sole = _lowest(areas * ((above >= -1) & (above <= FOOT * height / step)), SOLID)
    rise = step * (sole - 1) - max(SOLE * height, step)
    return replace(route, bottom=robust_line(x, bottom - rise.clip(0), route.x))


def _lowest(profiles: Floats, share: float) -> Ints:
    """In each of [place, row upward], the first row with this share of the strongest, pooling neighbours."""
    pooled = cv2.blur(profiles, (1, 3))
    return np.argmax(pooled >= share * pooled.max(axis=1, keepdims=True), axis=1)
