"""Equal crops that follow one person through the scene."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.figures import STRIDE_REACH
from kinegait.silhouettes.model import Silhouettes
from kinegait.silhouettes.routes import Route
from kinegait.silhouettes.takes import Take
from kinegait.silhouettes.warping import sample, scaling, translation

# More pixels than this add work but no accuracy. A few more are not worth the blur of resampling.
WALKER_PX, MAX_WALKER_PX = 256, 290
# In body heights: a long stride either side of the trunk, and room around the body.
HALF_WIDTH, MARGIN = 0.45, 0.1


@dataclass(frozen=True)
class Crops:
    """Where the crops of one pass lie.

    route: the walker, in the scene's pixels.
    others: [frame, person, left | top | right | bottom] around whoever else walks by, in the scene.
        Such a box is empty in frames without them.
    origins: [frame, xy] even numbers, like `shape`, so that the crops of a still camera are plain
        copies, and still line up when they are halved.
    to_take: [frame, 3, 3] homographies from the scene to the take's pictures.
    """

    route: Route
    others: Ints
    origins: Ints
    shape: tuple[int, int]
    to_take: Floats
    scale: float

    @classmethod
    def along(cls, route: Route, others: list[Route], to_take: Floats) -> "Crops":
        """The routes are in the unshrunk scene, which `to_take` maps to each of the take's pictures."""
        scale = WALKER_PX / route.height if route.height > MAX_WALKER_PX else 1.0
        route = route.scaled(scale)
        height = float(np.max(route.bottom - route.top))
        shape = 2 * round((0.5 + MARGIN) * height), 2 * round(HALF_WIDTH * height)
        corners = np.column_stack([route.x - shape[1] / 2, route.bottom + MARGIN * height - shape[0]])
        unshrink = scaling(1 / scale, 1 / scale)
        boxes = _boxes_around([other.scaled(scale) for other in others], route.indices)
        origins = 2 * np.rint(corners / 2).astype(int)
        return cls(route, boxes, origins, shape, to_take[route.indices] @ unshrink, scale)

    def others_in(self, frame: int, origin: Ints) -> list[tuple[slice, slice]]:
        """The rows and columns that others take up in a picture at `origin` in the scene."""
        if not self.others.size:
            return []
        boxes = (self.others[frame] - np.tile(origin, 2)).clip(0)
        return [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes.tolist()]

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
            sample(take.pictures[index], to_take, self.shape, (images[frame], in_view[frame]))
        return images, in_view

    def silhouettes(self, take: Take, evidence: Image, colours: Image | None = None) -> Silhouettes:
        return Silhouettes(
            frames=take.numbers[self.route.indices],
            clock=take.clock[self.route.indices],
            evidence=evidence,
            origins=self.origins.astype(float),
            to_picture=take.to_input @ self.to_take,
            scene_size=(take.size[0] * self.scale, take.size[1] * self.scale),
            picture_size=take.input_size,
            colours=colours,
        )


def _boxes_around(routes: list[Route], indices: Ints) -> Ints:
    """See `Crops.others`."""
    boxes = np.zeros((len(indices), len(routes), 4), int)
    for person, route in enumerate(routes):
        _, wanted, present = np.intersect1d(indices, route.indices, return_indices=True)
        reach = STRIDE_REACH * route.height
        sides = np.column_stack([route.x - reach, route.top, route.x + reach, np.ceil(route.bottom) + 1])
        boxes[wanted, person] = sides[present]
    return boxes
