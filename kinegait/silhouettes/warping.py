"""Homographies, and pictures read through them. Pixel centres are at whole numbers."""

from collections.abc import Iterable

import cv2
import numpy as np

from kinegait.conventions import Floats, Image


def corners(size: tuple[int, ...]) -> Floats:
    """[corner, xy] of a picture of this width and height, clockwise from the top left."""
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (np.array(size) - 1.0)


def scaling(x: float, y: float) -> Floats:
    """The homography that enlarges a picture by these factors."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def shrink(image: Image, size: tuple[int, int]) -> Image:
    """Resize by halving, for which OpenCV has a fast path, and then the rest of the way."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def translation(x: float, y: float) -> Floats:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def sample(
    picture: Image, to_picture: Floats, shape: tuple[int, ...], zeros: tuple[Image, Image] | None = None
) -> tuple[Image, Image]:
    """An image of this shape, read from `picture` through a homography, and 255 where that is inside it.

    `zeros` are arrays to put the two in.
    """
    rows, columns = shape
    image, in_view = zeros or (np.zeros((*shape, *picture.shape[2:]), np.uint8), np.zeros(shape, np.uint8))
    x, y = (round(shift) for shift in to_picture[:2, 2].tolist())
    if abs(to_picture - translation(x, y)).max() < 1e-9:
        part = picture[max(y, 0) : max(y + rows, 0), max(x, 0) : max(x + columns, 0)]
        place = np.s_[max(-y, 0) : max(-y, 0) + part.shape[0], max(-x, 0) : max(-x, 0) + part.shape[1]]
        image[place], in_view[place] = part, 255
        return image, in_view
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpPerspective(picture, to_picture, (columns, rows), image, flags, cv2.BORDER_REPLICATE)
    outline = cv2.perspectiveTransform(corners(picture.shape[1::-1])[None], cv2.invert(to_picture)[1])
    cv2.fillConvexPoly(in_view, np.rint(outline.clip(-1e4, 1e4)).astype(np.int32), 255)
    return image, in_view


def warp_evidence(crops: Iterable[Image], to_crops: Floats, size: tuple[int, int], border: int) -> Image:
    """Signed evidence read through a homography per frame. Beyond a constant border it is 0."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    # OpenCV warps no signed bytes, so the sign bit is flipped there and back.
    views = [
        cv2.warpPerspective(
            crop.view(np.uint8) ^ 128, warp, size, flags=flags, borderMode=border, borderValue=128
        )
        for crop, warp in zip(crops, to_crops, strict=True)
    ]
    return (np.array(views, np.uint8) ^ 128).view(np.int8)
