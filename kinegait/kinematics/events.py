"""Heel strikes and toe-offs of the fitted feet, timed between frames."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import ANKLE, HEEL, TOE, Floats
from kinegait.kinematics.contacts import find_contacts, walking_speed
from kinegait.trajectories import Trajectories

# A sole that is within this many degrees of level as it lands is flat.
FLAT_DEG = 4.0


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


def find_events(walk: Trajectories) -> list[Event]:
    """Heel strikes and toe-offs in order of time. There is none where the leg was not measured.

    Parameters
    ----------
    walk : Trajectories

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> (walk,) = kinegait.extract(simulate().masks, fps=30).trajectories
    >>> [event.leg for event in find_events(walk) if event.kind == "heel_strike"][:4]
    [1, 0, 1, 0]
    """
    speed = walking_speed(walk.clock, walk.advance)
    if not speed > 0:
        return []
    events = []
    for leg in range(2):
        ankle, toe = (walk.points[:, leg, point] @ np.array([1, 1j]) for point in (ANKLE, TOE))
        if walk.backwards:
            # With time reversed it is close to a forward walk, in which leaving is landing.
            rewound = find_contacts(
                -walk.clock[::-1], -ankle[::-1].conj(), -toe[::-1].conj(), speed, walk.gait
            )
            leavings, landings = (-times for times in rewound)
        else:
            landings, leavings = find_contacts(walk.clock, ankle, toe, speed, walk.gait)
        events += [_event(walk, leg, "heel_strike", clock) for clock in landings]
        events += [_event(walk, leg, "toe_off", clock) for clock in leavings]
    return sorted(events, key=lambda event: event.clock)


def _event(walk: Trajectories, leg: int, kind: str, clock: float) -> Event:
    def at(values: Floats) -> list[float]:
        return [float(np.interp(clock, walk.clock, column)) for column in values.T]

    (heel_x, heel_y), (toe_x, toe_y) = at(walk.points[:, leg, HEEL]), at(walk.points[:, leg, TOE])
    point, contact = TOE, None
    if kind == "heel_strike":
        point, pitch = HEEL, np.degrees(np.arctan2(toe_y - heel_y, abs(toe_x - heel_x)))
        if np.isfinite(pitch):
            contact = "heel" if pitch > FLAT_DEG else "toe" if pitch < -FLAT_DEG else "flat"
    frame, x, y = at(np.column_stack([walk.frames, walk.pixels[:, leg, point]]))
    return Event(leg, kind, frame, float(clock), (x, y), heel_x if point == HEEL else toe_x, contact)
