"""Which reports, overlays and exports a result has, and which are still to be written."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from kinegait.analysis import Analysis
from kinegait.batch.fingerprints import file_state
from kinegait.errors import InputError
from kinegait.export import check_formats
from kinegait.settings import Settings
from kinegait.sources import Input
from kinegait.sources.opening import lacks_times

Extras = dict[str, Any]  # keywords of `write_extras`: report, overlay, formats and their options

OVERLAY = "overlay.webm"
NO_EXTRAS: Extras = {"report": False, "overlay": False, "formats": []}


def check_exports(inputs: list[Input], formats: list[str], opensim_model: str) -> None:
    """Find what cannot be exported before the work starts. A saved result is checked once it is loaded."""
    check_formats(formats, opensim_model, Settings(height_m=1))  # the names alone
    for item in inputs:
        if formats and item.path and not item.is_saved and file_state(item.path):
            try:
                check_formats(formats, opensim_model, Settings(**item.settings))
                if formats != ["csv"] and "fps" not in item.settings and lacks_times(item.path):
                    raise InputError("The export needs times, but the frame rate is unknown. Give --fps.")
            except InputError as error:
                raise InputError(f"{item.written}: {error}") from None


def still_there(written: Extras, folder: Path, files: list[str]) -> Extras:
    """The extras that were `written` as these `files`, less those that the user has deleted."""
    deleted = {Path(name).suffix for name in files if not (folder / name).exists()}
    return written | {
        "report": written["report"] and ".html" not in deleted,
        "overlay": written["overlay"] and ".webm" not in deleted,
        "formats": [name for name in written["formats"] if f".{name}" not in deleted],
    }


def possible(extras: Extras, analysis: Analysis) -> Extras:
    """Less the formats that need a height, if the result no longer has one."""
    formats = []
    for name in extras["formats"]:
        with suppress(InputError):
            check_formats([name], extras.get("opensim_model", "rajagopal"), analysis.settings)
            formats.append(name)
    return extras | {"formats": formats}


def combined(present: Extras, asked: Extras) -> Extras:
    """Asking for an export does not take away the report, nor the options that it was written with."""
    switches = {name: present[name] or asked[name] for name in ("report", "overlay")}
    return present | asked | switches | {"formats": sorted({*present["formats"], *asked["formats"]})}


def missing(present: Extras, wanted: Extras) -> Extras:
    """What of `wanted` is not there, or was written with other options."""
    changed = {name for name in wanted if name not in NO_EXTRAS and wanted[name] != present.get(name)}
    formats = set(present["formats"]) - ({"mot"} if "opensim_model" in changed else set())
    return wanted | {
        "report": wanted["report"] and (not present["report"] or bool(changed - {"opensim_model"})),
        "overlay": wanted["overlay"] and not present["overlay"],
        "formats": sorted(set(wanted["formats"]) - formats),
    }
