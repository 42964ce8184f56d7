"""Joint angles against percent of the gait cycle, as tables."""

import numpy as np
import pandas as pd

from kinegait.conventions import SIDES
from kinegait.kinematics.cycles import CURVES, WalkCycles, alike, split_cycles
from kinegait.kinematics.resampling import CYCLE_PCT, mean_curves

ANGLE_COLUMNS = [f"{curve}_deg" for curve in CURVES]


def gait_cycles(angles: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each stride's angles from 0 to 100% of its cycle.

    Parameters
    ----------
    angles, events : DataFrame
        Those of an `Analysis`.

    Returns
    -------
    DataFrame
        101 rows per cycle, which is known by its `walk`, `side` and the `frame` of its heel strike.
        `left_out` says why a cycle is in no mean.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> clip = simulate()
    >>> set(gait_cycles(clip.angles, clip.events).groupby("frame").size())
    {101}
    """
    tables = [
        pd.DataFrame(
            {"walk": walk.walk, "side": cycle.side, "frame": cycle.frame, "cycle_pct": CYCLE_PCT}
            | dict(zip(ANGLE_COLUMNS, cycle.curves.T, strict=True))
            | {"left_out": cycle.left_out}
        )
        for walk in split_cycles(angles, events)
        for cycle in walk.cycles
        if np.isfinite(cycle.curves).any()
    ]
    columns = ["walk", "side", "frame", "cycle_pct", *ANGLE_COLUMNS, "left_out"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns, dtype=float)


def mean_cycle(angles: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each leg's mean and SD over the steady strides of the walks that may be averaged.

    Parameters
    ----------
    angles, events : DataFrame
        Those of an `Analysis`.

    Returns
    -------
    DataFrame
        By `cycle_pct`, with columns such as `left_knee_deg` and `left_knee_sd_deg`.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> clip = simulate()
    >>> bool(65 < mean_cycle(clip.angles, clip.events)["left_knee_deg"].idxmax() < 80)
    True
    """
    return pooled_cycle(alike(split_cycles(angles, events)))


def pooled_cycle(walks: list[WalkCycles]) -> pd.DataFrame:
    columns = {}
    for side in SIDES:
        kept = [c.curves for walk in walks for c in walk.cycles if c.side == side and not c.left_out]
        cycles = np.reshape(kept, (-1, len(CYCLE_PCT), len(CURVES)))
        for curve, mean, each in zip(CURVES, mean_curves(cycles).T, cycles.T, strict=True):
            columns[f"{side}_{curve}_deg"] = mean
            columns[f"{side}_{curve}_sd_deg"] = pd.DataFrame(each).std(axis=1).to_numpy()
    return pd.DataFrame(columns, index=pd.Index(CYCLE_PCT, name="cycle_pct"))
