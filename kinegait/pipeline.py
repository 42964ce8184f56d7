"""extract(): from a recording to its trajectories, and from those to the result."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from kinegait.analysis import Analysis
from kinegait.conventions import Image
from kinegait.cores import one_blas_thread
from kinegait.errors import NoWalkError
from kinegait.kinematics.tables import angle_table, event_table
from kinegait.kinematics.walkers import number_walkers
from kinegait.kinematics.walks import Walk, summarised
from kinegait.measuring import Measured, measure
from kinegait.settings import EDITS, Settings
from kinegait.sources import Recording, Source, open_recording


def extract(
    source: Source,
    *,
    fps: float | None = None,
    height_m: float | None = None,
    floor_distance: Sequence[float] | str | None = None,
    background: str | Path | None = None,
    template: str | Path | None = None,
    person: int = 1,
    start: float | None = None,
    end: float | None = None,
    walks: Sequence[int] | str | None = None,
    drop_strides: Sequence[int] | str | None = None,
    swap_sides: bool = False,
    swap_walks: Sequence[int] | str | None = None,
    first_strike: str | None = None,
    mirrored: bool = False,
    shows_masks: bool | None = None,
    interlaced: bool | None = None,
    keep_repeats: bool = False,
    segmenter: Callable[[Image], Image] | None = None,
) -> Analysis:
    """Measure every walk in one recording. For many, or a data set, use `extract_many`.

    Parameters
    ----------
    source : path or array
        A video, a folder of frames or silhouettes, an array file, or an array [frame, row, column].
    fps : float, optional
        The true frame rate. It overrides a video's timestamps, as slow motion needs.
    height_m : float, optional
        The walker's height, which turns body heights into metres.
    floor_distance : (x1, y1, x2, y2, metres), optional
        Two marks on the walker's path, in pixels, and their distance. The height then follows from them.
    background : path, optional
        An image or a clip of the empty scene.
    template : path, optional
        A file from `kinegait template build`.
    person : int
        Whom to follow when people overlap in time: 1 is the nearest, 2 the next.
    start, end : float, optional
        Leave out what comes before and after these times, in seconds.
    walks : sequence of int, optional
        Keep only these walks, and take them to be one person's.
    drop_strides : sequence of int, optional
        Leave out of the means the strides whose heel strikes are at these frames.
    swap_sides : bool
        Exchange left and right in every walk.
    swap_walks : sequence of int, optional
        Exchange left and right in these walks.
    first_strike : {"left", "right"}, optional
        The leg of the first reported heel strike, which settles the sides of its walk.
    mirrored : bool
        The picture is a mirror image, as from a selfie camera, so left and right are the other way.
    shows_masks, interlaced, keep_repeats : bool, optional
        Overrule what is guessed from the pictures; see `kinegait.sources.open_recording`.
    segmenter : callable, optional
        Your own, for video; see `kinegait.silhouettes.find_passes`.

    Returns
    -------
    Analysis
        Its `corrected` method changes the frame rate, the scale and the corrections, without measuring.

    Raises
    ------
    InputError
        If the source cannot be read, or a setting cannot be applied.
    NoWalkError
        If it shows no walk that can be measured.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> clip = simulate(speed_m_s=1.2, height_m=1.75)
    >>> analysis = kinegait.extract(clip.masks, fps=30, height_m=1.75)
    >>> round(analysis.walks[0].parameters["speed_m_s"], 1)
    1.2
    """
    given = locals()
    settings = Settings(**{setting.name: given[setting.name] for setting in fields(Settings)})
    return analyse(source, settings, segmenter=segmenter)


@one_blas_thread()
def analyse(
    source: Source, settings: Settings, *models: Any, segmenter: Callable[[Image], Image] | None = None
) -> Analysis:
    """`models` go to `measure`, in place of the shipped ones."""
    recording = open_recording(source, **settings.for_reading())
    try:
        measured = measure(recording, settings, *models, segmenter=segmenter)
        if not measured.walks:
            # The longest pass is the likeliest to be what the user meant to film.
            raise max(measured.refused, key=lambda refusal: len(refusal[0]))[1]
    except NoWalkError as error:
        if recording.warnings:  # a file that was cut short, say, may be the whole reason
            error = NoWalkError(" ".join([str(error), *recording.warnings]), cause=error.cause)
        raise error from None
    later = (*EDITS, "floor_distance")
    plain = Settings(**{name: value for name, value in settings.given().items() if name not in later})
    path = str(source) if isinstance(source, str | os.PathLike) else None
    analysis = replace(_describe(measured, recording, plain), source=path)
    corrections = {name: value for name, value in settings.given().items() if name in later}
    return analysis.corrected(**corrections) if corrections else analysis


def _describe(measured: Measured, recording: Recording, settings: Settings) -> Analysis:
    walks, walkers = [], number_walkers(measured.walks)
    for number, (walk, walker) in enumerate(zip(measured.walks, walkers, strict=True), 1):
        warnings = walk.warnings + (_refusals(measured) if number == 1 else []) + recording.warnings
        sure, backwards = round(walk.side_confidence, 3), bool(walk.backwards)
        summary = Walk(number, 0, 0, walk.facing, sure, warnings, {}, walk.body, walk.gait, backwards, walker)
        walks.append(replace(summary, reading_margin=walk.reading_margin))
    angles = recording.restore_repeats(angle_table(measured.walks, measured.times))
    events = event_table(measured.walks, walkers)
    walks = summarised(walks, angles, events, settings.height_m)
    return Analysis(angles, events, walks, settings, model=measured.walks[0].model)


def _refusals(measured: Measured) -> list[str]:
    """Passes that were refused for one reason share a sentence."""
    spans = defaultdict(list)
    for span, error in measured.refused:
        spans[str(error)].append(f"{span.start} to {span.stop}")
    return [f"Frames {' and '.join(frames)} were left empty. {reason}" for reason, frames in spans.items()]
