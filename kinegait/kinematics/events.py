"""Heel strikes and toe-offs of the fitted feet, timed between frames."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import HEEL, HIP, TOE, Floats
from kinegait.kinematics.measurement import PerFrame
from kinegait.motion.contacts import heel_strikes, toe_offs

# A foot lands ahead of the pelvis (1) and leaves behind it (-1). On the wrong side by more than
# FURTHEST_ASTRAY body heights, the event is only the fit settling.
KINDS = (("heel_strike", HEEL, heel_strikes, 1), ("toe_off", TOE, toe_offs, -1))
FURTHEST_ASTRAY = 0.1


@dataclass(frozen=True)
class Event:
    leg: int
    kind: str
    frame: float
    clock: float
    pixel: tuple[float, float]
    advance: float


def walking_speed(series: PerFrame) -> float:
    """Body heights per tick of the clock."""
    rows = series.measured.any(axis=1)
    return float(np.polyfit(series.clock[rows], series.ground[rows, :, HIP, 0].mean(axis=1), 1)[0])


def find_events(series: PerFrame) -> list[Event]:
    """In order of time. There is none where the foot was not measured."""
    events: list[Event] = []
    if series.measured.any(axis=1).sum() < 3:
        return events
    speed, pelvis = walking_speed(series), series.ground[:, :, HIP, 0].mean(axis=1)
    for leg in range(2):
        for kind, point, find, side in KINDS:
            path = np.where(series.measured[:, leg, None], series.ground[:, leg, point], np.nan)
            columns: Floats = np.column_stack([series.frames, series.pixels[:, leg, point], path[:, 0]])
            for clock in find(series.clock, path, speed):
                frame, x, y, advance = (float(np.interp(clock, series.clock, column)) for column in columns.T)
                if side * (advance - np.interp(clock, series.clock, pelvis)) > -FURTHEST_ASTRAY:
                    events.append(Event(leg, kind, frame, float(clock), (x, y), advance))
    return _alternating(sorted(events, key=lambda event: event.clock), series)


def _alternating(events: list[Event], series: PerFrame) -> list[Event]:
    """A foot in view throughout cannot land twice, or leave twice, in a row: the first one counts."""
    kept: list[Event] = []
    last: dict[int, Event] = {}
    for event in events:
        before = last.get(event.leg)
        if before is not None and before.kind == event.kind:
            between = (series.clock > before.clock) & (series.clock < event.clock)
            if (
                series.measured[between, event.leg].all()
                and np.isfinite(series.ground[between, event.leg]).all()
            ):
                continue
        kept.append(event)
        last[event.leg] = event
    return kept
