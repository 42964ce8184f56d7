"""Homographies, and pictures read through them. Pixel centres are at whole numbers."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from kinegait.conventions import Floats, Image
from kinegait.memory import recycled


def transform(homography: Floats, points: Floats) -> Floats:
    """Map [..., point, xy] through [..., 3, 3]."""
    mapped = points @ np.swapaxes(homography[..., :2], -1, -2) + homography[..., None, :, 2]
    return mapped[..., :2] / mapped[..., 2:]


def corners(size: tuple[int, ...]) -> Floats:
    """[corner, xy] of a picture of this width and height, clockwise from the top left."""
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (np.array(size) - 1.0)


def scaling(x: float, y: float) -> Floats:
    """The homography that enlarges a picture by these factors."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def shrink(image: Image, size: tuple[int, int], result: Image | None = None) -> Image:
    """Resize by halving, for which OpenCV has a fast path, and then the rest of the way."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        if (half := (image.shape[1] // 2, image.shape[0] // 2)) == size:
            break
        image = cv2.resize(image, half)
    return image if result is None and image.shape[1::-1] == size else cv2.resize(image, size, result)


def translation(x: ArrayLike, y: ArrayLike) -> Floats:
    """[..., 3, 3] homographies that shift by these amounts."""
    shifts = np.tile(np.eye(3), (*np.shape(x), 1, 1))
    shifts[..., 0, 2], shifts[..., 1, 2] = x, y
    return shifts


def rotation(degrees: float, size: Sequence[float], new_size: Sequence[float]) -> Floats:
    """The homography that turns a picture clockwise, middle onto middle."""
    cos, sin = np.round([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], 12)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return translation(*np.subtract(new_size, 1) / 2) @ turn @ translation(*np.subtract(1, size) / 2)


def sample(
    pictures: Sequence[Image], to_pictures: Floats, shape: tuple[int, ...], cell: int = 1
) -> tuple[Image, Image]:
    """Images of this shape, each read from its picture through a homography.

    With them comes a mask, in cells of `cell` pixels, that is 255 where they lie inside the picture.
    """
    rows, columns = shape
    images = recycled((len(pictures), rows, columns, *pictures[0].shape[2:]))
    in_view = recycled((len(pictures), rows // cell, columns // cell))
    in_view.fill(0)
    shifts = np.rint(to_pictures[:, :2, 2]).astype(int)
    is_whole = abs(to_pictures[:, :2, 2] - shifts).max() < 1e-6
    if is_whole and abs(to_pictures[..., :2] - np.eye(3, 2)).max() < 1e-9:
        for picture, (x, y), image, view in zip(pictures, shifts.tolist(), images, in_view, strict=True):
            part = picture[max(y, 0) : max(y + rows, 0), max(x, 0) : max(x + columns, 0)]
            top, left = max(-y, 0), max(-x, 0)
            bottom, right = top + part.shape[0], left + part.shape[1]
            if part.shape != image.shape:
                image[:top] = image[bottom:] = image[:, :left] = image[:, right:] = 0
            image[top:bottom, left:right] = part
            view[-(-top // cell) : bottom // cell, -(-left // cell) : right // cell] = 255
        return images, in_view
    to_cells = np.linalg.inv(to_pictures @ scaling(cell, cell))
    outlines = np.rint(transform(to_cells, corners(pictures[0].shape[1::-1])).clip(-1e4, 1e4))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for picture, warp, outline, image, view in zip(
        pictures, to_pictures, outlines, images, in_view, strict=True
    ):
        if (warp[2] == (0, 0, 1)).all():
            cv2.warpAffine(picture, warp[:2], (columns, rows), image, flags, cv2.BORDER_REPLICATE)
        else:
            cv2.warpPerspective(picture, warp, (columns, rows), image, flags, cv2.BORDER_REPLICATE)
        cv2.fillConvexPoly(view, outline.astype(np.int32), 255)
    return images, in_view
