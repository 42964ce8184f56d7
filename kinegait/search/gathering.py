"""The search, from the pass to the stride to the frame.

First every template votes, at every stride that it can be stretched to, for a walk with even steps and
for limps. The best of each distinct cadence then try their neighbours: another template for either leg,
other step lengths and step times. Throughout, each frame's phase may drift from the steady one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinegait.calibration import Course
from kinegait.conventions import HIP, Floats
from kinegait.search.reading import Reading
from kinegait.search.side_view import CELL, SideView, view_side
from kinegait.search.template import Template
from kinegait.search.voting import gather, leg_spans, vote
from kinegait.silhouettes import Silhouettes
from kinegait.smoothing import smoothed

PHASES = np.arange(32) / 32
# The strides that a template is tried at, as shares of its own.
STRETCHES = (0.8, 1.0, 1.22)
STRIDES = np.geomspace(0.1, 2.0, 18)
SPLITS = (0.5, 0.72, 0.95)
# Longer steps than this, in body heights, are not a limp's.
LONGEST_UNEVEN_STEP = 0.5
# In cells: how far the hips may be from the middle of the trunk.
SHIFTS = np.array([-4, -1, 2])
# Votes are shares of the legs' area. A phase that runs at twice the steady rate costs this much.
DRIFT_COST = 0.3
# What a reading must gain to be believed for each body height by which it is uneven, and if it has two
# templates, goes backwards, or has the floor slide under someone who travels.
UNEVEN_COST, MIXED_COST, BACKWARDS_COST, BELT_COST = 0.12, 0.006, 0.03, 0.04
# Whoever covers more body heights than the first is not on a treadmill; with less than the second, they are.
MOST_TRAVEL_IN_PLACE, LEAST_TRAVEL = 1.5, 0.12
# In body heights: the trunk's surging is averaged over this much travel.
SURGE_SPAN = 0.12
# Readings are rivals if their cadences differ by more than this share.
SAME_CADENCE = 0.2
# Rivals this close to the best are looked into, up to this many.
CLOSE_MARGIN, MOST_RIVALS = 0.08, 3
NEIGHBOUR_ROUNDS = 3


@dataclass(frozen=True)
class Candidate:
    """A reading of the pass, on a course whose x runs the way the walker faces.

    phase: [frame] of leg 0, in cycles. It falls if they walk backwards.
    shift: how far the hips are ahead of the course's advance.
    score: the share of the legs' silhouette that the reading covers, less what it covers of the scenery.
    accumulator: [frame, phase] each frame's votes.
    """

    reading: Reading
    course: Course
    phase: Floats
    shift: float
    in_place: bool
    score: float
    accumulator: Floats

    @property
    def cycles(self) -> float:
        return float(self.phase[-1] - self.phase[0])

    def is_rival_of(self, other: "Candidate") -> bool:
        alike = self.course.camera.facing == other.course.camera.facing
        return not alike or abs(self.cycles - other.cycles) > SAME_CADENCE * abs(other.cycles)


@dataclass(frozen=True)
class Search:
    """candidates: the best of each distinct reading, best first. view: the side view that voted for it."""

    candidates: list[Candidate]
    view: SideView


class _Voters:
    """The frames of a pass, seen on one course."""

    def __init__(self, course: Course, view: SideView, clock: Floats) -> None:
        self.course, self.view, self.clock = course, view, clock
        self.sums, self.girth = view.sums(), view.girth()
        self.area = max(float(view.areas().sum()), 1.0)
        self.travel = float(np.ptp(course.advance))
        frames = SURGE_SPAN * len(clock) / max(self.travel, 1.0)
        self.advance = smoothed(clock, course.advance, frames)

    def turned_round(self) -> "_Voters":
        return _Voters(self.course.turned_round(), self.view.turned_round(), self.clock)

    def poll(
        self, readings: Sequence[Reading], cadences: Sequence[float | None], shifts: Floats = SHIFTS
    ) -> list[Candidate]:
        """The best phases and shift of each reading, at each cadence.

        A cadence is the cycles in the pass of someone on a belt. With None the floor stands still, so
        that the feet must land one stride apart, and the distance walked gives the phase.
        """
        points = np.array([reading.place(PHASES) for reading in readings])
        points -= points[:, :, :, HIP].real.mean(axis=2)[..., None, None]
        if self.course.whole:
            points /= np.array([reading.stature for reading in readings])[:, None, None, None]
        spans = leg_spans(points, self.girth)
        candidates = []
        for reading, poses in zip(readings, spans, strict=True):
            accumulators = np.ascontiguousarray(vote(self.sums, poses, shifts).transpose(1, 2, 0)) / self.area
            for cadence in cadences:
                stride = reading.stride / (reading.stature if self.course.whole else 1)
                steady = self.advance / stride if cadence is None else cadence * self.course.progress
                steps = np.round(steady * len(PHASES)).astype(int)
                cost = DRIFT_COST / (abs(steps[-1] - steps[0]) + 1)
                results = [gather(accumulator, steps, cost) for accumulator in accumulators]
                best = max(range(len(shifts)), key=lambda shift: results[shift][0])
                score, drifts = results[best]
                phase = steady + drifts / len(PHASES)
                score -= _implausibility(reading, phase, cadence is not None and self.travel > LEAST_TRAVEL)
                shift = float(shifts[best] * CELL)
                candidates.append(
                    Candidate(
                        reading, self.course, phase, shift, cadence is not None, score, accumulators[best]
                    )
                )
        return candidates

    def cadences(self) -> list[float | None]:
        """Those worth trying. On a belt, the legs open and close once a step or, in a step-to gait, a stride."""
        cadences: list[float | None] = [None] if self.travel > LEAST_TRAVEL else []
        if self.travel < MOST_TRAVEL_IN_PLACE:
            cells = self.view.evidence[::2, ::3].reshape(-1, len(self.clock))
            cells = cells - cells.mean(axis=1, keepdims=True)
            rates = np.arange(1.2, len(self.clock) / 3, 0.2)
            turns = np.exp(2j * np.pi * np.outer(self.course.progress, rates)).astype(np.complex64)
            power = np.square(cells @ turns.view(np.float32)).sum(axis=0).reshape(-1, 2).sum(axis=1)
            cadences += [rates[power.argmax()] * share for share in (0.5, 1, 0.25)]
        return cadences


def gather_evidence(
    silhouettes: Silhouettes, courses: Sequence[Course], family: Sequence[Template]
) -> Search:
    polls = [_Voters(course, view_side(silhouettes, course), silhouettes.clock) for course in courses]
    plain = [Reading((template, template), template.stride) for template in family]
    even = _at_all_strides(plain)
    if len(polls) > 1:
        polls.sort(key=lambda voters: -max(c.score for c in voters.poll(plain, voters.cadences())))
    voters = polls[0]
    cadences = voters.cadences()
    turned = voters.turned_round()

    found = voters.poll(even, cadences)
    # Facing the other way is, for someone who travels, walking backwards. On a belt, either may be.
    found += turned.poll(plain if cadences == [None] else even, cadences)
    on_belt = [-cadence for cadence in cadences[-3:-2] if cadence is not None]
    if on_belt:
        found += voters.poll(plain, on_belt) + turned.poll(plain, on_belt)
    best = max(found, key=lambda candidate: candidate.score)
    by_facing = {each.course.camera.facing: each for each in (voters, turned)}
    uneven = [
        replace(reading, split=split)
        for reading in even
        for split in SPLITS[1:]
        if reading.gait == "walking" and reading.stride * split < LONGEST_UNEVEN_STEP
    ]
    found += by_facing[best.course.camera.facing].poll(uneven, cadences)

    rivals = _rivals(found)
    close = [rival for rival in rivals[:MOST_RIVALS] if rival.score > rivals[0].score - CLOSE_MARGIN]
    improved = [_improve(rival, by_facing[rival.course.camera.facing], family) for rival in close]
    rivals = _rivals(improved + rivals[len(close) :])[:MOST_RIVALS]
    return Search(
        [_settled(rival, silhouettes.clock) for rival in rivals],
        by_facing[rivals[0].course.camera.facing].view,
    )


def _at_all_strides(plain: list[Reading]) -> list[Reading]:
    """Each template about its own stride, and the nearest one at the strides that this leaves out."""
    readings = [replace(reading, stride=reading.stride * by) for reading in plain for by in STRETCHES]
    for stride in STRIDES:
        if min(abs(np.log(stride / reading.stride)) for reading in readings) > np.log(STRIDES[1] / STRIDES[0]) / 2:
            nearest = min(plain, key=lambda reading: abs(np.log(stride / reading.stride)))
            readings.append(replace(nearest, stride=stride))
    return readings


def _rivals(candidates: Iterable[Candidate]) -> list[Candidate]:
    rivals: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        if len(rivals) <= MOST_RIVALS and all(candidate.is_rival_of(better) for better in rivals):
            rivals.append(candidate)
    return rivals


def _improve(best: Candidate, voters: _Voters, family: Sequence[Template]) -> Candidate:
    """Climb to the best of the neighbouring readings."""
    for _ in range(NEIGHBOUR_ROUNDS):
        reading, cadence = best.reading, best.cycles if best.in_place else None
        if not best.in_place:
            walked = (voters.advance[-1] - voters.advance[0]) * (
                reading.stature if voters.course.whole else 1
            )
            reading = replace(
                reading,
                stride=float(np.clip(walked / best.cycles, reading.stride / 1.3, reading.stride * 1.3)),
            )
        shift = round(best.shift / CELL)
        (centred,) = voters.poll([reading], [cadence], shift + np.arange(-2, 3))
        shifts = np.array([round(centred.shift / CELL)])
        others = voters.poll(list(_neighbours(reading, family)), [cadence], shifts)
        better = max([best, centred, *others], key=lambda candidate: candidate.score)
        if better is best or better is centred:
            return better
        best = better
    return best


def _neighbours(reading: Reading, family: Sequence[Template]) -> Iterator[Reading]:
    first, second = reading.templates
    for template in family:
        if abs(np.log(reading.stride / template.stride)) < 0.6:
            pairs = {(template, template): None}
            if template.gait == reading.gait:
                pairs |= dict.fromkeys([(template, second), (first, template)])
            yield from (replace(reading, templates=pair) for pair in pairs if pair != reading.templates)
    for sign in (-1, 1):
        for change in (0.05, 0.12):
            yield replace(reading, split=reading.split + sign * change)
            yield replace(reading, lag=float(np.clip(reading.lag + sign * change * 0.7, 0.3, 0.7)))
        yield replace(reading, stride=reading.stride * 1.08**sign)


def _implausibility(reading: Reading, phase: Floats, slides: bool) -> float:
    return (
        UNEVEN_COST * reading.stride * (abs(reading.split - 0.5) + abs(reading.lag - 0.5))
        + MIXED_COST * (reading.templates[0] is not reading.templates[1])
        + BACKWARDS_COST * (phase[-1] < phase[0])
        + BELT_COST * slides
    )


def _settled(candidate: Candidate, clock: Floats) -> Candidate:
    """With a smooth phase, and on a course of the walker's own size, over a floor that stands still."""
    course, reading = candidate.course, candidate.reading
    course = replace(course, advance=course.advance + candidate.shift)
    if course.whole:
        course = course.enlarged(1 / reading.stature)
    phase = smoothed(clock, candidate.phase, 0.1 * len(clock) / max(abs(candidate.cycles), 0.5))
    if candidate.in_place:
        course = course.on_belt(np.polyfit(course.progress, reading.stride * phase - course.advance, 1)[0])
    return replace(candidate, course=course, phase=phase, shift=0.0)
