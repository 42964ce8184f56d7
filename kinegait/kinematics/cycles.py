"""Cutting walks into gait cycles, each from a heel strike to the same leg's next."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from kinegait.conventions import JOINTS, SIDES, Floats
from kinegait.kinematics.resampling import (
    CYCLE_PCT,
    mean_of_seen,
    one_cycle,
    period_from_curves,
    pieced_cycle,
)
from kinegait.kinematics.steadiness import HESITATION, Spell, odd_step_spells, slow_spells

LEG_CURVES = (*JOINTS, "hip_trunk")
CURVES = (*LEG_CURVES, "trunk_lean")
CURVE_COLUMNS = {side: [*(f"{side}_{curve}_deg" for curve in LEG_CURVES), "trunk_lean_deg"] for side in SIDES}
HIP_COLUMNS = [f"{side}_hip_x_px" for side in SIDES]
COLUMNS_READ = {"walk", "frame", "time_s", "advance", *HIP_COLUMNS}.union(*CURVE_COLUMNS.values())
# A longer wait between two like events, in usual strides, means that one between them went unseen.
LONGEST_STRIDE = 1.5
# Slowing down is part of a turn if a walk the other way follows within this many strides.
LONGEST_TURN = 3
DROPPED = "dropped"
# What a table of events is taken to say where it lacks the column.
EVENT_DEFAULTS: dict[str, Any] = {
    "contact": None,
    "gait": "walking",
    "backwards": False,
    "walker": 1,
    DROPPED: False,
}


@dataclass(frozen=True)
class Cycle:
    """What one leg does from a heel strike on. Whatever was not seen is NaN.

    Durations are on the walk's clock and lengths in body heights.

    duration, length: to this leg's next strike. span: that duration, or else the walk's usual one.
    step_duration, step_length: since the other leg's strike.
    other_off, other_strike, toe_off: how long until these follow.
    curves: [percent, curve] in degrees, as CURVES lists them.
    left_out, step_left_out: why the stride or the step is in no mean, or "".
    """

    side: str = ""
    frame: float = np.nan
    start: float = np.nan
    contact: str | None = None
    duration: float = np.nan
    span: float = np.nan
    length: float = np.nan
    step_duration: float = np.nan
    step_length: float = np.nan
    other_off: float = np.nan
    other_strike: float = np.nan
    toe_off: float = np.nan
    curves: Floats = field(default_factory=lambda: np.full((len(CYCLE_PCT), len(CURVES)), np.nan))
    left_out: str = ""
    step_left_out: str = ""


@dataclass(frozen=True)
class WalkCycles:
    """One walk. Its clock runs from `start` to `end`, in seconds if it is `timed`, else in frames.

    frames: its first and its last.
    speed: body heights per unit of the clock, while the walk is steady.
    periods: every steady stride time that was seen, between heel strikes or between toe-offs.
    heading: 1 to the right in the picture, -1 to the left.
    """

    walk: int = 1
    frames: tuple[int, int] = (0, 0)
    timed: bool = False
    gait: str = "walking"
    backwards: bool = False
    walker: int = 1
    start: float = np.nan
    end: float = np.nan
    heading: float = np.nan
    speed: float = np.nan
    periods: Floats = field(default_factory=lambda: np.empty(0))
    cycles: list[Cycle] = field(default_factory=list)

    @property
    def period(self) -> float:
        return float(mean_of_seen(self.periods))

    @property
    def walks_forward(self) -> bool:
        """Whether norms apply."""
        return self.gait == "walking" and not self.backwards


@dataclass(frozen=True)
class _Leg:
    """One leg's heel strikes as rows and on the walk's clock, its toe-offs, and its [frame, curve] angles."""

    side: str
    rows: list[dict[str, Any]]
    strikes: Floats
    toe_offs: Floats
    curves: Floats


def split_cycles(angles: pd.DataFrame, events: pd.DataFrame) -> list[WalkCycles]:
    """The cycles of each walk in the tables of an `Analysis`."""
    # Out of the tables at once: pandas takes longer over each operation than NumPy does over a walk.
    columns = {name: angles[name].to_numpy(float, na_value=np.nan) for name in COLUMNS_READ if name in angles}
    names = events.columns.tolist()
    records = (EVENT_DEFAULTS | dict(zip(names, row, strict=True)) for row in events.to_numpy(object))
    events_of = defaultdict(list)
    for record in sorted(records, key=lambda record: record["frame"]):
        events_of[record["walk"]].append(record)
    order = np.argsort(columns["walk"], kind="stable")[: np.isfinite(columns["walk"]).sum()]
    numbers, firsts = np.unique(columns["walk"][order], return_index=True)
    walks = [
        _split_walk(int(walk), {name: values[rows] for name, values in columns.items()}, events_of[walk])
        for walk, rows in zip(numbers, np.split(order, firsts)[1:], strict=True)
    ]
    for i, (before, after) in enumerate(pairwise(walks.copy())):
        soon = after.start - before.end < LONGEST_TURN * before.period
        if soon and before.heading == -after.heading and before.backwards == after.backwards:
            walks[i], walks[i + 1] = _turning(walks[i], "stopping"), _turning(after, "starting")
    return walks


def alike(walks: list[WalkCycles]) -> list[WalkCycles]:
    """The walks that may be averaged: one person's, of one gait, and all forwards or all backwards.

    Forwards goes before backwards; then the most heel strikes decide.
    """
    strikes: Counter[tuple[int, str, bool]] = Counter()
    for walk in [walk for walk in walks if not walk.backwards] or walks:
        strikes[walk.walker, walk.gait, walk.backwards] += len(walk.cycles)
    return [
        walk for walk in walks if (walk.walker, walk.gait, walk.backwards) == strikes.most_common(1)[0][0]
    ]


def _split_walk(walk: int, angles: dict[str, Floats], rows: list[dict[str, Any]]) -> WalkCycles:
    """From one walk's columns of the angles, and its rows of the events."""
    timed = bool(np.isfinite(angles["time_s"]).all())
    clock_name = "time_s" if timed else "frame"
    clock, advance = angles[clock_name], angles["advance"]
    left, right = (_leg(side, angles, rows, clock_name) for side in SIDES)

    repeats = [times for leg in (left, right) for times in (leg.strikes, leg.toe_offs)]
    waits = np.concatenate([np.diff(times) for times in repeats])
    if len(waits):
        period = waits[waits < (1 + HESITATION) * np.quantile(waits, 0.5, method="lower")].mean()
    else:
        period = period_from_curves(clock, left.curves[:, : len(JOINTS)], right.curves[:, : len(JOINTS)])
    cycles = _leg_cycles(left, right, clock, period) + _leg_cycles(right, left, clock, period)
    cycles.sort(key=lambda cycle: cycle.frame)
    steps = np.array(
        [(c.start - c.step_duration, c.start, c.step_length, c.side == "left") for c in cycles], float
    ).reshape(-1, 4)
    starts, ends, lengths, is_left = steps[np.isfinite(steps).all(axis=1)].T
    spells = slow_spells(clock, advance, period) + odd_step_spells(
        starts, ends, lengths, is_left == 1, period
    )
    cycles = _marked(cycles, spells, period)

    spells += [Spell(c.start, c.start + c.span, DROPPED) for c in cycles if c.left_out == DROPPED]
    periods = [cycle.duration for cycle in cycles if not cycle.left_out and np.isfinite(cycle.duration)]
    periods += [
        end - start
        for leg in (left, right)
        for start, end in pairwise(leg.toe_offs)
        if end - start < (1 + HESITATION) * period and not _reason(spells, start, end - start)
    ]
    facts = rows[0] if rows else EVENT_DEFAULTS
    hip_x = mean_of_seen(np.array([angles.get(name, np.nan * clock) for name in HIP_COLUMNS]))
    hip_x = hip_x[np.isfinite(hip_x)]
    return WalkCycles(
        walk=walk,
        frames=(int(angles["frame"].min()), int(angles["frame"].max())),
        timed=timed,
        gait=str(facts["gait"]),
        backwards=bool(facts["backwards"]),
        walker=int(facts["walker"]),
        start=clock[0],
        end=clock[-1],
        heading=np.sign(hip_x[-1] - hip_x[0]) if len(hip_x) else np.nan,
        speed=_speed(clock, advance, spells) if len(waits) else _end_to_end_speed(clock, advance),
        periods=np.array(periods or ([] if spells or np.isnan(period) else [period])),
        cycles=cycles,
    )


def _leg(side: str, angles: dict[str, Floats], events: list[dict[str, Any]], clock_name: str) -> _Leg:
    strikes, offs = (
        [row for row in events if (row["side"], row["event"]) == (side, kind)]
        for kind in ("heel_strike", "toe_off")
    )
    strike_times, off_times = (np.array([row[clock_name] for row in rows], float) for rows in (strikes, offs))
    return _Leg(
        side,
        strikes,
        strike_times,
        off_times,
        np.column_stack([angles[name] for name in CURVE_COLUMNS[side]]),
    )


def _leg_cycles(leg: _Leg, other: _Leg, clock: Floats, period: float) -> list[Cycle]:
    durations = np.diff(leg.strikes, append=np.inf)
    whole = durations < LONGEST_STRIDE * period
    cycles = []
    for i, (start, row) in enumerate(zip(leg.strikes, leg.rows, strict=True)):
        span = durations[i] if whole[i] else period
        curves = (one_cycle if whole.any() else pieced_cycle)(clock, leg.curves, start, span)
        before = np.searchsorted(other.strikes, start) - 1
        stepped = before >= 0 and not start - other.strikes[before] >= period
        dropped = DROPPED if row[DROPPED] else ""
        cycles.append(
            Cycle(
                side=leg.side,
                frame=row["frame"],
                start=start,
                contact=row["contact"] if isinstance(row["contact"], str) else None,
                duration=durations[i] if whole[i] else np.nan,
                span=span,
                length=leg.rows[i + 1]["advance"] - row["advance"] if whole[i] else np.nan,
                step_duration=start - other.strikes[before] if stepped else np.nan,
                step_length=row["advance"] - other.rows[before]["advance"] if stepped else np.nan,
                other_off=_wait(other.toe_offs, start, within=span / 2),
                other_strike=_wait(other.strikes, start, within=span),
                toe_off=_wait(leg.toe_offs, start, within=span),
                curves=curves if whole[i] or not whole.any() else np.full_like(curves, np.nan),
                left_out=dropped,
                step_left_out=dropped,
            )
        )
    return cycles


def _wait(events: Floats, start: float, within: float) -> float:
    """Until the next of the events, unless that is known to be too late."""
    following = np.searchsorted(events, start, side="right")
    wait = events[following] - start if following < len(events) else np.nan
    return np.nan if wait >= within else wait


def _marked(cycles: list[Cycle], spells: list[Spell], period: float) -> list[Cycle]:
    marked = [
        replace(
            cycle,
            left_out=cycle.left_out
            or _reason(spells, cycle.start, cycle.span)
            or "pausing" * bool(cycle.duration > (1 + HESITATION) * period),
            step_left_out=cycle.step_left_out or _reason(spells, cycle.start - cycle.step_duration / 2, 0),
        )
        for cycle in cycles
    ]
    whole = [i for i, cycle in enumerate(cycles) if np.isfinite(cycle.duration) and not cycle.left_out]
    if whole and all(marked[i].left_out for i in whole):
        # Someone who manages only a few steps is still measured, on the best of them.
        best = max(whole, key=lambda i: cycles[i].length / cycles[i].duration)
        marked[best] = replace(marked[best], left_out="")
    return marked


def _reason(spells: list[Spell], start: float, span: float) -> str:
    """A stride is steady if both of its steps are, at their middles."""
    middles = start + span * np.array([0.25, 0.75])
    return next((spell.reason for spell in spells if spell.holds(middles).any()), "")


def _turning(walk: WalkCycles, reason: str) -> WalkCycles:
    def renamed(why: str) -> str:
        return "turning" if why == reason else why

    cycles = [
        replace(cycle, left_out=renamed(cycle.left_out), step_left_out=renamed(cycle.step_left_out))
        for cycle in walk.cycles
    ]
    return replace(walk, cycles=cycles)


def _end_to_end_speed(clock: Floats, advance: Floats) -> float:
    """Over about one stride, the surges cancel between its ends but would tilt a fitted line."""
    seen = np.isfinite(advance)
    return np.diff(advance[seen]).sum() / np.ptp(clock[seen]) if seen.sum() > 1 else np.nan


def _speed(clock: Floats, advance: Floats, spells: list[Spell]) -> float:
    """One slope through every steady stretch, because the trunk surges and slows within each step."""
    unsteady = np.zeros(len(clock), bool)
    for spell in spells:
        unsteady |= spell.holds(clock)
    steady, stretches = np.isfinite(advance) & ~unsteady, np.cumsum(unsteady)
    _, stretch, sizes = np.unique(stretches[steady], return_inverse=True, return_counts=True)
    times = clock[steady] - (np.bincount(stretch, clock[steady]) / sizes)[stretch]
    return float(times @ advance[steady] / (times @ times)) if times.any() else np.nan
