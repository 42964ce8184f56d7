"""Elliptic Fourier Descriptors of closed paths, parameterised by phase (0 to 1 over a cycle).

Descriptors are [..., term, xy]: the centre (a0, b0), then the cosine and the sine of each harmonic.
"""

import numpy as np

from kinegait.conventions import Floats


def describe(phase: Floats, path: Floats, harmonics: int) -> Floats:
    """Least-squares descriptors of a path [..., sample, xy]."""
    return np.linalg.pinv(_waves(phase, harmonics)) @ path


def trace(descriptors: Floats, phase: Floats) -> Floats:
    """The path about its centre, [..., sample, xy]: Fx and Fy of Bouchrika and Nixon's equation 2."""
    return _waves(phase, descriptors.shape[-2] // 2)[:, 1:] @ descriptors[..., 1:, :]


def position(shape: Floats, centre: Floats, scales: Floats, rotation: Floats) -> Floats:
    """Their equation 1: scale a traced shape [..., xy] along each axis, turn it, and move it."""
    x, y = np.moveaxis(shape * scales, -1, 0)
    cos, sin = np.cos(rotation), np.sin(rotation)
    return centre + np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def _waves(phase: Floats, harmonics: int) -> Floats:
    turns = 2 * np.pi * np.outer(phase, np.arange(1, harmonics + 1))
    pairs = np.stack([np.cos(turns), np.sin(turns)], axis=-1).reshape(len(phase), -1)
    return np.column_stack([np.ones(len(phase)), pairs])
