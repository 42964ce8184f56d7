"""The likeliest trail of footprints: clear ones, at steps of about one length."""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Ints
from kinegait.floor import CELL

# In body heights: from a shuffle, where the heel only just passes the other toe, to a runner's.
STEP_LENGTHS = np.geomspace(0.18, 0.75, 12)
SHORTEST_STEP = 0.14
# In units of a typical footprint's clearness: the cost of a step exp(1) times too long or short,
# of each footprint, and at most of one that is not there because something hid it.
IRREGULARITY_COST, FOOTPRINT_COST, HIDDEN_COST = 2.5, 0.2, 0.25


def find_trail(profile: Floats) -> Floats:
    """Fractional columns of the heels, given how much each column looks like one."""
    if not (profile > 0).any():
        return np.empty(0)
    clearness = np.clip(profile / np.percentile(profile[profile > 0], 90), -HIDDEN_COST, 1.3)
    trails = [_best_trail(clearness - FOOTPRINT_COST, step / CELL) for step in STEP_LENGTHS]
    heels = np.clip(max(trails, key=lambda trail: trail[0])[1], 1, len(profile) - 2)
    before, at, after = profile[heels - 1], profile[heels], profile[heels + 1]
    return heels.astype(float) + np.clip(
        0.5 * (after - before) / np.maximum(2 * at - before - after, 1e-9), -1, 1
    )


def _best_trail(gains: Floats, usual_step: float) -> tuple[float, Ints]:
    steps = np.arange(round(max(SHORTEST_STEP / CELL, 0.5 * usual_step)), round(1.7 * usual_step))
    totals, previous = _chain(gains.astype(float), steps, IRREGULARITY_COST * np.log(steps / usual_step) ** 2)
    heels = [totals.argmax()]
    while previous[heels[-1]] >= 0:
        heels.append(previous[heels[-1]])
    return totals.max(), np.array(heels[::-1])


@kernel
def _chain(gains: Floats, steps: Ints, costs: Floats) -> tuple[Floats, Ints]:
    """For each column, the best total of a trail that ends there, and the footprint before it."""
    totals, previous = gains.copy(), np.full(len(gains), -1)
    for column in range(len(gains)):
        for choice in range(len(steps)):
            origin = column - steps[choice]
            if origin >= 0 and totals[origin] - costs[choice] + gains[column] > totals[column]:
                totals[column], previous[column] = totals[origin] - costs[choice] + gains[column], origin
    return totals, previous
