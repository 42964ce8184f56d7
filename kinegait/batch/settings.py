"""Which of a batch's settings each input gets, and how a saved result takes them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kinegait.analysis import Analysis, load
from kinegait.errors import InputError
from kinegait.settings import CORRECTIONS, EDITS, FILE_SETTINGS, Settings
from kinegait.sources import Input, find_inputs, read_background, storage
from kinegait.sources.opening import lacks_times
from kinegait.sources.video import VIDEO_SUFFIXES


def check_settings(settings: dict[str, Any]) -> Settings:
    """Find a wrong setting before the work starts, rather than once for every input."""
    checked = Settings(**settings)
    if checked.background:
        read_background(checked.background)
    if checked.template:
        from kinegait.search import load_template

        load_template(checked.template)
    return checked


def prepare_inputs(inputs: Any, settings: dict[str, Any]) -> list[Input]:
    """Each input with the batch's settings under its own, and with paths that hold in any worker.

    If some inputs have no frame rate, `fps` is theirs alone. Otherwise it retimes them all.
    """
    shared = check_settings(settings).given()
    shared |= {name: str(Path(shared[name]).absolute()) for name in FILE_SETTINGS if name in shared}
    found = find_inputs(inputs)
    untimed = ["fps" in shared and "fps" not in item.settings and _lacks_times(item) for item in found]
    for_timed = {name: value for name, value in shared.items() if name != "fps"} if any(untimed) else shared
    return [
        replace(item, settings=(shared if needs_fps else for_timed) | item.settings)
        for item, needs_fps in zip(found, untimed, strict=True)
    ]


def apply_settings(analysis: Analysis, settings: dict[str, Any], reset: bool = False) -> Analysis:
    """The same object if it follows them already. Raises for a setting that only measuring can apply.

    reset: first undo its corrections. The frame rate and the scale stay.
    """
    wanted = (undone(EDITS) if reset else {}) | settings
    checked = Settings(**wanted)
    changes = {name: getattr(checked, name) for name in wanted}
    differing = [name for name, value in changes.items() if value != getattr(analysis.settings, name)]
    if impossible := [name for name in differing if name not in CORRECTIONS]:
        raise InputError(
            f"{impossible[0]} cannot be applied to a saved result. Leave it out, or give the recording."
        )
    return analysis.corrected(**{name: changes[name] for name in differing}) if differing else analysis


def for_measuring(settings: dict[str, Any]) -> dict[str, Any]:
    """Those whose change calls for measuring again. Only the recording has the times that fps replaced."""
    return {name: value for name, value in settings.items() if name not in CORRECTIONS or name == "fps"}


def corrections_of(analysis: Analysis) -> set[str]:
    return set(analysis.settings.given()) & set(CORRECTIONS)


def undone(names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(Settings, name) for name in names}


def _lacks_times(item: Input) -> bool:
    if isinstance(item.data, Analysis):
        return bool(item.data.angles["time_s"].isna().all())
    if item.path is None:
        return True
    try:
        if item.is_saved:
            return bool(load(item.path).angles["time_s"].isna().all())
        if not os.path.exists(storage.on_disk(item.path)):  # noqa: PTH110 - it may be a folder that was deleted
            return item.path.suffix.lower() not in VIDEO_SUFFIXES
        return lacks_times(item.path)
    except (InputError, OSError):  # opening it will say what is wrong
        return False
