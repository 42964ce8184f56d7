"""Elliptic Fourier Descriptors of closed paths, parameterised by phase (0 to 1 over a cycle).

Descriptors are [..., term]: the centre, then the cosine and the sine of each harmonic. Like the paths,
they are complex, x + iy.
"""

import numpy as np

from kinegait.conventions import Complexes, Floats


def describe(phase: Floats, path: Complexes, harmonics: int) -> Complexes:
    """Least-squares descriptors of a path [..., sample]."""
    return path @ np.linalg.pinv(waves(phase, harmonics)).T


def trace(descriptors: Complexes, phase: Floats) -> Complexes:
    """The path [..., sample]: Bouchrika and Nixon's equation 2."""
    return descriptors @ waves(phase, descriptors.shape[-1] // 2).T


def waves(phase: Floats, harmonics: int) -> Floats:
    """[sample, term] of a Fourier series."""
    turns = np.ones((len(phase), harmonics + 1), complex)
    turns[:, 1:] = np.exp(2j * np.pi * phase)[:, None]
    terms = turns.cumprod(axis=1).view(float)[:, 1:]  # 0, then the cosine and sine of each harmonic
    terms[:, 0] = 1
    return terms
