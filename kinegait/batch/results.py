"""One input's folder of results: skipped if it is up to date, else replaced as a whole."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from kinegait.analysis import Analysis, load
from kinegait.batch.extraction import analyse
from kinegait.batch.fingerprints import fingerprint
from kinegait.batch.names import whereabouts
from kinegait.errors import InputError, OutputError
from kinegait.export import check_formats, write_extras
from kinegait.export.tables import walk_rows
from kinegait.files import UNFINISHED, write_json, writing
from kinegait.settings import Settings
from kinegait.sources import Input
from kinegait.sources.opening import lacks_times
from kinegait.sources.saved import ANGLES, RECEIPT, RECEIPT_VERSION, read_receipt

Receipt = dict[str, Any]


def check_exports(inputs: list[Input], formats: list[str], opensim_model: str) -> None:
    """Find what cannot be exported before the work starts. A saved result is checked once it is loaded."""
    check_formats(formats, opensim_model, Settings(height_m=1))  # the names alone
    for item in inputs:
        if item.path and formats and not item.is_saved:
            try:
                check_formats(formats, opensim_model, Settings(**item.settings))
                if formats != ["csv"] and "fps" not in item.settings and lacks_times(item.path):
                    raise InputError("The export needs times, but the frame rate is unknown. Give --fps.")
            except InputError as error:
                raise InputError(f"{item.written}: {error}") from None


def write_result(item: Input, output: Path, extras: dict[str, Any]) -> list[str]:
    """Bring `output/<name>` up to date and return its warnings. `extras` are passed to `write_extras`."""
    folder = output / item.name
    earlier, state = read_receipt(folder), fingerprint(item)
    analysis = None
    if earlier.get("fingerprint") == state and all((folder / name).exists() for name in earlier["files"]):
        extras = _both(earlier["extras"], extras)
        if earlier["extras"] == extras and earlier["labels"] == _labels(item):
            return list(earlier["warnings"])
        with suppress(InputError):
            analysis = load(folder)
    with writing(folder):
        _remove(folder, earlier)
        analysis = analysis or analyse(item)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=UNFINISHED, dir=folder) as draft:
            receipt = _draft(analysis, item, Path(draft), extras) | {"fingerprint": state}
            _move_in(folder, Path(draft), receipt)
    return list(receipt["warnings"])


def _both(earlier: dict[str, Any], asked: dict[str, Any]) -> dict[str, Any]:
    """Asking for an export does not take away the report that is there and still true."""
    return asked | {
        "report": earlier["report"] or asked["report"],
        "overlay": earlier["overlay"] or asked["overlay"],
        "formats": sorted({*earlier["formats"], *asked["formats"]}),
        "opensim_model": (asked if "mot" in asked["formats"] else earlier)["opensim_model"],
    }


def _draft(analysis: Analysis, item: Input, draft: Path, extras: dict[str, Any]) -> Receipt:
    analysis.save(draft)
    write_extras(analysis, draft, name=item.name, source=None if item.is_saved else item.path, **extras)
    return {
        "format_version": RECEIPT_VERSION,
        "input": whereabouts(item, draft.parent),
        "labels": _labels(item),
        "extras": extras,
        "files": sorted(file.name for file in draft.iterdir()),
        "warnings": list(dict.fromkeys(warning for walk in analysis.walks for warning in walk.warnings)),
        "walks": walk_rows(item.name, analysis),
    }


def _move_in(folder: Path, draft: Path, receipt: Receipt) -> None:
    """The receipt comes first and the angles last, so that what a kill leaves is seen to be unfinished."""
    for name in receipt["files"]:
        if (folder / name).exists():
            raise OutputError(f"{folder / name} was not written by kinegait. Move it out of the way.")
    write_json(folder / RECEIPT, receipt)
    for name in sorted(receipt["files"], key=lambda name: name == ANGLES):
        (draft / name).replace(folder / name)


def _remove(folder: Path, earlier: Receipt) -> None:
    """Remove what an earlier run wrote, and nothing that the user has added."""
    for name in sorted(earlier.get("files", []), key=lambda name: name != ANGLES):
        (folder / Path(name).name).unlink(missing_ok=True)
    for leftover in folder.glob(f"{UNFINISHED}*"):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink()


def _labels(item: Input) -> dict[str, str]:
    labels = {"subject": item.subject, "condition": item.condition} | item.columns
    return {name: value for name, value in labels.items() if value}
