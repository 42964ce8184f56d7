"""The walker's height, from a known distance between two marks on the floor."""

import cv2
import numpy as np

from kinegait.errors import InputError
from kinegait.settings import RANGES
from kinegait.trajectories import Trajectories

# In body heights. The two legs lie either side of the walking plane, which accounts for about 0.02.
MOST_SCATTER = 0.06
# A mark that seems further above or below the floor lies off the path, where the scale is another.
FURTHEST_FROM_FLOOR = 0.05


def height_from_floor(walks: list[Trajectories], floor_distance: tuple[float, ...]) -> float:
    """`floor_distance` is x1, y1, x2, y2 in pixels, and the metres between them along the path."""
    marks, metres = np.reshape(floor_distance[:4], (1, 2, 2)), floor_distance[4]
    planes = [plane for plane in map(_to_walking_plane, walks) if plane is not None]
    if not planes:
        raise InputError(
            "floor_distance needs a still camera and a walk over the floor, not a treadmill. Give --height-m."
        )
    places = [cv2.perspectiveTransform(marks, plane)[0].T for plane in planes]
    distances = [np.ptp(x) for x, y in places if abs(y).max() < FURTHEST_FROM_FLOOR]
    if not distances:
        raise InputError(
            "The marks of floor_distance do not lie on the line that the feet follow, and the scale differs "
            "beside it. Give two points on that line, in the picture's own pixels."
        )
    lowest, highest, _ = RANGES["height_m"]
    if not lowest * np.median(distances) <= metres <= highest * np.median(distances):
        raise InputError(
            f"The marks of floor_distance are {np.median(distances):.2f} body heights apart, which cannot be "
            f"{metres:g} m. Give x1,y1,x2,y2 in pixels and then the distance in metres."
        )
    return round(metres / float(np.median(distances)), 4)


def _to_walking_plane(walk: Trajectories) -> cv2.typing.MatLike | None:
    """The homography from the picture, if one holds for the whole walk."""
    pairs = np.concatenate([walk.pixels, walk.points], axis=-1).reshape(-1, 4)
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    pixels, points = pairs[None, :, :2].copy(), pairs[None, :, 2:].copy()
    plane = cv2.findHomography(pixels, points)[0] if len(pairs) >= 4 else None
    if plane is None or np.std(cv2.perspectiveTransform(pixels, plane) - points) > MOST_SCATTER:
        return None
    return plane
