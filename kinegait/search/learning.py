"""A template from joint paths: motion capture, or points marked on a side view."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, POINTS, SIDES, TOE, Complexes, Floats
from kinegait.errors import InputError
from kinegait.kinematics.contacts import find_contacts, walking_speed
from kinegait.search.descriptors import describe
from kinegait.search.template import HARMONICS, PHASES, Template
from kinegait.sources import number_column, read_table

# Thigh plus shank in body heights. It sets the scale, so the paths may come in any unit.
LEG_LENGTH = 0.478
COLUMNS = [f"{side}_{point}_{axis}" for side in SIDES for point in POINTS for axis in "xy"]


@dataclass(frozen=True)
class JointPaths:
    """points: [sample, leg, point] in body heights, forward + i up; NaN where missing."""

    person: str
    time_s: Floats
    points: Complexes


def read_joint_paths(path: str | Path) -> JointPaths:
    """One walk. The person is the `subject` column or else the file's name up to its first underscore."""
    table = read_table(path, ["time_s", *COLUMNS])
    time_s = number_column(table, "time_s")
    if len(time_s) < 2 or not (np.diff(time_s) > 0).all():
        raise InputError(f"{path}: time_s must be filled in, and rise from each line to the next.")
    points = np.column_stack([number_column(table, name) for name in COLUMNS]).reshape(-1, 2, len(POINTS), 2)
    complete = points[np.isfinite(points).all(axis=(1, 2, 3))]
    leg = np.linalg.norm(np.diff(complete[:, :, : ANKLE + 1], axis=2), axis=-1).sum(axis=-1)
    if not leg.any():
        raise InputError(f"{path} has no line with all ten points. Fill in the joint paths.")
    # The toes point forward and the hips are above the heels, whichever way the axes run.
    forward = np.median(complete[:, :, TOE, 0] - complete[:, :, HEEL, 0])
    up = np.median(complete[:, :, HIP, 1] - complete[:, :, HEEL, 1])
    person = table["subject"].iloc[0] if "subject" in table else Path(path).stem.split("_")[0]
    return JointPaths(
        person, time_s, points @ (np.sign([forward, up]) * [1, 1j]) * LEG_LENGTH / np.median(leg)
    )


def learn_template(walks: Iterable[JointPaths], name: str = "own") -> Template:
    """The mean cycle of each person, then the mean of the people, so that each counts once."""
    by_person: dict[str, list[tuple[float, Complexes]]] = defaultdict(list)
    for walk in walks:
        for cycle in cycles_of(walk):
            by_person[walk.person].append(cycle)
    if not by_person:
        raise InputError(
            "The joint paths hold no whole gait cycle. A template needs two heel strikes of one foot, "
            "walking over the ground along x, with y vertical."
        )
    people = by_person.values()
    stride = np.mean([np.mean([length for length, _ in cycles]) for cycles in people])
    paths = np.mean([np.mean([path for _, path in cycles], axis=0) for cycles in people], axis=0)
    return Template(
        name, describe(PHASES, paths, HARMONICS), float(stride), len(people), sum(map(len, people))
    )


def cycles_of(walk: JointPaths) -> Iterator[tuple[float, Complexes]]:
    """Each stride's length and its paths [point, phase], closed by taking out the advance."""
    hips = walk.points[:, :, HIP].real.mean(axis=1)
    if not np.nanmedian(np.diff(hips)) > 0:
        return
    speed = walking_speed(walk.time_s, hips)
    for leg in np.swapaxes(walk.points, 0, 1):
        landings, _ = find_contacts(walk.time_s, leg[:, ANKLE], leg[:, TOE], speed, "walking")
        for start, end in pairwise(landings):
            times = start + np.r_[PHASES, 1] * (end - start)
            paths = np.array([np.interp(times, walk.time_s, path) for path in leg.T])
            if np.isfinite(paths).all():
                advance = paths[:, -1:] - paths[:, :1]
                closed = paths[:, :-1] - advance * PHASES
                floor = np.percentile(closed[HEEL:].imag.min(axis=0), 15)
                yield float(advance[HEEL, 0].real), closed - (closed[HEEL, 0].real + 1j * floor)
