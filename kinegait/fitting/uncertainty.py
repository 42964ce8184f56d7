"""How far each angle may be from the truth."""

import numpy as np

from kinegait.conventions import Floats
from kinegait.fitting.equations import Solution
from kinegait.fitting.fit import Fit
from kinegait.model.pose import joint_angles

DRAWS = 48
# For hip, knee and ankle. The solver's own doubt counts this many times, since neighbouring vertices and
# frames err together, and this many degrees are added for where the joints lie within the flesh.
INFLATION, UNSEEN_DEG = np.array([2.1, 2.05, 1.9]), np.array([1.0, 1.5, 0.8])
# Under this confidence the fit may have lost the leg, which the solver does not know.
USUAL_CONFIDENCE = 0.68


def angle_uncertainty(fit: Fit, solution: Solution, confidence: Floats) -> Floats:
    """[frame, leg, joint] one SD in degrees, from draws of the posterior."""
    draws = fit.spline.at_frames(joint_angles(solution.draw(DRAWS)))
    own = np.degrees(np.sqrt(np.square(draws).mean(axis=1)))
    doubt = USUAL_CONFIDENCE / np.clip(confidence, 0.1, USUAL_CONFIDENCE)
    return np.hypot(INFLATION * own * doubt[..., None], UNSEEN_DEG)
