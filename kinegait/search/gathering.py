"""The search, from the pass to the stride to the frame.

First every template votes, at every stride that it can be stretched to, for a walk with even steps and
for limps. The best of each distinct cadence then try their neighbours: another template for either leg,
other step lengths and step times. Last, the stride may change along the pass. Throughout, each frame's
phase may drift from the steady one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from kinegait.calibration import Course
from kinegait.search.polling import Candidate, Poll, Tally
from kinegait.search.reading import Reading
from kinegait.search.side_view import view_side
from kinegait.search.template import Template
from kinegait.silhouettes import Silhouettes

# The strides that a template is tried at, as shares of its own, and those that some template must be.
STRETCHES, STRIDES = (0.8, 1.0, 1.22), np.geomspace(0.1, 2.0, 18)
UNEVEN_SPLITS = (0.72, 0.95)
# Longer steps than this, in body heights, are not a limp's.
LONGEST_UNEVEN_STEP = 0.5
# Rivals this close to the best are looked into, up to this many.
CLOSE_MARGIN, MOST_RIVALS = 0.08, 2
# A neighbour differs by one of these splits or lags, and a climb takes at most so many rounds.
CHANGES, MOST_UNEVEN_LAG, NEIGHBOUR_ROUNDS = ((0.05, 1 / 32), (0.12, 3 / 32)), 0.2, 3


def gather_evidence(
    silhouettes: Silhouettes, courses: Sequence[Course], family: Sequence[Template]
) -> list[Candidate]:
    """Let the frames of a pass vote on how it is walked.

    Parameters
    ----------
    silhouettes : Silhouettes
    courses : sequence of Course
        From `find_courses`. The votes choose among them.
    family : sequence of Template
        From `template_family`.

    Returns
    -------
    list of Candidate
        The best reading, its best rival at another cadence or facing the other way, and perhaps
        one with another foot contact.

    Examples
    --------
    >>> from kinegait.calibration import find_courses
    >>> from kinegait.search import template_family
    >>> from kinegait.silhouettes import find_passes
    >>> from kinegait.simulate import simulate
    >>> from kinegait.sources import open_recording
    >>> seen = next(find_passes(open_recording(simulate(running=True).masks))).silhouettes
    >>> gather_evidence(seen, find_courses(seen), template_family())[0].reading.gait
    'running'
    """
    plain = [Reading((template, template), template.stride) for template in family]
    even = _at_all_strides(plain)
    polls = [Poll(course, view_side(silhouettes, course)) for course in courses]
    if len(polls) > 1:
        polls.sort(key=lambda poll: -_best(poll.on(plain, poll.cadences())).score)
    poll, turned, cadences = polls[0], polls[0].turned_round(), polls[0].cadences()
    by_facing = {each.course.camera.facing: each for each in (poll, turned)}

    # Facing the other way is, for someone who travels, walking backwards. On a belt, either may be.
    found = poll.on(even, cadences) + turned.on(plain if cadences == [None] else even, cadences)
    if backwards := [-cadence for cadence in cadences if cadence is not None][:1]:
        found += poll.on(plain, backwards) + turned.on(plain, backwards)
    uneven = [
        replace(reading, split=split)
        for reading in even
        for split in UNEVEN_SPLITS
        if reading.gait == "walking" and reading.stride * split < LONGEST_UNEVEN_STEP
    ]
    found += by_facing[_best(found).facing].on(uneven, cadences)

    rivals = _rivals(found)
    rivals = _rivals(
        _improve(rival, by_facing[rival.facing], family)
        if rival.score > rivals[0].score - CLOSE_MARGIN
        else rival
        for rival in rivals
    )
    rivals += _other_contacts(rivals[0], by_facing[rivals[0].facing], family)
    return [by_facing[rival.facing].stride_by_stride(rival) for rival in rivals]


def _other_contacts(best: Tally, poll: Poll, family: Sequence[Template]) -> list[Tally]:
    """The best reading in which either foot lands otherwise, if it is close. The votes hardly see a heel."""
    on_toes = [template.on_toes for template in best.reading.templates]
    readings = [r for r in _neighbours(best.reading, family) if [t.on_toes for t in r.templates] != on_toes]
    others = sorted(poll.on(readings, [best.cadence], np.array([best.shift])), key=lambda other: -other.score)
    return [other for other in others[:1] if other.score > best.score - CLOSE_MARGIN]


def _at_all_strides(plain: list[Reading]) -> list[Reading]:
    """Each template about its own stride, and the nearest one at the strides that this leaves out."""
    readings = [reading.stretched(share) for reading in plain for share in STRETCHES]
    for stride in STRIDES:
        if (
            min(abs(np.log(stride / reading.stride)) for reading in readings)
            > np.log(STRIDES[1] / STRIDES[0]) / 2
        ):
            nearest = min(plain, key=lambda reading: abs(np.log(stride / reading.stride)))
            readings.append(replace(nearest, stride=stride))
    return readings


def _best(tallies: Iterable[Tally]) -> Tally:
    return max(tallies, key=lambda tally: tally.score)


def _rivals(tallies: Iterable[Tally]) -> list[Tally]:
    """The best of each distinct cadence and facing, best first."""
    rivals: list[Tally] = []
    for tally in sorted(tallies, key=lambda tally: -tally.score):
        if len(rivals) < MOST_RIVALS and all(tally.is_rival_of(better) for better in rivals):
            rivals.append(tally)
    return rivals


def _improve(best: Tally, poll: Poll, family: Sequence[Template]) -> Tally:
    """Climb to the best of the neighbouring readings."""
    for _ in range(NEIGHBOUR_ROUNDS):
        reading = best.reading
        if not best.in_place:
            reading = reading.stretched(float(np.clip(poll.stride_walked(best) / reading.stride, 0.75, 1.3)))
        (centred,) = poll.on([reading], [best.cadence], best.shift + np.arange(-2, 3))
        neighbour = _best(
            poll.on(list(_neighbours(reading, family)), [best.cadence], np.array([centred.shift]))
        )
        best = _best([best, centred, neighbour])
        if best is not neighbour:
            break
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
        for split, lag in CHANGES:
            yield replace(reading, split=reading.split + sign * split)
            if abs(reading.lag + sign * lag - 0.5) < MOST_UNEVEN_LAG:
                yield replace(reading, lag=reading.lag + sign * lag)
        yield reading.stretched(1.08**sign)
