"""What `kinegait extract` writes on request."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from kinegait.analysis import Analysis
from kinegait.errors import InputError
from kinegait.export.c3d import check_c3d, write_c3d
from kinegait.export.opensim import knee_sign, write_mot, write_trc
from kinegait.export.overlay import write_overlay
from kinegait.export.stretches import required_height
from kinegait.export.tables import write_stride_tables
from kinegait.settings import Settings
from kinegait.sources import Source

FORMATS = ("csv", "mot", "trc", "c3d")


def check_formats(formats: Collection[str], opensim_model: str, settings: Settings) -> None:
    """Raise `InputError`, before any work is done, for what `write_extras` would refuse.

    Parameters
    ----------
    formats, opensim_model
        As for `write_extras`.
    settings : Settings
        Those that the recording will be measured with.

    Examples
    --------
    >>> check_formats(["csv", "trc"], "rajagopal", Settings(height_m=1.72))
    """
    if unknown := sorted(set(formats) - set(FORMATS)):
        raise InputError(f"There is no export format {unknown[0]!r}. Choose from {', '.join(FORMATS)}.")
    knee_sign(opensim_model)
    if "c3d" in formats:
        check_c3d()
    if ("c3d" in formats or "trc" in formats) and not settings.floor_distance:
        required_height(settings)


def write_extras(
    analysis: Analysis,
    folder: str | Path,
    *,
    name: str | None = None,
    source: Source | None = None,
    report: bool = False,
    overlay: bool = False,
    formats: Collection[str] = (),
    opensim_model: str = "rajagopal",
    **page: Any,
) -> None:
    """Write what `kinegait extract` adds to a result on request.

    Parameters
    ----------
    analysis : Analysis
    folder : path
    name : str, optional
        The result's name, which heads the report.
    source : path or array, optional
        The recording, if it is not at `analysis.source`.
    report, overlay : bool
        Whether to write report.html, with the stride tables, and overlay.webm.
    formats : collection of {"csv", "mot", "trc", "c3d"}
    opensim_model : str
        As for `write_mot`.
    **page
        `title`, `date`, `notes`, `affected_side` and `pictures`, as for `write_report`. None is the default.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate().masks, fps=30)
    >>> write_extras(analysis, "out", report=True, title="First visit")
    >>> sorted(file.name for file in Path("out").iterdir())
    ['cycles.csv', 'mean_cycle.csv', 'report.html', 'strides.csv']
    """
    check_formats(formats, opensim_model, analysis.settings)
    if "mot" in formats:
        write_mot(analysis, folder, opensim_model)
    if "trc" in formats:
        write_trc(analysis, folder)
    if "c3d" in formats:
        write_c3d(analysis, folder)
    if "csv" in formats or report:
        write_stride_tables(analysis, folder)
    if report:
        from kinegait.export.report import write_report  # Jinja is slow to import

        given = {option: value for option, value in page.items() if value is not None}
        write_report(analysis, Path(folder, "report.html"), name, source, **given)
    if overlay:
        write_overlay(analysis, Path(folder, "overlay.webm"), source)
