"""Walks as motion capture tools want them: unbroken, evenly sampled, and placed in space."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from kinegait.analysis import Analysis
from kinegait.conventions import POINTS, SIDES, Floats
from kinegait.errors import InputError
from kinegait.settings import Settings
from kinegait.trajectories import Trajectories

FEWEST_FRAMES = 5  # OpenSim cannot lay its splines through fewer
HIP_HALF_WIDTH = 0.05  # body heights. A side view does not measure it, but a model needs two legs apart.
MARKERS = [f"{side[0].upper()}{point.capitalize()}" for side in SIDES for point in POINTS]


@dataclass(frozen=True)
class Stretch:
    """Part of a walk without a gap, at even `times`.

    angles_deg: [sample, side, joint].
    points: [sample, side, point, xyz] in body heights: x forward, y up from the floor, z to the right.
    """

    name: str
    times: Floats
    angles_deg: Floats
    lean_deg: Floats
    points: Floats
    events: pd.DataFrame

    @property
    def rate(self) -> float:
        return (len(self.times) - 1) / (self.times[-1] - self.times[0])


def required_height(settings: Settings) -> float:
    if settings.height_m is None:
        raise InputError(
            "Marker files (trc and c3d) are in metres, so they need the walker's height. "
            "Give --height-m or a manifest's height_m column, or export mot alone."
        )
    return settings.height_m


def stretches(analysis: Analysis) -> list[Stretch]:
    """Named walk1, walk2, ... and, after a gap, walk2_2."""
    parts: list[Stretch] = []
    for summary, walk in zip(analysis.walks, analysis.trajectories, strict=True):
        if not walk.timed:
            raise InputError("mot, trc and c3d files need times, but the frame rate is unknown. Give --fps.")
        parts += _split(walk, f"walk{summary.walk}", analysis.events[analysis.events["walk"] == summary.walk])
    if not parts:
        raise InputError(
            f"mot, trc and c3d files need both legs in {FEWEST_FRAMES} frames in a row. Export csv."
        )
    return parts


def _split(walk: Trajectories, name: str, events: pd.DataFrame) -> Iterator[Stretch]:
    missing = np.isnan(walk.angles_deg).sum(axis=(1, 2)) + np.isnan(walk.points).sum(axis=(1, 2, 3))
    walk = walk[missing == 0]
    if len(walk) < FEWEST_FRAMES:
        return
    steps = np.diff(walk.frames)  # a folder may hold only every second frame
    ends = [0, *np.flatnonzero(steps > np.median(steps)) + 1, len(walk)]
    runs = [walk[start:end] for start, end in pairwise(ends) if end - start >= FEWEST_FRAMES]
    for number, run in enumerate(runs, 1):
        times = np.linspace(run.clock[0], run.clock[-1], len(run))
        angles, lean, points = (
            np.apply_along_axis(partial(np.interp, times, run.clock), 0, values)
            for values in (run.angles_deg, run.lean_deg, run.points)
        )
        forward = (points[..., 0] - walk.advance[0]) * (-1 if walk.backwards else 1)
        across = np.broadcast_to([[-HIP_HALF_WIDTH], [HIP_HALF_WIDTH]], forward.shape)
        yield Stretch(
            name + (f"_{number}" if number > 1 else ""),
            times,
            angles,
            lean,
            np.stack([forward, points[..., 1], across], axis=-1),
            events[events["time_s"].between(times[0], times[-1])],
        )
