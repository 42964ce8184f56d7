"""The frames of a pass vote on readings of it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from kinegait.calibration import Course
from kinegait.conventions import Complexes, Floats, Ints
from kinegait.search.reading import STEPS, Reading, place_cycles
from kinegait.search.side_view import CELL, SideView
from kinegait.search.voting import gather, leg_spans, tally, vote
from kinegait.smoothing import averaged, smoothed

# In cells: how far the hips may be from the middle of the trunk.
SHIFTS = np.array([-4, -1, 2])
# Votes are shares of the legs' area. A phase that runs at twice the steady rate costs this much.
DRIFT_COST = 0.3
# Frames that abstain cannot contradict a lost step, so in them all changes cost this many times more.
UNSEEN_COST = 10.0
# What a reading must gain to be believed: for each body height by which it is uneven, and if it has two
# templates, goes backwards, or has the floor slide under someone who travels.
UNEVEN_COST, MIXED_COST, BACKWARDS_COST, BELT_COST = 0.12, 0.006, 0.03, 0.04
# And for each leg whose template is a deformation. Those gaits are rare, and a far foot looks like a raised
# one.
DEFORMED_COST = 0.012
# The strides that a walker may pass through, as in starting and stopping, as shares of their usual one,
# and the cost of passing to the next, in cycles' worth of votes.
STRIDE_SHARES, CHANGE_COST = (1.2, 1.0, 0.82, 0.64, 0.47, 0.32, 0.2), 0.006
# A stride that is shorter by a factor of e costs this much, and more if it would need the legs to go faster
# than this many times their usual cadence.
ODD_STRIDE_COST, MOST_HASTE = 0.03, 1.15
# Whoever covers more body heights than the first is not on a treadmill; with less than the second, they are.
MOST_TRAVEL_IN_PLACE, LEAST_TRAVEL = 1.5, 0.12
# In body heights: the trunk's surging is averaged over this much travel.
SURGE_SPAN = 0.12
# In cycles: the phases and strides that single frames chose are averaged over this long.
SETTLING_SPAN = 0.08
# Cadences within this share of each other count the same steps.
SAME_CADENCE = 0.2

# The cycles in the pass of someone on a belt. With None the floor stands still, so that the feet must land
# one stride apart, and the distance walked gives the phase.
Cadence = float | None


@dataclass(frozen=True)
class Tally:
    """How a reading did.

    facing: of the course that it was tried on. cycles: in the pass; negative for walking backwards.
    shift: by how many cells the hips are ahead of the course's advance.
    score: the share of the legs' silhouette that the reading covers, less what it covers of the scenery.
    """

    reading: Reading
    facing: int
    cycles: float
    in_place: bool
    shift: int
    score: float

    @property
    def cadence(self) -> Cadence:
        return self.cycles if self.in_place else None

    def is_rival_of(self, other: "Tally") -> bool:
        """Whether it counts other steps, or has the walker face the other way."""
        return (
            abs(self.cycles - other.cycles) > SAME_CADENCE * abs(other.cycles) or self.facing != other.facing
        )


@dataclass(frozen=True)
class Candidate(Tally):
    """A reading that is ready for the fit.

    Attributes
    ----------
    course : Course
        Whose x runs the way the walker faces.
    phase : [frame]
        Of leg 0, in cycles. It falls if they walk backwards.
    strides : [frame]
        As shares of the reading's.
    accumulator : [frame, phase]
        Each frame's votes.
    """

    course: Course
    phase: Floats
    strides: Floats
    accumulator: Floats

    def place(self, phase: Floats) -> Complexes:
        """[frame, leg, point] as `Reading.place`, at each frame's own stride."""
        shares = np.linspace(self.strides.min(), self.strides.max() + 1e-6, 3)
        weights = np.maximum(1 - abs(self.strides - shares[:, None]) / (shares[1] - shares[0]), 0)
        placed = [self.reading.stretched(share).place(phase) for share in shares]
        return np.einsum("sf,sflp->flp", weights, placed)


class Poll:
    """The frames of a pass, seen on one course."""

    def __init__(self, course: Course, view: SideView) -> None:
        self.course, self.view = course, view
        self._sums, self._girth = view.sums() / max(float(view.areas.sum()), 1.0), view.girth
        self._dearness = np.where(view.areas > 0, 1.0, UNSEEN_COST)
        self._travel = float(np.ptp(course.advance))
        span = SURGE_SPAN * len(course.advance) / max(self._travel, 1.0)
        self._advance = smoothed(course.progress, course.advance, span)

    def turned_round(self) -> "Poll":
        turned = copy(self)
        turned.course, turned.view = self.course.turned_round(), self.view.turned_round()
        turned._sums, turned._advance = self._sums[:, -1:] - self._sums[:, ::-1], -self._advance
        return turned

    def cadences(self) -> list[Cadence]:
        """Those worth trying. On a belt the legs open once a step or, in a step-to gait, once a stride."""
        cadences: list[Cadence] = [None] if self._travel > LEAST_TRAVEL else []
        if self._travel < MOST_TRAVEL_IN_PLACE:
            progress = self.course.progress
            cells = self.view.evidence[::2, ::3].reshape(-1, len(progress))
            cells = cells - cells.mean(axis=1, keepdims=True)
            rates = np.arange(1.2, len(progress) / 3, 0.2)
            turns = np.exp(2j * np.pi * np.outer(progress, rates)).astype(np.complex64)
            power = np.square(cells @ turns.view(np.float32)).sum(axis=0).reshape(-1, 2).sum(axis=1)
            cadences += [float(rates[power.argmax()]) * share for share in (0.5, 1, 0.25)]
        return cadences

    def on(
        self, readings: Sequence[Reading], cadences: Sequence[Cadence], shifts: Ints = SHIFTS
    ) -> list[Tally]:
        """Each reading at each cadence, with its best shift and phases."""
        if not readings:
            return []
        steps = np.stack([self._steps(readings, cadence) for cadence in cadences], axis=1)
        totals, best_shifts, moves = tally(
            self._sums, self._spans(readings), shifts, steps, DRIFT_COST * self._dearness
        )
        slides = np.array([cadence is not None and self._travel > LEAST_TRAVEL for cadence in cadences])
        scores = totals - BACKWARDS_COST * (moves < 0) - BELT_COST * slides
        return [
            Tally(
                reading,
                self.course.camera.facing,
                move / len(STEPS),
                cadence is not None,
                shift,
                score - _rarity(reading),
            )
            for reading, *row in zip(
                readings, scores.tolist(), best_shifts.tolist(), moves.tolist(), strict=True
            )
            for cadence, score, shift, move in zip(cadences, *row, strict=True)
        ]

    def stride_walked(self, found: Tally) -> float:
        """The stride that its count of cycles implies, over a floor that stands still."""
        return (
            float(self._advance[-1] - self._advance[0]) * self._stature(found.reading) / (found.cycles or 1)
        )

    def stride_by_stride(self, found: Tally) -> Candidate:
        """With a stride that may change along the pass, smooth phases, and a course ready for the fit."""
        reading, cycles = found.reading, max(abs(found.cycles), 0.5)
        ladder = [reading.stretched(share) for share in STRIDE_SHARES]
        votes = np.array(
            [vote(self._sums, spans, np.array([found.shift]))[:, 0] for spans in self._spans(ladder)]
        )
        votes = np.ascontiguousarray(votes.transpose(2, 0, 1))
        steps = np.ascontiguousarray(self._steps(ladder, found.cadence).T)
        span = SETTLING_SPAN * len(steps) / cycles
        rates = averaged(np.abs(steps, dtype=float), span)
        usual = rates[:, STRIDE_SHARES.index(1)]
        haste = np.maximum(rates * usual.sum() / (usual @ usual + 1e-9) - MOST_HASTE, 0)
        costs = (DRIFT_COST * haste - ODD_STRIDE_COST * np.log(STRIDE_SHARES).clip(max=0)) / len(steps)
        net = votes - (costs * self._dearness[:, None])[..., None].astype(np.float32)
        drift_costs = DRIFT_COST * self._dearness / (cycles * len(STEPS))
        _, rungs, path = gather(net, steps, drift_costs, CHANGE_COST / cycles)
        phase = smoothed(self.course.progress, path / len(STEPS), span)

        course = replace(self.course, advance=self.course.advance + found.shift * CELL)
        course = course.enlarged(1 / self._stature(reading))
        if found.in_place:
            course = course.on_belt(
                np.polyfit(course.progress, reading.stride * phase - course.advance, 1)[0]
            )
        return Candidate(
            **vars(replace(found, cycles=float(phase[-1] - phase[0]), shift=0)),
            course=course,
            phase=phase,
            strides=averaged(np.take(STRIDE_SHARES, rungs), span),
            accumulator=votes[np.arange(len(path)), rungs],
        )

    def _stature(self, reading: Reading) -> float:
        """The view's unit, in the reading's body heights. A crouch makes the silhouette shorter."""
        return reading.stature if self.course.whole else 1.0

    def _spans(self, readings: Sequence[Reading]) -> Ints:
        return leg_spans(place_cycles(readings), np.array([*map(self._stature, readings)]), self._girth)

    def _steps(self, readings: Sequence[Reading], cadence: Cadence) -> Ints:
        """[reading, frame] how far the phase should move on into each frame."""
        if cadence is None:
            steady = np.outer(
                [self._stature(reading) / reading.stride for reading in readings], self._advance
            )
        else:
            steady = np.outer(np.full(len(readings), cadence), self.course.progress)
        phases = np.rint(steady * len(STEPS)).astype(int)
        return np.diff(phases, prepend=phases[:, :1])


def _rarity(reading: Reading) -> float:
    first, second = reading.templates
    return (
        UNEVEN_COST * reading.stride * (abs(reading.split - 0.5) + abs(reading.lag - 0.5))
        + MIXED_COST * (first is not second)
        + DEFORMED_COST * ((first.cycles == 0) + (second.cycles == 0))
    )
