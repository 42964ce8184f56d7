"""Which of the two fitted legs is the left one."""

import math

from kinegait.conventions import SIDES
from kinegait.kinematics.events import Event
from kinegait.kinematics.measurement import Measurement


def left_probability(measurement: Measurement, events: list[Event], first_strike: str | None) -> float:
    """That leg 0 is the left one. The user's word on the first heel strike settles it."""
    if first_strike is not None:
        leg = next(event.leg for event in events if event.kind == "heel_strike")
        return float(SIDES[leg] == first_strike)
    # Someone facing left shows the camera their left leg.
    log_odds = measurement.near_log_odds * (1 if measurement.facing == "left" else -1)
    return 0.5 + 0.5 * math.tanh(log_odds / 2)
