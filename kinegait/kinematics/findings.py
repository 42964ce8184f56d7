"""What lies beyond healthy walking. A finding describes a measurement, and names no cause."""

from dataclasses import dataclass

from kinegait.conventions import SIDES
from kinegait.kinematics.estimates import FINDING_SDS, RANGE_SDS, Estimates
from kinegait.norms import normal_value

LOW, HIGH = -1, 1


@dataclass(frozen=True)
class Pattern:
    """A parameter that is too LOW or too HIGH. It is not listed for a leg that shows one `implied_by`."""

    name: str
    parameter: str
    direction: int
    implied_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    """`sides` are the legs that show a pattern. `between_legs`: it is the difference that stands out."""

    name: str
    parameter: str
    sides: tuple[str, ...] = ()
    between_legs: bool = False


OVERALL = [
    Pattern("Slow walking", "speed_heights_s", LOW),
    Pattern("Low cadence", "cadence_steps_per_min", LOW),
    Pattern("Long double support", "double_support_pct", HIGH),
    Pattern("Forward lean", "trunk_lean_deg", HIGH),
    Pattern("Backward lean", "trunk_lean_deg", LOW),
]
PER_LEG = [
    Pattern("Short step", "step_length_heights", LOW),
    Pattern("Crouch", "knee_stance_min_deg", HIGH),
    Pattern("Knee hyperextension", "knee_stance_min_deg", LOW),
    Pattern("Knee bent on landing", "knee_at_strike_deg", HIGH, ("Crouch",)),
    Pattern("Stiff knee", "knee_max_deg", LOW),
    Pattern("Little knee movement", "knee_range_deg", LOW, ("Stiff knee",)),
    Pattern("Toe-walking", "foot_midstance_deg", LOW),
    Pattern("Foot drop", "ankle_swing_deg", LOW, ("Toe-walking",)),
    Pattern("Flat or toe-first landing", "foot_at_strike_deg", LOW, ("Toe-walking", "Foot drop")),
    Pattern("Excess dorsiflexion", "ankle_max_deg", HIGH),
    Pattern("Little ankle movement", "ankle_range_deg", LOW, ("Toe-walking",)),
    Pattern("Limited hip extension", "hip_min_deg", HIGH),
    Pattern("Thigh raised high", "hip_max_deg", HIGH, ("Crouch",)),
    Pattern("Little hip movement", "hip_range_deg", LOW, ("Limited hip extension",)),
]
# What a difference between the legs is called where neither leg is out of the ordinary by itself.
UNEVEN = {
    "step_length_heights": "Uneven step lengths",
    "step_time_pct": "Uneven step times",
    "stance_pct": "Uneven stance",
    **{pattern.parameter: f"Uneven {pattern.parameter.split('_')[0]} angles" for pattern in PER_LEG[1:]},
}


def find(estimates: Estimates) -> list[Finding]:
    """Nothing is found in running or in walking backwards, for which there are no norms."""
    if not estimates.walks_forward:
        return []
    found = [Finding(one.name, one.parameter) for one in OVERALL if _beyond(estimates, one, None)]
    uneven = {name for name in UNEVEN if abs(_difference(estimates, name)) > estimates.side_limit(name)}
    shown: dict[str, set[str]] = {side: set() for side in SIDES}
    unexplained = set(uneven)
    for pattern in PER_LEG:
        sides = [side for side in SIDES if _beyond(estimates, pattern, side)]
        between_legs = not sides and pattern.parameter in uneven
        if between_legs:
            sides = _worse_leg(estimates, pattern)
        if sides:
            unexplained.discard(pattern.parameter)
        if listed := tuple(side for side in sides if not shown[side] & set(pattern.implied_by)):
            found.append(Finding(pattern.name, pattern.parameter, listed, between_legs))
        for side in sides:
            shown[side].add(pattern.name)
    return found + [Finding(text, name, (), True) for name, text in UNEVEN.items() if name in unexplained]


def unmeasured(estimates: Estimates) -> dict[str, list[str]]:
    """The patterns that could not be looked for, each with the legs that lack it, if not both."""
    missing: dict[str, list[str]] = {
        one.name: [] for one in OVERALL if estimates.value(one.parameter) is None
    }
    checks = [(one.name, one.parameter) for one in PER_LEG]
    for name, parameter in [*checks, *((UNEVEN[key], key) for key in ("step_time_pct", "stance_pct"))]:
        if sides := [side for side in SIDES if estimates.value(parameter, side) is None]:
            missing[name] = sides if len(sides) == 1 and name not in UNEVEN.values() else []
    return missing


def _beyond(estimates: Estimates, pattern: Pattern, side: str | None) -> bool:
    value = estimates.value(pattern.parameter, side)
    low, high = estimates.healthy_range(pattern.parameter, side, FINDING_SDS)
    return value is not None and bool(value < low if pattern.direction == LOW else value > high)


def _difference(estimates: Estimates, name: str) -> float:
    left, right = (estimates.value(name, side) for side in SIDES)
    return 0 if left is None or right is None else left - right


def _worse_leg(estimates: Estimates, pattern: Pattern) -> list[str]:
    """Of two that differ, the one that shows the pattern, if it departs from healthy more than the other."""
    mean, sd = normal_value(pattern.parameter, estimates.speed)
    departure = {
        side: pattern.direction * ((estimates.value(pattern.parameter, side) or 0) - mean) for side in SIDES
    }
    better, worse = sorted(SIDES, key=departure.__getitem__)
    return [worse] if departure[worse] > max(RANGE_SDS * sd, -departure[better]) else []
