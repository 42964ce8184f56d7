"""Gaussian averages over time."""

import cv2
import numpy as np

from kinegait.conventions import Floats


def blurred(values: Floats, sd: float) -> Floats:
    """[frame, ...] summed over the frames around, by Gaussian weights with `sd` in frames."""
    weights = cv2.getGaussianKernel(2 * int(min(3 * sd, len(values)) + 1) + 1, max(sd, 0.1))
    flat = np.ascontiguousarray(values, float).reshape(len(values), -1)
    pooled = cv2.sepFilter2D(flat, -1, np.ones(1), weights, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(pooled, float).reshape(values.shape)


def averaged(values: Floats, sd: float, weights: Floats | None = None) -> Floats:
    """The weighted mean of [frame, ...] about each frame."""
    weights = np.ones(values.shape) if weights is None else weights
    return blurred(values * weights, sd) / np.maximum(blurred(weights, sd), 1e-9)


def smoothed(clock: Floats, values: Floats, sd: float) -> Floats:
    """[frame] values that rise or fall steadily, averaged without flattening their ends."""
    about = clock - clock.mean()
    trend = values.mean() + about * (about @ values / (about @ about))
    return trend + averaged(values - trend, sd)
