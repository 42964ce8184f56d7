"""Names, orders and array types that every stage shares. See docs/results.md for the coordinates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SIDES = ("left", "right")
SIDE_COLOURS = {"left": "#d1362f", "right": "#1668c4"}  # as gait labs draw them
JOINTS = ("hip", "knee", "ankle")
POINTS = (*JOINTS, "heel", "toe")
HIP, KNEE, ANKLE, HEEL, TOE = range(len(POINTS))

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complex128]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Image = NDArray[Any]

# Results and galleries record this. It changes with any change of the fit that moves the angles.
MODEL = "0.2.0"
