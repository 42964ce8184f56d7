"""Which way the body faces, whichever way it travels."""

import numpy as np

from kinegait.floor.course import Course
from kinegait.floor.side_view import CELL

# Heights of the toes, ankles, knees and hips, in body heights.
STRIPS = ((0.0, 0.03), (0.09, 0.13), (0.26, 0.31), (0.47, 0.53))
# In body heights. Forward walkers' toes and knees lead by about twice this.
CLEAR_LEAD = 0.025


def lead(course: Course) -> float:
    """How far, on average, the toes are ahead of the ankles and the knees of the line from ankle to hip."""
    masses = np.array([course.view.band(*strip).sum(axis=(0, 1)) for strip in STRIPS])
    toes, ankles, knees, hips = CELL * (masses @ np.arange(masses.shape[1])) / (masses.sum(axis=1) + 1e-6)
    return float((toes - ankles) + (knees - (ankles + hips) / 2))


def looks_forward(course: Course) -> bool:
    return lead(course) > CLEAR_LEAD
