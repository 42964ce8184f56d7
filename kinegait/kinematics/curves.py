"""Joint angles against percent of the gait cycle, as tables."""

import numpy as np
import pandas as pd

from kinegait.conventions import SIDES
from kinegait.kinematics.cycles import CURVES, CYCLE_PCT, WalkCycles, alike, split_cycles

ANGLE_COLUMNS = [f"{curve}_deg" for curve in CURVES]


def gait_cycles(angles: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """101 rows per cycle, which is known by its `walk`, `side` and the `frame` of its heel strike."""
    return _cycle_table(split_cycles(angles, events))


def _cycle_table(walks: list[WalkCycles]) -> pd.DataFrame:
    tables = [
        pd.DataFrame(
            {"walk": walk.walk, "side": cycle.side, "frame": cycle.frame, "cycle_pct": CYCLE_PCT}
            | dict(zip(ANGLE_COLUMNS, cycle.curves.T, strict=True))
        )
        for walk in walks
        for cycle in walk.cycles
        if np.isfinite(cycle.curves).any()
    ]
    columns = ["walk", "side", "frame", "cycle_pct", *ANGLE_COLUMNS]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns, dtype=float)


def mean_cycle(angles: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    """Each leg's mean and SD over cycles and walks, as `left_knee_deg` and `left_knee_sd_deg`.

    The index is `cycle_pct`. Backward walks are left out if there are forward ones.
    """
    cycles = _cycle_table(alike(split_cycles(angles, events)))
    columns = {}
    for side in SIDES:
        by_percent = cycles[cycles["side"] == side].groupby("cycle_pct")
        for curve in CURVES:
            columns[f"{side}_{curve}_deg"] = by_percent[f"{curve}_deg"].mean()
            columns[f"{side}_{curve}_sd_deg"] = by_percent[f"{curve}_deg"].std()
    return pd.DataFrame(columns, index=pd.Index(CYCLE_PCT, name="cycle_pct"))
