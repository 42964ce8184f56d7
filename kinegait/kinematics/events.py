"""Heel strikes and toe-offs of the fitted feet, timed between frames."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import HEEL, TOE, Floats
from kinegait.kinematics.contacts import heel_strikes, toe_offs
from kinegait.trajectories import Trajectories

# A foot lands ahead of the pelvis (1) and leaves behind it (-1). On the wrong side by more than
# FURTHEST_ASTRAY body heights, the event is only the fit settling.
KINDS = (("heel_strike", HEEL, heel_strikes, 1), ("toe_off", TOE, toe_offs, -1))
FURTHEST_ASTRAY = 0.1


@dataclass(frozen=True)
class Event:
    """contact: what a heel strike lands on, "heel", "flat" or "toe", where that is known."""

    leg: int
    kind: str
    frame: float
    clock: float
    pixel: tuple[float, float]
    advance: float
    contact: str | None = None


def walking_speed(walk: Trajectories) -> float:
    """Body heights per tick of the clock."""
    rows = walk.measured.any(axis=1)
    return float(np.polyfit(walk.clock[rows], walk.advance[rows], 1)[0])


def find_events(walk: Trajectories) -> list[Event]:
    """In order of time. There is none where the foot was not measured."""
    events: list[Event] = []
    if walk.measured.any(axis=1).sum() < 3:
        return events
    speed, pelvis = walking_speed(walk), walk.advance
    for leg in range(2):
        for kind, point, find, side in KINDS:
            path = walk.points[:, leg, point]
            columns: Floats = np.column_stack([walk.frames, walk.pixels[:, leg, point], path[:, 0]])
            for clock in find(walk.clock, path, speed):
                frame, x, y, advance = (float(np.interp(clock, walk.clock, column)) for column in columns.T)
                if side * (advance - np.interp(clock, walk.clock, pelvis)) > -FURTHEST_ASTRAY:
                    events.append(Event(leg, kind, frame, float(clock), (x, y), advance))
    return _alternating(sorted(events, key=lambda event: event.clock), walk)


def _alternating(events: list[Event], walk: Trajectories) -> list[Event]:
    """A foot in view throughout cannot land twice, or leave twice, in a row: the first one counts."""
    kept: list[Event] = []
    last: dict[int, Event] = {}
    for event in events:
        before = last.get(event.leg)
        if before is not None and before.kind == event.kind:
            between = (walk.clock > before.clock) & (walk.clock < event.clock)
            if np.isfinite(walk.points[between, event.leg, HEEL:]).all():
                continue
        kept.append(event)
        last[event.leg] = event
    return kept
