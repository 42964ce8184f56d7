"""Cutting walks into gait cycles, each from a heel strike to the same leg's next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kinegait.conventions import JOINTS, SIDES, Floats

CYCLE_PCT = np.arange(101.0)
LEG_CURVES = (*JOINTS, "hip_trunk")
CURVES = (*LEG_CURVES, "trunk_lean")
# A longer wait between two like events, in usual strides, means that one between them went unseen.
LONGEST_STRIDE = 1.5
# Frames further apart than this, in cycles, could hide the knee's whole peak between them.
LONGEST_BRIDGE = 0.15


@dataclass(frozen=True)
class Cycle:
    """What one leg does from a heel strike on. Whatever was not seen is NaN.

    Durations are on the walk's clock and lengths in body heights.

    duration, length: to this leg's next strike.
    step_duration, step_length: since the other leg's strike.
    other_off, other_strike, toe_off: when these follow, in percent of the cycle.
    curves: [percent, curve] in degrees, as CURVES lists them.
    """

    side: str
    frame: float
    duration: float
    length: float
    step_duration: float
    step_length: float
    other_off: float
    other_strike: float
    toe_off: float
    curves: Floats


@dataclass(frozen=True)
class WalkCycles:
    """One walk. Its clock runs in seconds if it is `timed`, else in frames.

    speed: body heights per unit of the clock.
    periods: every stride time that was seen, between heel strikes or between toe-offs.
    """

    walk: int
    timed: bool
    backwards: bool
    speed: float
    periods: Floats
    cycles: list[Cycle]


@dataclass(frozen=True)
class _Leg:
    """One leg's events on the walk's clock, and its [frame, curve] angles."""

    side: str
    frames: Floats
    strikes: Floats
    footprints: Floats
    toe_offs: Floats
    curves: Floats


def split_cycles(angles: pd.DataFrame, events: pd.DataFrame) -> list[WalkCycles]:
    """The cycles of each walk in the tables of an `Analysis`."""
    return [
        _split_walk(int(walk), angles[(angles["walk"] == walk).fillna(False)], events[events["walk"] == walk])
        for walk in angles["walk"].dropna().unique()
    ]


def alike(walks: list[WalkCycles]) -> list[WalkCycles]:
    """The walks that may be averaged: the forward ones, if there are any."""
    return [walk for walk in walks if not walk.backwards] or walks


def mean_of_seen(values: Floats) -> Floats:
    """The mean along the first axis without the NaNs, or NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def _split_walk(walk: int, angles: pd.DataFrame, events: pd.DataFrame) -> WalkCycles:
    timed = bool(angles["time_s"].notna().all())
    clock_name = "time_s" if timed else "frame"
    clock = angles[clock_name].to_numpy(float)
    left, right = _legs(angles, events, clock_name)

    waits = np.concatenate([np.diff(times) for leg in (left, right) for times in (leg.strikes, leg.toe_offs)])
    usual = np.quantile(waits, 0.5, method="lower") if len(waits) else np.nan
    periods = waits[waits < LONGEST_STRIDE * usual]
    period = float(mean_of_seen(periods))

    # A line through every frame, because the trunk surges and slows within each step.
    advance = angles["advance"].to_numpy(float)
    seen = np.isfinite(advance)
    speed = np.polyfit(clock[seen], advance[seen], 1)[0] if seen.sum() > 1 else np.nan

    cycles = _leg_cycles(left, right, clock, period) + _leg_cycles(right, left, clock, period)
    cycles.sort(key=lambda cycle: cycle.frame)
    return WalkCycles(
        walk, timed, "backwards" in events and bool(events["backwards"].any()), speed, periods, cycles
    )


def _legs(angles: pd.DataFrame, events: pd.DataFrame, clock_name: str) -> list[_Leg]:
    events = events.sort_values("frame")
    frames, times, places = (events[name].to_numpy(float) for name in ("frame", clock_name, "advance"))
    is_strike = events["event"].to_numpy() == "heel_strike"
    legs = []
    for side in SIDES:
        own = events["side"].to_numpy() == side
        names = [*(f"{side}_{curve}_deg" for curve in LEG_CURVES), "trunk_lean_deg"]
        curves = np.column_stack([angles[name].to_numpy(float) for name in names])
        strike, off = own & is_strike, own & ~is_strike
        legs.append(_Leg(side, frames[strike], times[strike], places[strike], times[off], curves))
    return legs


def _leg_cycles(leg: _Leg, other: _Leg, clock: Floats, period: float) -> list[Cycle]:
    durations = np.diff(leg.strikes, append=np.inf)
    whole = durations < LONGEST_STRIDE * period
    durations = np.where(whole, durations, np.nan)
    lengths = np.where(whole, np.diff(leg.footprints, append=np.nan), np.nan)
    cycles = []
    for i, start in enumerate(leg.strikes):
        span = durations[i] if whole[i] else period
        times = start + span * CYCLE_PCT / 100
        curves = _resample(clock, leg.curves, times, LONGEST_BRIDGE * span)
        if not whole.any():
            # In a walk of three strikes one leg has no whole cycle: what led up to its strike completes one.
            before = _resample(clock, leg.curves, times - span, LONGEST_BRIDGE * span)
            curves = np.where(np.isnan(curves), before, curves)
        elif not whole[i]:
            curves[:] = np.nan
        step = np.flatnonzero((other.strikes < start) & (other.strikes > start - period))[-1:]
        cycles.append(
            Cycle(
                side=leg.side,
                frame=leg.frames[i],
                duration=durations[i],
                length=lengths[i],
                step_duration=_first(start - other.strikes[step]),
                step_length=_first(leg.footprints[i] - other.footprints[step]),
                other_off=_next_pct(other.toe_offs, start, span, within=0.5),
                other_strike=_next_pct(other.strikes, start, span, within=1),
                toe_off=_next_pct(leg.toe_offs, start, span, within=1),
                curves=curves,
            )
        )
    return cycles


def _first(values: Floats) -> float:
    return values[0] if len(values) else np.nan


def _next_pct(events: Floats, start: float, span: float, within: float) -> float:
    phases = (events - start) / span
    return 100 * _first(phases[(phases > 0) & (phases < within)])


def _resample(clock: Floats, values: Floats, times: Floats, longest_bridge: float) -> Floats:
    """Cubic Hermite interpolation, since straight lines between frames would blunt the peaks."""
    first, last = np.searchsorted(clock, times[[0, -1]])
    nearby = slice(max(first - 2, 0), last + 2)  # a treadmill walk has a thousand cycles
    clock, values = clock[nearby], values[nearby]
    before = np.clip(np.searchsorted(clock, times) - 1, 0, len(clock) - 2)
    interval = (clock[before + 1] - clock[before])[:, None]
    share = (times - clock[before])[:, None] / interval
    rise = values[before + 1] - values[before]
    slopes = np.gradient(values, clock, axis=0)
    bend = (1 - share) * (slopes[before] * interval - rise) - share * (slopes[before + 1] * interval - rise)
    curves = values[before] + share * rise + share * (1 - share) * np.nan_to_num(bend)
    return np.where((share >= 0) & (share <= 1) & (interval <= longest_bridge), curves, np.nan)
