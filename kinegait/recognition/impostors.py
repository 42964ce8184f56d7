"""The score that only a given share of impostors reach.

The upper half of an impostor's scores is close to Gaussian. Its spread is much the same everywhere, but its
middle moves with the camera, the clothes and how alike the enrolled are. Whoever a probe is, it is an
impostor to all enrolled people but one, so high runners-up show that the middle has risen. Low ones do not
lower it: an unusual walker is far from most people, and no less likely to have one look-alike.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from kinegait.conventions import Floats

# Scores are taken about the enrolled people's mean, which depends less on each of them the more there are.
GALLERY_SIZES = (1, 2, 4, 12)
RUNNERS_UP = 10


@dataclass(frozen=True)
class Impostors:
    """The Gaussian of an impostor's score against one person, over their scale, for each of GALLERY_SIZES."""

    middles: list[float]
    spreads: list[float]

    def thresholds(self, scores: Floats, false_accept: float) -> Floats:
        """[probe] what the best of its `scores` [probe, person] must exceed."""
        if not 0 < false_accept < 1:
            return np.full(len(scores), np.inf if false_accept <= 0 else -np.inf)
        people = scores.shape[1]
        steps = -1 / np.array(GALLERY_SIZES)
        middle, spread = (np.interp(-1 / people, steps, values) for values in (self.middles, self.spreads))
        count = min(RUNNERS_UP, people // 2)
        runners_up = -np.sort(np.partition(-scores, count, axis=1)[:, : count + 1], axis=1)[:, 1:]
        # Blom's approximation of where the second, third... highest of so many Gaussian draws lie.
        expected = [_deviate((rank - 0.375) / (people + 0.25)) for rank in range(2, count + 2)]
        excess = (runners_up - middle - spread * np.array(expected)).sum(axis=1)
        shift = np.maximum(excess, 0) / (count + 1)
        per_person = -np.expm1(np.log1p(-false_accept) / people)
        return middle + shift + spread * _deviate(per_person)


def _deviate(share: float) -> float:
    """In standard deviations, what this `share` of Gaussian draws exceed."""
    return -NormalDist().inv_cdf(max(share, 1e-300))
