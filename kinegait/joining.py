"""The overlapping windows of a long pass as one walk."""

from dataclasses import replace
from typing import Any

import numpy as np

from kinegait.conventions import ANKLE, HIP
from kinegait.readout import Readout
from kinegait.trajectories import SHAPES


def join(earlier: Readout, later: Readout) -> Readout | None:
    """Two windows of one long pass as one, or None if they share no measured frame."""
    first, second = earlier.walk, later.walk
    shared, here, there = np.intersect1d(first.frames, second.frames, return_indices=True)
    both = first.measured[here].all(axis=1) & second.measured[there].all(axis=1)
    if not both.any() or (first.facing, first.gait) != (second.facing, second.gait):
        return None
    shared, here, there = shared[both], here[both], there[both]
    odds = later.near_log_odds
    apart = np.diff(first.points[here, :, ANKLE, 0])
    misses = [
        abs(apart - np.diff(option.points[there, :, ANKLE, 0])).mean()
        for option in (second, second.swapped())
    ]
    if misses[1] < misses[0]:
        second, odds = second.swapped(), -odds
    cut = len(shared) // 2
    shift = (first.points[here[cut]] - second.points[there[cut]])[:, HIP].mean(axis=0)
    head, tail = first[: here[cut]], replace(second, points=second.points + shift)[there[cut] :]
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(head, name), getattr(tail, name)]) for name in SHAPES
    }
    walk = replace(first, **arrays)
    # The windows share one camera and one walker, so their errors do not average out.
    share = len(tail) / len(walk)
    return Readout(walk, (1 - share) * earlier.near_log_odds + share * odds)
