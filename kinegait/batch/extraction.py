"""Analyses of many inputs, held in memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import kinegait
from kinegait.analysis import Analysis, load
from kinegait.batch.outcome import Outcome, warnings_of
from kinegait.batch.settings import apply_settings, prepare_inputs
from kinegait.batch.workers import run
from kinegait.sources import Input


def extract_many(
    inputs: Any,
    jobs: int | None = -1,
    *,
    fps: float | None = None,
    height_m: float | None = None,
    background: str | Path | None = None,
    template: str | Path | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> list[Outcome]:
    """Measure many recordings. One that fails does not stop the others, and nothing is written.

    Parameters
    ----------
    inputs : path, array, Analysis, or a list of them
        A path is a recording, a manifest, a data set's root folder or a saved result. A saved result or
        an `Analysis` is not measured again, but takes the settings that need no measuring.
    jobs : int or None, default -1
        How many inputs to work on at once: -1 is one per core, -2 all cores but one, and None one.
        The numbers do not depend on it.
    fps : float, optional
        The frame rate of the inputs that have none. If all have one, it replaces theirs (slow motion).
    height_m : float, optional
        The walker's height, which turns body heights into metres.
    background : path, optional
        A picture or clip of the empty scene.
    template : path, optional
        A file from ``kinegait template build``.
    scheduler : str, optional
        The address of a Dask scheduler whose workers see the same files.
    progress : bool, default False
        Show a bar, if there is a terminal.
    **settings
        Any other field of `Settings`. A manifest's cell goes before a setting given here.

    Returns
    -------
    list of Outcome
        One for each input, in order: its `analysis` and `warnings`, or the `reason` and `cause` of its
        failure.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> walk, missing = extract_many([simulate().masks, "missing.mp4"], jobs=1, fps=30)
    >>> walk.ok, len(walk.analysis.walks)
    (True, 1)
    >>> missing.ok, missing.input.written
    (False, 'missing.mp4')
    """
    settings |= {"fps": fps, "height_m": height_m, "background": background, "template": template}
    return map_inputs(
        lambda analysis: analysis, inputs, jobs, scheduler=scheduler, progress=progress, **settings
    )


def map_inputs(
    function: Callable[[Analysis], Any],
    inputs: Any,
    jobs: int | None = -1,
    *,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> list[Outcome]:
    """As `extract_many`, for analyses that would not all fit in memory.

    Parameters
    ----------
    function : callable
        Takes an `Analysis`, in the worker, and returns what to keep of it.
    inputs, jobs, scheduler, progress, **settings
        As for `extract_many`.

    Returns
    -------
    list of Outcome
        Each has what `function` returned as its `value`.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> [outcome] = map_inputs(lambda analysis: analysis.walks[0].facing, simulate().masks, fps=30)
    >>> outcome.value
    'right'
    """
    found = prepare_inputs(inputs, settings)
    if all(isinstance(item.data, Analysis) for item in found):
        jobs, scheduler = 1, None
    return [
        replace(outcome, **outcome.value) if outcome.ok else outcome
        for outcome in run(partial(_apply, function), found, jobs, scheduler, progress)
    ]


def analyse(item: Input, reset: bool = False) -> Analysis:
    """Measure a recording, or apply the settings to what has been measured."""
    if isinstance(item.data, Analysis):
        return apply_settings(item.data, item.settings, reset)
    if item.is_saved and item.path:
        return apply_settings(load(item.path), item.settings, reset)
    # Named through the package, the pipeline loads only in the processes that run it.
    return kinegait.extract(item.data if item.path is None else item.path, **item.settings)


def _apply(function: Callable[[Analysis], Any], item: Input) -> dict[str, Any]:
    analysis = analyse(item)
    return {"value": function(analysis), "warnings": warnings_of(analysis)}
