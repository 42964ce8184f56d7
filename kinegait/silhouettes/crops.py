"""Equal crops that follow one person through the scene."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.model import Silhouettes
from kinegait.silhouettes.routes import Route
from kinegait.silhouettes.takes import Take, scaling

# More pixels than this add work but no accuracy. A few more are not worth the blur of resampling.
WALKER_PX, MAX_WALKER_PX = 256, 290
# In body heights: a long stride either side of the trunk, and room around the body.
HALF_WIDTH, MARGIN = 0.45, 0.1


@dataclass(frozen=True)
class Crops:
    """Where the crops of one pass lie.

    route: the walker, in the scene's pixels.
    origins: [frame, xy] whole pixels, so that the crops of a still camera are plain copies.
    to_take: [frame, 3, 3] homographies from the scene to the take's pictures.
    """

    route: Route
    origins: Ints
    shape: tuple[int, int]
    to_take: Floats
    scale: float

    @classmethod
    def along(cls, route: Route, to_take: Floats) -> "Crops":
        """`route` is in the unshrunk scene, which `to_take` maps to each of the take's pictures."""
        scale = WALKER_PX / route.height if route.height > MAX_WALKER_PX else 1.0
        route = route.scaled(scale)
        height = float(np.max(route.bottom - route.top))
        shape = round((1 + 2 * MARGIN) * height), round(2 * HALF_WIDTH * height)
        corners = np.column_stack([route.x - shape[1] / 2, route.bottom + MARGIN * height - shape[0]])
        unshrink = scaling(1 / scale, 1 / scale)
        return cls(route, np.rint(corners).astype(int), shape, to_take[route.indices] @ unshrink, scale)

    @property
    def boxes(self) -> Floats:
        """[frame, x | top | bottom] of the walker within each crop."""
        route = self.route
        return np.column_stack([route.x, route.top, route.bottom]) - self.origins[:, [0, 1, 1]]

    def cut(self, take: Take) -> tuple[Image, Image]:
        """The crops, and a mask of their pixels that is 255 inside the picture."""
        images = np.zeros((len(self.origins), *self.shape, *take.pictures[0].shape[2:]), np.uint8)
        in_view = np.zeros(images.shape[:3], np.uint8)
        for frame, index in enumerate(self.route.indices):
            to_take = self.to_take[frame] @ translation(*self.origins[frame])
            sample(take.pictures[index], to_take, images[frame], in_view[frame])
        return images, in_view

    def silhouettes(self, take: Take, evidence: Image, colours: Image | None = None) -> Silhouettes:
        return Silhouettes(
            frames=take.numbers[self.route.indices],
            clock=take.clock[self.route.indices],
            evidence=evidence,
            origins=self.origins.astype(float),
            to_picture=take.to_input @ self.to_take,
            scene_size=(take.size[0] * self.scale, take.size[1] * self.scale),
            colours=colours,
        )


def translation(x: float, y: float) -> Floats:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def sample(picture: Image, to_picture: Floats, image: Image, in_view: Image) -> None:
    """Fill the zeroed `image` from `picture` through a homography, and `in_view` with 255 where it could."""
    rows, columns = image.shape[:2]
    x, y = round(to_picture[0, 2]), round(to_picture[1, 2])
    if abs(to_picture - translation(x, y)).max() < 1e-9:
        part = picture[max(y, 0) : max(y + rows, 0), max(x, 0) : max(x + columns, 0)]
        place = np.s_[max(-y, 0) : max(-y, 0) + part.shape[0], max(-x, 0) : max(-x, 0) + part.shape[1]]
        image[place], in_view[place] = part, 255
        return
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpPerspective(picture, to_picture, (columns, rows), image, flags, cv2.BORDER_REPLICATE)
    right, bottom = picture.shape[1] - 1, picture.shape[0] - 1
    corners = np.array([[[0.0, 0], [right, 0], [right, bottom], [0, bottom]]])
    outline = cv2.perspectiveTransform(corners, np.linalg.inv(to_picture))
    cv2.fillConvexPoly(in_view, np.rint(outline).astype(np.int32), 255)
