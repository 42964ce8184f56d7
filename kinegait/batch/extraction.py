"""Analyses of many inputs, held in memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

import kinegait
from kinegait.analysis import Analysis, load
from kinegait.batch.outcome import Outcome
from kinegait.batch.workers import run
from kinegait.settings import FILE_SETTINGS, Settings
from kinegait.sources import Input, find_inputs, read_background


def extract_many(
    inputs: Any,
    jobs: int | None = None,
    *,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> list[Outcome]:
    """An Outcome for each input, in order: its `analysis`, or the `reason` why there is none.

    inputs: one or many of a recording's path, a manifest, a data set's root, an array, a saved result
        or an Analysis. The last two are passed through.
    jobs: how many to work on at once; by default one per core. The numbers do not depend on it.
    scheduler: the address of a Dask scheduler whose workers see the same files.
    progress: show a bar, if there is a terminal.
    settings: as for `extract`. A manifest's cell goes before them.
    """
    return map_inputs(
        lambda analysis: analysis, inputs, jobs, scheduler=scheduler, progress=progress, **settings
    )


def map_inputs(
    function: Callable[[Analysis], Any],
    inputs: Any,
    jobs: int | None = None,
    *,
    scheduler: str | None = None,
    progress: bool = False,
    **settings: Any,
) -> list[Outcome]:
    """As `extract_many`, but keep only `function(analysis)`, computed in the worker, as each `value`."""
    found = with_settings(find_inputs(inputs), check_settings(settings))
    if all(isinstance(item.data, Analysis) for item in found):
        jobs, scheduler = 1, None
    outcomes = dict(run(partial(_apply, function), found, jobs, scheduler, progress))
    return [outcomes[place] for place in range(len(found))]


def check_settings(settings: dict[str, Any]) -> Settings:
    """Find a wrong setting before the work starts, rather than once for every input."""
    checked = Settings(**settings)
    if checked.background:
        read_background(checked.background)
    if checked.template:
        from kinegait.motion import load_template

        load_template(checked.template)
    return checked


def with_settings(inputs: list[Input], settings: Settings) -> list[Input]:
    """Each input with the batch's settings under its own, and with paths that hold in any worker."""
    shared = settings.given()
    shared |= {name: str(Path(shared[name]).absolute()) for name in FILE_SETTINGS if name in shared}
    return [replace(item, settings=shared | item.settings) for item in inputs]


def analyse(item: Input) -> Analysis:
    if isinstance(item.data, Analysis):
        return item.data
    if item.is_saved and item.path:
        return load(item.path)
    # Named through the package, the pipeline loads only in the processes that run it.
    extract = kinegait.extract
    # A sum split over threads rounds differently, so one thread it is, in a worker or not.
    with _thread_pools().limit(limits=1):
        return extract(item.data if item.path is None else item.path, **item.settings)


def _apply(function: Callable[[Analysis], Any], item: Input) -> Any:
    return function(analyse(item))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
