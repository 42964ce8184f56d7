"""Gait parameters per stride, per side and overall. docs/parameters.md defines each."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegait.conventions import JOINTS, SIDES, Floats, Ints
from kinegait.kinematics.cycles import CURVES, LEG_CURVES, Cycle, WalkCycles, alike, split_cycles
from kinegait.kinematics.resampling import CYCLE_PCT, mean_of_seen
from kinegait.norms import normal_band

Parameters = dict[str, float | None]
# Columns with a value per heel strike.
Measures = dict[str, NDArray[Any]]

# With fewer strides, an SD says more about chance than about the walker.
FEWEST_STRIDES_FOR_VARIABILITY = 10
# In percent of a walking cycle.
LOADING = slice(0, 35)  # the knee's first peak is over by then
SINGLE_SUPPORT = slice(15, 50)
FOOT_FLAT = slice(15, 26)
LATE_SWING = slice(85, 96)
CONTACTS = ("heel", "flat", "toe")
ASYMMETRIES = {
    "step_time": "step_time_pct",
    "step_length": "step_length_heights",
    "stance": "stance_pct",
    "swing": "swing_pct",
    **{f"{joint}_range": f"{joint}_range_deg" for joint in JOINTS},
}
VARIABILITIES = {"stride_time": "stride_time_s", "stride_length": "stride_length_heights"}
NORMAL_MEAN = np.column_stack([normal_band(joint, CYCLE_PCT)[0] for joint in JOINTS])


def gait_parameters(angles: pd.DataFrame, events: pd.DataFrame, height_m: float | None = None) -> Parameters:
    """The parameters of one walk, or of several together, from their steady strides.

    Parameters
    ----------
    angles, events : DataFrame
        Those of an `Analysis`. Only walks of one person, gait and direction are averaged.
    height_m : float, optional
        The walker's height, which gives each length a twin in metres.

    Returns
    -------
    dict
        By names that end in their unit. What was not measured is None.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> clip = simulate(speed_m_s=1.2, height_m=1.75)
    >>> round(gait_parameters(clip.angles, clip.events, height_m=1.75)["speed_m_s"], 1)
    1.2
    """
    return pooled_parameters(alike(split_cycles(angles, events)), height_m)


def pooled_parameters(walks: list[WalkCycles], height_m: float | None = None) -> Parameters:
    strides = steady_measures(walks)
    values = np.column_stack([strides[name] for name in MEASURES])
    means = np.array([mean_of_seen(values[strides["side"] == side]) for side in SIDES])
    left, right, both = (dict(zip(MEASURES, row, strict=True)) for row in (*means, mean_of_seen(means)))
    second = 1 if walks and walks[0].timed else np.nan
    period = mean_of_seen(np.concatenate([[], *(walk.periods for walk in walks)]))
    speed = mean_of_seen(np.array([walk.speed for walk in walks]))
    parameters = {"cadence_steps_per_min": 120 / period * second, **both}
    parameters |= {"stride_time_s": period * second, "speed_heights_s": speed * second}
    if np.isnan(both["stride_length_heights"]):  # no foot was seen to land twice
        parameters["stride_length_heights"] = speed * period
    for name, column in ASYMMETRIES.items():
        parameters[f"{name}_asymmetry_pct"] = 100 * (left[column] - right[column]) / (both[column] or np.nan)
    for name, column in VARIABILITIES.items():
        parameters[f"{name}_cv_pct"] = _variability(strides[column], strides["walk"])
    whole = [cycle for walk in walks for cycle in walk.cycles if np.isfinite(cycle.duration)]
    parameters["strides"] = sum(not cycle.left_out for cycle in whole)
    parameters["strides_left_out"] = len(whole) - parameters["strides"]
    for side, measures in zip(SIDES, (left, right), strict=True):
        parameters |= {f"{side}_{name}": value for name, value in measures.items()}
    parameters = _with_metres(parameters, height_m)
    return {name: float(value) if np.isfinite(value) else None for name, value in parameters.items()}


def steady_measures(walks: list[WalkCycles]) -> Measures:
    """Each heel strike's `walk`, `side` and measures, with NaN for a step or a stride that is left out."""
    pairs = [(cycle, walk) for walk in walks for cycle in walk.cycles]
    values = np.reshape([list(_measure(*pair).values()) for pair in pairs], (-1, len(MEASURES)))
    of_step = np.char.startswith(MEASURES, "step_")
    for row, (cycle, _) in zip(values, pairs, strict=True):
        row[np.where(of_step, bool(cycle.step_left_out), bool(cycle.left_out))] = np.nan
    return dict(zip(MEASURES, values.T, strict=True)) | {
        "walk": np.array([walk.walk for _, walk in pairs], int),
        "side": np.array([cycle.side for cycle, _ in pairs], str),
    }


def stride_table(angles: pd.DataFrame, events: pd.DataFrame, height_m: float | None = None) -> pd.DataFrame:
    """A row per heel strike: the step that it ends and the stride that it starts.

    Parameters
    ----------
    angles, events : DataFrame
        Those of an `Analysis`.
    height_m : float, optional
        The walker's height, which gives each length a twin in metres.

    Returns
    -------
    DataFrame
        `left_out` and `step_left_out` say why the stride or the step is in no mean: "starting",
        "stopping", "turning", "pausing" or "dropped".

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> clip = simulate()
    >>> stride_table(clip.angles, clip.events)["side"].tolist()[:3]
    ['right', 'left', 'right']
    """
    return stride_rows(split_cycles(angles, events), height_m)


def stride_rows(walks: list[WalkCycles], height_m: float | None) -> pd.DataFrame:
    measures = _with_metres(dict.fromkeys(MEASURES, np.nan), height_m)
    rows = [
        {"walk": walk.walk, "side": cycle.side, "frame": cycle.frame}
        | _with_metres(_measure(cycle, walk), height_m)
        | {"left_out": cycle.left_out, "step_left_out": cycle.step_left_out}
        for walk in walks
        for cycle in walk.cycles
    ]
    return pd.DataFrame(rows, columns=["walk", "side", "frame", *measures, "left_out", "step_left_out"])


def _measure(cycle: Cycle, walk: WalkCycles) -> dict[str, float]:
    second = 1 if walk.timed else np.nan
    # Going backwards the toe lands first, so neither the phases of stance nor the norms apply.
    forward = np.nan if walk.backwards else 1
    walking, running = (1, np.nan) if walk.walks_forward else (np.nan, forward)
    percent = 100 / cycle.span
    measures = {
        "stride_time_s": cycle.duration * second,
        "step_time_s": cycle.step_duration * second,
        "step_time_pct": 100 * cycle.step_duration / walk.period,
        "stride_length_heights": cycle.length,
        "step_length_heights": cycle.step_length,
        "speed_heights_s": cycle.length / cycle.duration * second,
        "stance_pct": cycle.toe_off * percent * forward,
        "swing_pct": (100 - cycle.toe_off * percent) * forward,
        "single_support_pct": (cycle.other_strike - cycle.other_off) * percent * walking,
        "double_support_pct": (cycle.other_off + cycle.toe_off - cycle.other_strike) * percent * walking,
        "contact_time_s": cycle.toe_off * second * forward,
        "flight_time_s": np.maximum(cycle.other_strike - cycle.toe_off, 0) * second * running,
    }
    for contact in CONTACTS:
        measures[f"{contact}_contact_pct"] = 100.0 * (cycle.contact == contact) if cycle.contact else np.nan
    measures |= _landmarks(cycle.curves[:, : len(LEG_CURVES)])
    measures["knee_loading_max_deg"] *= forward
    hip, knee, ankle = cycle.curves[:, : len(JOINTS)].T
    foot = hip - knee + ankle
    measures |= {
        "knee_stance_min_deg": knee[SINGLE_SUPPORT].min() * walking,
        "ankle_swing_deg": ankle[LATE_SWING].mean() * walking,
        "foot_at_strike_deg": foot[0],
        "foot_midstance_deg": foot[FOOT_FLAT].mean() * walking,
        "trunk_lean_deg": cycle.curves[:-1, CURVES.index("trunk_lean")].mean(),
    }
    squares = ((cycle.curves[:, : len(JOINTS)] - NORMAL_MEAN) ** 2).mean(axis=0) * walking
    measures |= {f"{joint}_gvs_deg": np.sqrt(square) for joint, square in zip(JOINTS, squares, strict=True)}
    measures["gait_profile_score_deg"] = np.sqrt(squares.mean())
    return measures


def _landmarks(curves: Floats) -> dict[str, float]:
    """Of [percent, curve] angles. A cycle with a gap has no extremes, for they may lie in the gap."""
    landmarks = {"knee_loading_max_deg": curves[LOADING, JOINTS.index("knee")].max()}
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


MEASURES = list(_measure(Cycle(), WalkCycles()))
