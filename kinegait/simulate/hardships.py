"""What real filming does to a clean clip, for tests and benchmarks of the segmentation.

Each hardship takes float32 frames [frame, row, column, BGR] and the walker's coverage
[frame, row, column] from 0 to 1, and returns the spoilt frames. The walker's angles stay the same.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from kinegait.conventions import Image

Hardship = Callable[[Image, Image], Image]


def spoil(name: str, frames: Image, masks: Image) -> Image:
    """uint8 frames with one of `HARDSHIPS`. `masks` is non-zero on the walker, or their soft coverage."""
    spoilt = HARDSHIPS[name](frames.astype(np.float32), masks.astype(np.float32) / masks.max())
    return spoilt.clip(0, 255).astype(np.uint8)


def _extent(masks: Image) -> tuple[float, float]:
    """The row of the floor, and the walker's height."""
    rows = np.flatnonzero((masks.max(axis=2) > 0.5).mean(axis=0) > 0.3)
    return float(rows[-1]), float(rows[-1] - rows[0])


def _warp(image: Image, matrix: ArrayLike, border: int = cv2.BORDER_CONSTANT) -> Image:
    return cv2.warpAffine(image, np.array(matrix, float), image.shape[1::-1], borderMode=border)


def _blend(under: Image, over: Image, share: Image) -> Image:
    return under + share[..., None] * (over - under)


def _shadow(lean: float, squash: float, aside: float, blur: float, depth: float) -> Hardship:
    """The walker's outline, sheared and squashed about the floor. Lengths are in body heights."""

    def cast(frames: Image, masks: Image) -> Image:
        floor, height = _extent(masks)
        matrix = np.array([[1, -lean, lean * floor + aside * height], [0, squash, (1 - squash) * floor]])
        shadows = np.array([cv2.GaussianBlur(_warp(mask, matrix), (0, 0), blur * height) for mask in masks])
        return frames * (1 - depth * shadows * (1 - masks))[..., None]

    return cast


def _mirror_floor(frames: Image, masks: Image) -> Image:
    flip = np.array([[1, 0, 0], [0, -1, 2 * _extent(masks)[0]]])
    return np.array(
        [
            _blend(f, _warp(f, flip), 0.45 * _warp(m, flip) * (1 - m))
            for f, m in zip(frames, masks, strict=True)
        ]
    )


def _motion_blur(frames: Image, masks: Image) -> Image:
    streak = int(0.035 * _extent(masks)[1]) | 1, 1
    return np.array(
        [
            _blend(frame, cv2.blur(frame, streak), cv2.dilate(mask, np.ones(streak[::-1], np.uint8)))
            for frame, mask in zip(frames, masks, strict=True)
        ]
    )


def _flicker(frames: Image, masks: Image) -> Image:
    """Mains lighting through a rolling shutter: bands that crawl down the picture."""
    time, rows = np.arange(len(frames))[:, None], np.linspace(0, 1, frames.shape[1])
    return frames * (1 + 0.08 * np.sin(2.1 * time) + 0.06 * np.sin(15 * rows - 0.9 * time))[..., None, None]


def _lights_dim(frames: Image, masks: Image) -> Image:
    frames[len(frames) // 2 :] *= (0.5, 0.6, 0.7)
    return frames


def _low_light(frames: Image, masks: Image) -> Image:
    return 0.22 * frames + 4 * np.random.default_rng(0).standard_normal(frames.shape, np.float32)


def _grey(frames: Image, masks: Image) -> Image:
    return frames.mean(axis=3, keepdims=True).repeat(3, axis=3)


def _plant(frames: Image, masks: Image) -> Image:
    """A bush as tall as the walker, which sways behind them."""
    (floor, height), random = _extent(masks), np.random.default_rng(0)
    leaves = np.zeros((*frames.shape[1:3], 4), np.float32)
    for x, y, angle, shade in random.uniform((-0.25, 0.1, 0, 0.5), (0.25, 1, 180, 1.5), (250, 4)):
        leaf = (0.4 * frames.shape[2] + x * height, floor - y * height), (0.08 * height, 0.03 * height), angle
        cv2.ellipse(leaves, leaf, (35 * shade, 105 * shade, 45 * shade, 1), cv2.FILLED)
    for index, (frame, mask) in enumerate(zip(frames, masks, strict=True)):
        lean = 0.05 * np.sin(0.23 * index)
        swayed = _warp(leaves, [[1, -lean, lean * floor], [0, 1, 0]])
        frames[index] = _blend(frame, swayed[..., :3], swayed[..., 3] * (1 - mask))
    return frames


def _post(frames: Image, masks: Image) -> Image:
    middle, half = frames.shape[2] // 2, int(0.05 * _extent(masks)[1])
    frames[:, :, middle - half : middle + half] = (60, 70, 120)
    return frames


def _companion(frames: Image, masks: Image) -> Image:
    """Someone farther off, in other colours, who walks the other way."""
    floor, height = _extent(masks)
    farther = [[-0.7, 0, 0.85 * frames.shape[2]], [0, 0.7, 0.3 * floor - 0.15 * height]]
    return np.array(
        [
            _blend(frame, _warp(frame[..., [1, 2, 0]], farther), _warp(mask, farther) * (1 - mask))
            for frame, mask in zip(frames, masks, strict=True)
        ]
    )


def _shake(frames: Image, masks: Image) -> Image:
    rows, columns = frames.shape[1:3]
    for index, frame in enumerate(frames):
        matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), 1.2 * np.sin(0.11 * index), 1.08)
        matrix[:, 2] += 0.012 * columns * np.sin(np.array([0.17, 0.39]) * index + 1)
        frames[index] = _warp(frame, matrix, cv2.BORDER_REFLECT)
    return frames


def _pan(frames: Image, masks: Image) -> Image:
    """A window half as wide as the picture, which keeps up with the walker."""
    rows, columns = frames.shape[1:3]
    weights = masks.sum(axis=1) + 1e-6
    time = np.arange(len(frames))
    path = np.polyval(np.polyfit(time, weights @ np.arange(columns) / weights.sum(axis=1), 1), time)
    return np.array(
        [
            cv2.getRectSubPix(frame, (columns // 2, rows), (x, (rows - 1) / 2))
            for frame, x in zip(frames, path.clip(columns / 4, columns * 3 / 4), strict=True)
        ]
    )


HARDSHIPS: dict[str, Hardship] = {
    "none": lambda frames, _: frames,
    "soft wall shadow": _shadow(lean=0.1, squash=0.9, aside=0.12, blur=0.04, depth=0.4),
    "hard wall shadow": _shadow(lean=0.35, squash=0.8, aside=0, blur=0.004, depth=0.55),
    "hard floor shadow": _shadow(lean=0.6, squash=-0.25, aside=0, blur=0.004, depth=0.55),
    "mirror floor": _mirror_floor,
    "motion blur": _motion_blur,
    "flicker": _flicker,
    "lights dim halfway": _lights_dim,
    "low light": _low_light,
    "grey": _grey,
    "swaying plant": _plant,
    "post": _post,
    "companion": _companion,
    "shaking camera": _shake,
    "panning camera": _pan,
}
