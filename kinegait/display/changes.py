"""What has changed between two visits, beyond what filming one person twice explains."""

from dataclasses import dataclass, replace

from kinegait import norms
from kinegait.conventions import SIDES
from kinegait.display.measured import Measured
from kinegait.display.rows import OVERALL, PER_SIDE, ROWS, Row
from kinegait.display.wording import headline
from kinegait.kinematics.cautions import SURE_OF_SIDES
from kinegait.kinematics.estimates import Estimates, estimate, smallest_change
from kinegait.kinematics.findings import find


@dataclass(frozen=True)
class Visit:
    """`height_m` is None unless every visit in the comparison has one."""

    analysis: Measured
    estimates: Estimates
    height_m: float | None

    @property
    def manner(self) -> str:
        walk = self.estimates.walks[0]
        return walk.gait + " backwards" * walk.backwards

    @property
    def sure_of_sides(self) -> bool:
        pooled = {walk.walk for walk in self.estimates.walks}
        return all(one.side_confidence >= SURE_OF_SIDES for one in self.analysis.walks if one.walk in pooled)

    def row(self, key: str) -> Row:
        return ROWS[key].in_metres(self.height_m)

    def shown(self, key: str, side: str | None) -> float | None:
        return self.row(key).shown(self.estimates.value(key, side))


def visits(analyses: list[Measured]) -> list[Visit]:
    metres = all(one.settings.height_m for one in analyses)
    return [
        Visit(one, estimate(one.angles, one.events), one.settings.height_m if metres else None)
        for one in analyses
    ]


def obstacle(before: Visit, after: Visit) -> str | None:
    """Why a difference between the two would say nothing of the person."""
    if before.analysis.model != after.analysis.model:
        return (
            f"They were measured by different models ({before.analysis.model} and {after.analysis.model}), "
            "which read the same walk differently. Extract both recordings again with this version."
        )
    if before.manner != after.manner:
        return f"One shows {before.manner} and the other {after.manner}."
    return None


def least_change(before: Visit, after: Visit, key: str, side: str | None) -> float | None:
    """In the unit that is shown. None where a change cannot be judged."""
    unknown = key not in norms.rows("errors") or None in (
        before.shown(key, side),
        after.shown(key, side),
    )
    if unknown or obstacle(before, after) or (side and not (before.sure_of_sides and after.sure_of_sides)):
        return None
    return smallest_change(before.estimates, after.estimates, key, side) * after.row(key).scale


def size_of_change(before: Visit, after: Visit, key: str, side: str | None) -> float:
    """In least real changes, so that over 1 counts. 0 where it cannot be judged."""
    least = least_change(before, after, key, side)
    first, second = ((one.estimates.value(key, side) or 0) * one.row(key).scale for one in (before, after))
    return abs(second - first) / least if least else 0


def compared(visit: Visit) -> list[tuple[str, str | None]]:
    """The parameters that the page shows, each with its side."""
    gait = visit.estimates.walks[0].gait
    per_side = [(key, side) for keys in PER_SIDE[gait].values() for key in keys for side in SIDES]
    return [*((key, None) for key in OVERALL[gait]), *per_side]


def unmeasured(before: Visit, after: Visit) -> list[str]:
    gaps = [
        key for key, side in compared(before) if None in (before.shown(key, side), after.shown(key, side))
    ]
    return [ROWS[key].label for key in dict.fromkeys(gaps)]


def changes(before: Visit, after: Visit) -> list[str]:
    """As sentences, the clearest first."""
    sizes = {pair: size_of_change(before, after, *pair) for pair in compared(before)}
    sentences = []
    for key, side in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if sizes[key, side] > 1:
            verb = "rose" if (after.shown(key, side) or 0) > (before.shown(key, side) or 0) else "fell"
            first, second = (
                one.row(key).with_unit(one.estimates.value(key, side)) for one in (before, after)
            )
            sentences.append(
                f"{ROWS[key].label}{f' ({side})' if side else ''} {verb} from {first} to {second}."
            )
    return sentences


def only_in(visit: Visit, other: Visit) -> list[str]:
    """The findings of one visit that the other lacks, where that is a real change and not a near thing."""
    there = {(one.name, side) for one in find(other.estimates) for side in one.sides or (None,)}
    names = []
    for one in find(visit.estimates):
        gone = tuple(
            side
            for side in one.sides or SIDES
            if (one.name, side if one.sides else None) not in there
            and size_of_change(visit, other, one.parameter, side if one.sides or one.between_legs else None)
            > 1
        )
        if gone:
            names.append(headline(replace(one, sides=gone if one.sides else ())))
    return names
