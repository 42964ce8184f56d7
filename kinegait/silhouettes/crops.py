"""Equal crops that follow one person through the scene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.detection import Detections
from kinegait.silhouettes.figures import STRIDE_REACH
from kinegait.silhouettes.model import Silhouettes
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import sample, scaling, transform, translation
from kinegait.silhouettes.windows import Window

# More pixels than this add work but no accuracy. A few more are not worth the blur of resampling.
WALKER_PX, MAX_WALKER_PX = 256, 290
# In body heights: the stride of a walker and of a runner either side of the trunk, room above the head,
# and room below for pale shoes that the first look missed.
WALKER, RUNNER, ABOVE, BELOW = 0.46, 0.55, 0.07, 0.13


@dataclass(frozen=True)
class Crops:
    """Where the crops of one pass lie.

    track: the walker, in the scene's pixels.
    others: [frame, person, left | top | right | bottom] around whoever else walks by, in the scene.
        Such a box is empty in frames without them.
    origins: [frame, xy] even numbers, like `shape`, so that the crops of a still camera are plain
        copies, and still line up when they are halved.
    to_window: [frame, 3, 3] homographies from the scene to the window's pictures.
    scale: by how much the scene has been shrunk, to `scene_size`.
    followed: the camera travels with the walker.
    """

    track: Track
    others: Ints
    origins: Ints
    shape: tuple[int, int]
    to_window: Floats
    scale: float
    scene_size: tuple[float, float]
    followed: bool

    @classmethod
    def along(cls, track: Track, others: list[Track], detections: Detections, followed: bool) -> "Crops":
        """The tracks are in the unshrunk scene."""
        scale = WALKER_PX / track.height if track.height > MAX_WALKER_PX else 1.0
        half_width = _half_width(track, detections)
        track = track.scaled(scale)
        height = float(np.max(track.bottom - track.top))
        shape = 2 * round((1 + ABOVE + BELOW) * height / 2), 2 * round(half_width * height)
        corners = np.column_stack([track.x - shape[1] / 2, track.bottom + BELOW * height - shape[0]])
        to_window = detections.motion[track.indices] @ scaling(1 / scale, 1 / scale)
        boxes = _boxes_around([other.scaled(scale) for other in others], track.indices)
        origins = 2 * np.rint(corners / 2).astype(int)
        size = detections.size[0] * scale, detections.size[1] * scale
        return cls(track, boxes, origins, shape, to_window, scale, size, followed)

    def others_in(self, frame: int, origin: Ints, cell: int = 1) -> list[tuple[slice, slice]]:
        """The rows and columns of cells that others take up in a picture at `origin` in the scene."""
        if not self.others.size:
            return []
        boxes = (self.others[frame] - np.tile(origin, 2)).clip(0) // cell
        return [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes.tolist()]

    @cached_property
    def boxes(self) -> Floats:
        """[frame, x | top | bottom] of the walker within each crop."""
        track = self.track
        return np.column_stack([track.x, track.top, track.bottom]) - self.origins[:, [0, 1, 1]]

    def cut(self, window: Window, cell: int = 1) -> tuple[Image, Image]:
        """The crops, and a mask of their cells that is 255 inside the picture."""
        pictures = [window.pictures[index] for index in self.track.indices]
        return sample(pictures, self.to_window @ translation(*self.origins.T), self.shape, cell)

    def silhouettes(self, window: Window, evidence: Image, colours: Image | None = None) -> Silhouettes:
        clock, carried = window.clock[self.track.indices], np.zeros(self.origins.shape)
        if self.followed:
            # The floor slides against the steadied wall, so let the scene travel along, as on a treadmill.
            carried[:, 0] = np.polyval(np.polyfit(clock - clock[0], self.track.x, 1), clock - clock[0])
            middles = transform(np.linalg.inv(self.to_window), np.divide([window.size], 2))[:, 0, 0]
            carried[:, 0] += np.mean(middles - carried[:, 0]) - self.scene_size[0] / 2
        return Silhouettes(
            frames=window.numbers[self.track.indices],
            clock=clock,
            evidence=evidence,
            origins=self.origins - carried,
            to_picture=window.to_input @ self.to_window @ translation(*carried.T),
            scene_size=self.scene_size,
            picture_size=window.input_size,
            colours=colours,
        )


def _half_width(track: Track, detections: Detections) -> float:
    """In body heights: a runner's room, unless the limbs are seen to stay within a walker's."""
    beyond = (WALKER - 0.08) * track.height
    rows, columns = np.meshgrid(np.linspace(0.05, 0.45, 12) * track.height, [-beyond, beyond])
    places = np.stack([track.x[:, None] + columns.ravel(), track.bottom[:, None] - rows.ravel()], axis=-1)
    x, y = transform(detections.to_maps[track.indices], places).round().astype(int).T
    maps = detections.foreground
    reaches = (
        maps[track.indices, y.clip(0, maps.shape[1] - 1), x.clip(0, maps.shape[2] - 1)].max(axis=0) > 127
    )
    return RUNNER if track.in_place or reaches.mean() > 0.02 else WALKER


def _boxes_around(tracks: list[Track], indices: Ints) -> Ints:
    """See `Crops.others`."""
    boxes = np.zeros((len(indices), len(tracks), 4), int)
    for person, track in enumerate(tracks):
        _, wanted, present = np.intersect1d(indices, track.indices, return_indices=True)
        reach = STRIDE_REACH * track.height
        sides = np.column_stack([track.x - reach, track.top, track.x + reach, np.ceil(track.bottom) + 1])
        boxes[wanted, person] = sides[present]
    return boxes
