"""The floor under a route, where a figure's lowest point may be a reflection or a shadow."""

from dataclasses import replace

import cv2
import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.silhouettes.routes import Route, robust_line

PLACES = 12
# In body heights. A foot stays planted while the trunk moves on this far, and no limb is as wide.
PLANTED = 0.26
SEARCH = 0.4  # upward from the figure's lowest point
SOLE = 0.02  # from the lowest row that clearly stays down to the floor
# The share of the strongest row that counts. It takes in a pale shoe, and at worst its mirror image.
CLEAR = 0.35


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

    def edges(index: int, upward: Floats) -> Image:
        # Edges, since a wide shadow also covers one place for a while.
        patch = cv2.warpPerspective(
            contrast[index], to_contrast[index] @ upward, size, flags=cv2.WARP_INVERSE_MAP
        )
        return cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))

    staying = np.zeros((PLACES, size[1]))
    for place, (before, after) in enumerate(route.indices[pairs]):
        upward = np.array(
            [[step, 0, x[place] - PLANTED * height], [0, -step, bottom[place] + step], [0, 0, 1]]
        )
        staying[place] = np.minimum(edges(before, upward), edges(after, upward)).sum(axis=1)
    pooled = cv2.blur(staying, (1, 3))
    rise = step * (np.argmax(pooled >= CLEAR * pooled.max(axis=1, keepdims=True), axis=1) - 1) - max(
        SOLE * height, step
    )
    return replace(route, bottom=robust_line(x, bottom - rise.clip(0), route.x))
