"""Findings and gaps, as sentences."""

from itertools import groupby

from kinegait.conventions import SIDES
from kinegait.display.rows import ROWS
from kinegait.kinematics.estimates import Estimates
from kinegait.kinematics.findings import Finding


def headline(finding: Finding) -> str:
    return ", ".join([finding.name, *(["both legs"] if len(finding.sides) == len(SIDES) else finding.sides)])


def describe(finding: Finding, estimates: Estimates, height_m: float | None) -> tuple[str, str]:
    """A heading, and the figures behind it."""
    row = ROWS[finding.parameter].in_metres(height_m)
    if finding.sides or finding.between_legs:
        values = ", ".join(f"{side} {row.with_unit(estimates.value(row.key, side))}" for side in SIDES)
    else:
        values = row.with_unit(estimates.value(row.key))
    if finding.between_legs:
        healthy = f"healthy legs differ by less than {row.with_unit(estimates.side_limit(row.key))}"
    else:
        low, high = estimates.healthy_range(row.key)
        healthy = f"healthy {row.text(low)} to {row.with_unit(high)}"
    return headline(finding), f"{row.label}: {values}; {healthy}."


def not_judged(missing: dict[str, list[str]]) -> str:
    by_legs = groupby(sorted(missing, key=missing.__getitem__), missing.__getitem__)
    return "; ".join(
        (f"on the {legs[0]}, " if legs else "") + ", ".join(name.lower() for name in names)
        for legs, names in by_legs
    )
