"""The frames of a pass vote on readings of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinegait.calibration import Course
from kinegait.conventions import HIP, POINTS, Complexes, Floats, Ints
from kinegait.search.reading import STEPS, Reading
from kinegait.search.side_view import CELL, SideView
from kinegait.search.voting import gather, leg_spans, vote
from kinegait.smoothing import averaged, smoothed

# In cells: how far the hips may be from the middle of the trunk.
SHIFTS = np.array([-4, -1, 2])
# Votes are shares of the legs' area. A phase that runs at twice the steady rate costs this much.
DRIFT_COST = 0.3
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
class Candidate:
    """A reading of the pass, on a course whose x runs the way the walker faces.

    phase: [frame] of leg 0, in cycles. It falls if they walk backwards.
    strides: [frame] as shares of the reading's.
    shift: by how many cells the hips are ahead of the course's advance.
    score: the share of the legs' silhouette that the reading covers, less what it covers of the scenery.
    accumulator: [frame, phase] each frame's votes.
    """

    reading: Reading
    course: Course
    phase: Floats
    strides: Floats
    shift: int
    in_place: bool
    score: float
    accumulator: Floats

    @property
    def cycles(self) -> float:
        return float(self.phase[-1] - self.phase[0])

    @property
    def cadence(self) -> Cadence:
        return self.cycles if self.in_place else None

    def is_rival_of(self, other: "Candidate") -> bool:
        """Whether it counts other steps, or has the walker face the other way."""
        same_cadence = abs(self.cycles - other.cycles) <= SAME_CADENCE * abs(other.cycles)
        return not same_cadence or self.course.camera.facing != other.course.camera.facing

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
        self._sums, self._girth = view.sums(), view.girth()
        self._area = max(float(view.areas().sum()), 1.0)
        self._travel = float(np.ptp(course.advance))
        span = SURGE_SPAN * len(course.advance) / max(self._travel, 1.0)
        self._advance = smoothed(course.progress, course.advance, span)

    def turned_round(self) -> "Poll":
        return Poll(self.course.turned_round(), self.view.turned_round())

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
    ) -> list[Candidate]:
        """Each reading at each cadence, with its best shift and phases."""
        candidates, even = [], np.ones(len(self._advance))
        for reading, spans in zip(readings, self._spans(readings), strict=True):
            accumulators = self._votes(spans, shifts)[:, :, None]
            for cadence in cadences:
                steps = self._steps(reading, cadence)[:, None]
                cost = DRIFT_COST / (abs(steps.sum()) + 1)
                results = [gather(accumulator, steps, cost, 0.0) for accumulator in accumulators]
                best = max(range(len(shifts)), key=lambda shift: results[shift][0])
                score, _, path = results[best]
                score -= (
                    UNEVEN_COST * reading.stride * (abs(reading.split - 0.5) + abs(reading.lag - 0.5))
                    + MIXED_COST * (reading.templates[0] is not reading.templates[1])
                    + DEFORMED_COST * sum(template.cycles == 0 for template in reading.templates)
                    + BACKWARDS_COST * (path[-1] < path[0])
                    + BELT_COST * (cadence is not None and self._travel > LEAST_TRAVEL)
                )
                phase, votes = path / len(STEPS), accumulators[best, :, 0]
                candidates.append(
                    Candidate(
                        reading, self.course, phase, even, shifts[best], cadence is not None, score, votes
                    )
                )
        return candidates

    def stride_walked(self, candidate: Candidate) -> float:
        """The stride that the candidate's phases imply, over a floor that stands still."""
        return (
            float(self._advance[-1] - self._advance[0])
            * self._stature(candidate.reading)
            / (candidate.cycles or 1)
        )

    def stride_by_stride(self, candidate: Candidate) -> Candidate:
        """With a stride that may change along the pass, smooth phases, and a course ready for the fit."""
        reading, cycles = candidate.reading, max(abs(candidate.cycles), 0.5)
        ladder = [reading.stretched(share) for share in STRIDE_SHARES]
        votes = np.stack(
            [self._votes(spans, np.array([candidate.shift]))[0] for spans in self._spans(ladder)], axis=1
        )
        steps = np.column_stack([self._steps(rung, candidate.cadence) for rung in ladder])
        rates = averaged(np.abs(steps, dtype=float), SETTLING_SPAN * len(steps) / cycles)
        usual = rates[:, STRIDE_SHARES.index(1)]
        haste = np.maximum(rates * usual.sum() / (usual @ usual + 1e-9) - MOST_HASTE, 0)
        costs = (DRIFT_COST * haste - ODD_STRIDE_COST * np.log(STRIDE_SHARES).clip(max=0)) / len(steps)
        _, rungs, path = gather(
            votes - costs[..., None].astype(np.float32),
            steps,
            DRIFT_COST / (cycles * len(STEPS)),
            CHANGE_COST / cycles,
        )
        span = SETTLING_SPAN * len(path) / cycles
        phase = smoothed(self.course.progress, path / len(STEPS), span)

        course = replace(self.course, advance=self.course.advance + candidate.shift * CELL)
        course = course.enlarged(1 / self._stature(reading))
        if candidate.in_place:
            course = course.on_belt(
                np.polyfit(course.progress, reading.stride * phase - course.advance, 1)[0]
            )
        strides, accumulator = (
            averaged(np.take(STRIDE_SHARES, rungs), span),
            votes[np.arange(len(path)), rungs],
        )
        return replace(
            candidate, course=course, phase=phase, strides=strides, shift=0, accumulator=accumulator
        )

    def _stature(self, reading: Reading) -> float:
        """The view's unit, in the reading's body heights. A crouch makes the silhouette shorter."""
        return reading.stature if self.course.whole else 1.0

    def _spans(self, readings: Sequence[Reading]) -> Ints:
        points = np.array([reading.cycle() / self._stature(reading) for reading in readings])
        points = points.reshape(len(readings), len(STEPS), 2, len(POINTS))
        return leg_spans(points - points[:, :, :, HIP].real.mean(axis=2)[..., None, None], self._girth)

    def _votes(self, spans: Ints, shifts: Ints) -> Floats:
        """[shift, frame, phase]"""
        return np.ascontiguousarray(vote(self._sums, spans, shifts).transpose(1, 2, 0)) / self._area

    def _steps(self, reading: Reading, cadence: Cadence) -> Ints:
        """[frame] how far the phase should move on into each frame."""
        walked = self._advance * self._stature(reading) / reading.stride
        steady = np.rint((walked if cadence is None else cadence * self.course.progress) * len(STEPS))
        return (steady - np.append(steady[0], steady[:-1])).astype(int)
