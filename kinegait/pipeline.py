"""extract(): calls the stages in order."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from kinegait.analysis import Analysis, Walk
from kinegait.body import Anatomy, shipped_anatomy
from kinegait.errors import NoWalkError
from kinegait.fitting import fit_pass
from kinegait.kinematics import gait_parameters
from kinegait.kinematics.cautions import cautions
from kinegait.kinematics.checks import check_fit, check_steps
from kinegait.kinematics.events import find_events
from kinegait.kinematics.measurement import Measurement, join, measure
from kinegait.kinematics.naming import left_probability
from kinegait.kinematics.tables import angle_table, event_table, on_every_frame
from kinegait.motion import Template, load_template
from kinegait.settings import Settings
from kinegait.silhouettes import Pass, find_passes
from kinegait.sources import Frame, Source, open_recording, read_background

# The frames that a refused pass spanned, and why it was refused.
Refusals = list[tuple[range, NoWalkError]]
# A walk with its rows of the angles and of the events.
Described = tuple[Walk, pd.DataFrame, pd.DataFrame]


def extract(source: Source, **options: Any) -> Analysis:
    """Measure every walk in one recording: a video, a folder, an array file, or an array with `fps=`.

    The options are the fields of `Settings`. Raises `InputError` if the source cannot be read, and
    `NoWalkError` if it shows no walk that can be measured.
    """
    settings = Settings(**options)
    return analyse(source, settings, load_template(settings.template), shipped_anatomy())


def analyse(source: Source, settings: Settings, template: Template, anatomy: Anatomy) -> Analysis:
    background = None if settings.background is None else read_background(settings.background)
    recording = open_recording(source, settings.fps)
    times: dict[int, float] = {}

    def frames() -> Iterator[Frame]:
        for frame in recording.frames():
            times[frame.number] = frame.time_s
            yield frame

    refusals: Refusals = []
    passes = find_passes(replace(recording, frames=frames), background, settings.person)
    try:
        measurements = _measure_passes(passes, template, anatomy, refusals)
        walks, angles, events = zip(*_describe_walks(measurements, times, settings, refusals), strict=True)
    except NoWalkError as error:
        # A file that was cut short, say, may be the whole reason.
        raise NoWalkError(" ".join([*recording.warnings, str(error)])) from None
    return Analysis(
        recording.restore_repeats(on_every_frame(pd.concat(angles).drop(columns="time_s"), times)),
        pd.concat(events, ignore_index=True),
        [replace(walk, warnings=[*walk.warnings, *recording.warnings]) for walk in walks],
        settings,
        str(source) if isinstance(source, str | os.PathLike) else None,
    )


def _measure_passes(
    passes: Iterable[Pass], template: Template, anatomy: Anatomy, refusals: Refusals
) -> list[Measurement]:
    measurements: list[Measurement] = []
    for found in passes:
        try:
            measurement = measure(check_fit(fit_pass(found, template, anatomy)))
            if found.continues and measurements and (joined := join(measurements[-1], measurement)):
                measurements[-1] = joined
            else:
                measurements.append(measurement)
        except NoWalkError as error:
            # Without its traceback, which would keep the pass's pictures in memory.
            refusals.append((range(*found.silhouettes.frames[[0, -1]]), error.with_traceback(None)))
        del found  # before the next pass is read
    return measurements


def _describe_walks(
    measurements: list[Measurement], times: dict[int, float], settings: Settings, refusals: Refusals
) -> list[Described]:
    described: list[Described] = []
    for measurement in measurements:
        try:
            described.append(_describe_walk(measurement, len(described) + 1, times, settings))
        except NoWalkError as error:
            refusals.append((range(*measurement.series.frames[[0, -1]]), error))
    if not described:
        # The longest pass is the likeliest to be what the user meant to film.
        raise max(refusals, key=lambda refusal: len(refusal[0]))[1]
    # A fragment at the picture's edge is not worth a word, but a pass as long as a measured one is.
    shortest = min(walk.last_frame - walk.first_frame for walk, _, _ in described)
    described[0][0].warnings.extend(
        f"Frames {span.start} to {span.stop} were left empty. {error}"
        for span, error in refusals
        if len(span) >= shortest
    )
    return described


def _describe_walk(
    measurement: Measurement, number: int, times: dict[int, float], settings: Settings
) -> Described:
    series = measurement.series
    events = find_events(series)
    check_steps(series, events)
    left = left_probability(measurement, events, settings.first_strike if number == 1 else None)
    if left < 0.5:
        series, events = series.exchanged(), [replace(event, leg=1 - event.leg) for event in events]
    side_confidence = round(max(left, 1 - left), 3)

    timed = not math.isnan(times[series.frames[0]])
    angle_rows, event_rows = angle_table(series, number), event_table(events, number, timed)
    angle_rows["time_s"] = [times[frame] for frame in angle_rows["frame"]]
    parameters = gait_parameters(angle_rows, event_rows, settings.height_m)
    warnings = cautions(measurement, side_confidence, parameters["cadence_steps_per_min"], timed)
    first, last = map(int, angle_rows["frame"].iloc[[0, -1]])
    walk = Walk(
        number, first, last, measurement.facing, side_confidence, warnings, parameters, measurement.body
    )
    return walk, angle_rows, event_rows
