"""extract(): from a recording to its trajectories, and from those to the result."""

import os
from dataclasses import replace
from typing import Any

import pandas as pd

from kinegait.analysis import Analysis, Walk
from kinegait.conventions import SIDES
from kinegait.errors import NoWalkError
from kinegait.kinematics import gait_parameters
from kinegait.kinematics.cautions import cautions
from kinegait.kinematics.events import find_events
from kinegait.kinematics.tables import angle_table, event_table, on_every_frame
from kinegait.measuring import Measured, measure
from kinegait.settings import Settings
from kinegait.sources import Recording, Source, open_recording
from kinegait.trajectories import Trajectories


def extract(source: Source, **options: Any) -> Analysis:
    """Measure every walk in one recording: a video, a folder, an array file, or an array with `fps=`.

    The options are the fields of `Settings`. Raises `InputError` if the source cannot be read, and
    `NoWalkError` if it shows no walk that can be measured.
    """
    return analyse(source, Settings(**options))


def analyse(source: Source, settings: Settings, *models: Any) -> Analysis:
    """`models` go to `measure`, in place of the shipped ones."""
    recording = open_recording(source, **settings.for_reading())
    try:
        measured = measure(recording, settings, *models)
        if not measured.walks:
            # The longest pass is the likeliest to be what the user meant to film.
            raise max(measured.refused, key=lambda refusal: len(refusal[0]))[1]
    except NoWalkError as error:
        if recording.warnings:  # a file that was cut short, say, may be the whole reason
            error = NoWalkError(" ".join([*recording.warnings, str(error)]))
        raise error from None
    analysis = _describe(measured, recording, settings)
    return replace(analysis, source=str(source) if isinstance(source, str | os.PathLike) else None)


def _describe(measured: Measured, recording: Recording, settings: Settings) -> Analysis:
    described = [_describe_walk(walk, number, settings) for number, walk in enumerate(measured.walks, 1)]
    walks, angles, events = map(list, zip(*described, strict=True))
    # A fragment at the picture's edge is not worth a word, but a pass as long as a measured one is.
    shortest = min(walk.last_frame - walk.first_frame for walk in walks)
    walks[0].warnings.extend(
        f"Frames {span.start} to {span.stop} were left empty. {error}"
        for span, error in measured.refused
        if len(span) >= shortest
    )
    return Analysis(
        recording.restore_repeats(on_every_frame(pd.concat(angles), measured.times)),
        pd.concat(events, ignore_index=True),
        [replace(walk, warnings=[*walk.warnings, *recording.warnings]) for walk in walks],
        settings,
        model=measured.walks[0].model,
    )


def _describe_walk(
    walk: Trajectories, number: int, settings: Settings
) -> tuple[Walk, pd.DataFrame, pd.DataFrame]:
    if settings.mirrored:
        walk = replace(walk.swapped(), side_confidence=walk.side_confidence)
    if number == 1 and settings.first_strike:
        leg = next(event.leg for event in find_events(walk) if event.kind == "heel_strike")
        walk = replace(walk if SIDES[leg] == settings.first_strike else walk.swapped(), side_confidence=1.0)
    angles, events = angle_table(walk, number), event_table(find_events(walk), walk, number)
    parameters = gait_parameters(angles, events, settings.height_m)
    warnings = [*cautions(walk, parameters.get("cadence_steps_per_min")), *walk.warnings]
    first, last = map(int, angles["frame"].iloc[[0, -1]])
    sure = round(walk.side_confidence, 3)
    summary = Walk(
        number,
        first,
        last,
        walk.facing,
        sure,
        warnings,
        parameters,
        walk.body,
        walk.gait,
        bool(walk.backwards),
    )
    return summary, angles, events
