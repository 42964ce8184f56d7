"""Cholesky's method for a banded matrix with a border. A band is [row, from the diagonal on]."""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats
from kinegait.fitting.spline import ORDER
from kinegait.model import Pose

# Of the knots' band. The compiler unrolls a loop whose length it knows.
WIDTH = ORDER * len(Pose)
# A footprint's column fades along the walk, to subnormal numbers, which some processors are slow at.
NEGLIGIBLE = np.float32(1e-15)


@kernel
def factorise(band: Floats) -> Floats:
    """The band of U, where U'U is the matrix. It has NaN unless that is positive definite."""
    size, width = len(band), WIDTH
    # Zeros beyond the band let every loop have the same length.
    factor, sums = np.zeros((size + 3, 2 * width + 3)), np.empty(width)
    for row in range(size):
        for column in range(width):
            sums[column] = band[row, column]
        # Four rows at a time, to load and store the sums less often.
        for back in range(min(width - 1, row), 0, -4):
            above = row - back
            a, b = factor[above, back:], factor[above + 1, back - 1 :]
            c, d = factor[above + 2, max(back - 2, 0) :], factor[above + 3, max(back - 3, 0) :]
            p, q, r, s = a[0], b[0], c[0], d[0]
            for column in range(width):
                sums[column] -= p * a[column] + q * b[column] + r * c[column] + s * d[column]
        scale = 1 / np.sqrt(sums[0])
        for column in range(min(width, size - row)):
            factor[row, column] = sums[column] * scale
    return factor[:size, :width].copy()


@kernel
def eliminate(factor: Floats, border: Floats) -> None:
    """In place, inverse(U') border. LAPACK goes a column at a time, which is several times slower."""
    size, width = factor.shape
    sums, own = np.empty(border.shape[1], np.float32), np.zeros(width + 3, np.float32)
    for row in range(size):
        for column in range(len(sums)):
            sums[column] = border[row, column]
        reach = min(width - 1, row)
        for back in range(reach):
            own[back] = factor[row - 1 - back, back + 1]
        for back in range(0, reach, 4):
            a, b = border[row - 1 - back], border[max(row - 2 - back, 0)]
            c, d = border[max(row - 3 - back, 0)], border[max(row - 4 - back, 0)]
            p, q, r, s = own[back], own[back + 1], own[back + 2], own[back + 3]
            for column in range(len(sums)):
                sums[column] -= p * a[column] + q * b[column] + r * c[column] + s * d[column]
        scale = np.float32(1 / factor[row, 0])
        for column in range(len(sums)):
            value = sums[column] * scale
            border[row, column] = value if abs(value) > NEGLIGIBLE else np.float32(0)


@kernel
def substitute(factor: Floats, vectors: Floats) -> Floats:
    """In place, inverse(U) times each of [vector, row]."""
    size, width = factor.shape
    for row in range(size - 1, -1, -1):
        beyond = factor[row, 1 : min(width, size - row)]
        for vector in vectors:
            total, later = vector[row], vector[row + 1 :]
            for column in range(len(beyond)):
                total -= beyond[column] * later[column]
            vector[row] = total / factor[row, 0]
    return vectors


def factorise_full(matrix: Floats) -> Floats:
    """As `factorise`, of a full matrix."""
    size = len(matrix)
    skewed = np.zeros(size * (size + 1))
    try:
        skewed[: size * size] = np.linalg.cholesky(matrix).T.ravel()
    except np.linalg.LinAlgError:
        skewed[:] = np.nan
    return skewed.reshape(size, -1)
