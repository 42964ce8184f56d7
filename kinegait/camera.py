"""Points through homographies."""

import numpy as np

from kinegait.conventions import Floats


def transform(homography: Floats, points: Floats) -> Floats:
    """Map [..., point, xy] through [..., 3, 3]."""
    mapped = points @ np.swapaxes(homography[..., :2], -1, -2) + homography[..., None, :, 2]
    return mapped[..., :2] / mapped[..., 2:]
