"""Gait parameters per stride, per side and overall. docs/parameters.md defines each."""

import numpy as np
import pandas as pd

from kinegait.conventions import JOINTS, KNEE, SIDES, Floats, Ints
from kinegait.kinematics.cycles import (
    CURVES,
    CYCLE_PCT,
    LEG_CURVES,
    Cycle,
    WalkCycles,
    alike,
    mean_of_seen,
    split_cycles,
)
from kinegait.norms import normal_band

# With fewer strides, an SD says more about chance than about the walker.
FEWEST_STRIDES_FOR_VARIABILITY = 10
LOADING_ENDS_PCT = 35  # the knee's first peak is over by then
ASYMMETRIES = {
    "step_time": "step_time_pct",
    "step_length": "step_length_heights",
    "stance": "stance_pct",
    "swing": "swing_pct",
    **{f"{joint}_range": f"{joint}_range_deg" for joint in JOINTS},
}
VARIABILITIES = {"stride_time": "stride_time_s", "stride_length": "stride_length_heights"}
NORMAL_MEAN = np.column_stack([normal_band(joint, CYCLE_PCT)[0] for joint in JOINTS])


def gait_parameters(
    angles: pd.DataFrame, events: pd.DataFrame, height_m: float | None = None
) -> dict[str, float | None]:
    """The parameters of one walk, or of several together; None for what was not measured."""
    walks = alike(split_cycles(angles, events))
    strides = [(cycle.side, _measure(cycle, walk)) for walk in walks for cycle in walk.cycles]
    if not strides:
        return {}
    names = list(strides[0][1])
    values = np.array([list(measures.values()) for _, measures in strides])
    sides = np.array([side for side, _ in strides])
    numbers = np.array([walk.walk for walk in walks for _ in walk.cycles])
    means = np.array([mean_of_seen(values[sides == side]) for side in SIDES])
    left, right, both = (dict(zip(names, row, strict=True)) for row in (*means, mean_of_seen(means)))

    periods = np.concatenate([walk.periods for walk in walks])
    second = 1 if walks[0].timed else np.nan
    parameters = {"cadence_steps_per_min": 120 / mean_of_seen(periods) * second, **both}
    parameters["stride_time_s"] = mean_of_seen(periods) * second
    parameters["speed_heights_s"] = np.mean([walk.speed for walk in walks]) * second
    for name, column in ASYMMETRIES.items():
        parameters[f"{name}_asymmetry_pct"] = 100 * (left[column] - right[column]) / both[column]
    for name, column in VARIABILITIES.items():
        parameters[f"{name}_cv_pct"] = _variability(values[:, names.index(column)], numbers)
    parameters["strides"] = sum(np.isfinite(cycle.duration) for walk in walks for cycle in walk.cycles)
    for side, measures in zip(SIDES, (left, right), strict=True):
        parameters |= {f"{side}_{name}": value for name, value in measures.items()}
    parameters = _with_metres(parameters, height_m)
    return {name: float(value) if np.isfinite(value) else None for name, value in parameters.items()}


def stride_table(angles: pd.DataFrame, events: pd.DataFrame, height_m: float | None = None) -> pd.DataFrame:
    """A row per heel strike: the step that it ends and the stride that it starts."""
    return pd.DataFrame(
        {"walk": walk.walk, "side": cycle.side, "frame": cycle.frame}
        | _with_metres(_measure(cycle, walk), height_m)
        for walk in split_cycles(angles, events)
        for cycle in walk.cycles
    )


def normal_parameters() -> dict[str, float]:
    """The peaks and ranges of the published mean curves."""
    return _landmarks(NORMAL_MEAN)


def _measure(cycle: Cycle, walk: WalkCycles) -> dict[str, float]:
    second = 1 if walk.timed else np.nan
    # Going backwards the toe lands first, so neither the phases of stance nor the norms apply.
    forward = np.nan if walk.backwards else 1
    measures = {
        "stride_time_s": cycle.duration * second,
        "step_time_s": cycle.step_duration * second,
        "step_time_pct": 100 * cycle.step_duration / float(mean_of_seen(walk.periods)),
        "stride_length_heights": cycle.length,
        "step_length_heights": cycle.step_length,
        "speed_heights_s": cycle.length / cycle.duration * second,
        "stance_pct": cycle.toe_off * forward,
        "swing_pct": (100 - cycle.toe_off) * forward,
        "single_support_pct": (cycle.other_strike - cycle.other_off) * forward,
        "double_support_pct": (cycle.other_off + cycle.toe_off - cycle.other_strike) * forward,
    }
    measures |= _landmarks(cycle.curves[:, : len(LEG_CURVES)])
    measures["knee_loading_max_deg"] *= forward
    measures["trunk_lean_deg"] = cycle.curves[:-1, CURVES.index("trunk_lean")].mean()
    squares = ((cycle.curves[:, : len(JOINTS)] - NORMAL_MEAN) ** 2).mean(axis=0) * forward
    measures |= {f"{joint}_gvs_deg": np.sqrt(square) for joint, square in zip(JOINTS, squares, strict=True)}
    measures["gait_profile_score_deg"] = np.sqrt(squares.mean())
    return measures


def _landmarks(curves: Floats) -> dict[str, float]:
    """Of [percent, curve] angles. A cycle with a gap has no extremes, for they may lie in the gap."""
    landmarks = {"knee_loading_max_deg": curves[:LOADING_ENDS_PCT, KNEE].max()}
    for name, curve in zip(LEG_CURVES, curves.T, strict=False):
        highest, lowest = curve.max(), curve.min()
        values = {"at_strike": curve[0], "max": highest, "min": lowest, "range": highest - lowest}
        landmarks |= {f"{name}_{landmark}_deg": value for landmark, value in values.items()}
    return landmarks


def _variability(values: Floats, walks: Ints) -> float:
    """The SD is taken about each walk's own mean: a change of pace between walks is not unsteadiness."""
    seen = np.isfinite(values)
    groups = [values[seen & (walks == walk)] for walk in np.unique(walks[seen])]
    freedom = seen.sum() - len(groups)
    if seen.sum() < FEWEST_STRIDES_FOR_VARIABILITY or not freedom:
        return np.nan
    return 100 * np.sqrt(sum(len(group) * group.var() for group in groups) / freedom) / values[seen].mean()


def _with_metres(measures: dict[str, float], height_m: float | None) -> dict[str, float]:
    """Put a twin in metres before each measure in body heights."""
    twinned = {}
    for name, value in measures.items():
        if height_m and "_heights" in name:
            twinned[name.replace("_heights", "_m")] = value * height_m
        twinned[name] = value
    return twinned
