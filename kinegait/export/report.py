"""Pages to hand over: each is one HTML file that needs nothing else, and prints."""

from collections.abc import Sequence
from pathlib import Path

from kinegait.analysis import Analysis
from kinegait.display.pages import Heading, comparison_html, report_html
from kinegait.errors import InputError
from kinegait.export.pictures import playbacks
from kinegait.files import write_text
from kinegait.sources import Source


def write_report(
    analysis: Analysis,
    path: str | Path,
    name: str | None = None,
    source: Source | None = None,
    *,
    title: str | None = None,
    date: str | None = None,
    notes: str | None = None,
    affected_side: str | None = None,
    pictures: bool = True,
) -> None:
    """Write the report: the figures, what stands out, and the walk playing with the fit drawn on.

    Parameters
    ----------
    analysis : Analysis
    path : path
        The HTML file.
    name : str, optional
        The result's name, which heads the page if there is no `title`.
    source : path or array, optional
        The recording, if it is not at `analysis.source`.
    title, date, notes : str, optional
        Shown as they are given.
    affected_side : {"left", "right", "both"}, optional
    pictures : bool
        Whether the page shows the walker. Without pictures it plays the fitted lines alone.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate(stiff_knee="left").masks, fps=30)
    >>> write_report(analysis, "report.html", title="First visit", pictures=False)
    >>> "Stiff knee, left" in Path("report.html").read_text(encoding="utf-8")
    True
    """
    heading = Heading(name or _name(analysis), title, date, notes, affected_side, pictures)
    write_text(path, report_html(analysis, heading, playbacks(analysis, source, pictures)))


def write_visits(visits: Sequence[Analysis], path: str | Path, names: Sequence[str] | None = None) -> None:
    """Write a page that compares two or more visits of one person, and sums up what changed.

    Parameters
    ----------
    visits : sequence of Analysis
        The earliest first.
    path : path
        The HTML file.
    names : sequence of str, optional
        One for each visit.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> visits = [kinegait.extract(simulate(stiff_knee=side).masks, fps=30) for side in ("left", None)]
    >>> write_visits(visits, "change.html", names=["March", "May"])
    >>> "Peak knee flexion (left) rose" in Path("change.html").read_text(encoding="utf-8")
    True
    """
    if len(visits) < 2 or (names and len(names) != len(visits)):
        raise InputError("A comparison needs two visits or more and, if they are named, a name for each.")
    write_text(path, comparison_html(list(visits), list(names or map(_name, visits))))


def write_comparison(
    before: Analysis, after: Analysis, path: str | Path, names: tuple[str, str] | None = None
) -> None:
    """`write_visits` for two visits.

    Parameters
    ----------
    before, after : Analysis
    path : path
    names : pair of str, optional

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate().masks, fps=30)
    >>> write_comparison(analysis, analysis, "change.html")
    >>> "Nothing that was measured both times changed" in Path("change.html").read_text(encoding="utf-8")
    True
    """
    write_visits([before, after], path, names)


def _name(analysis: Analysis) -> str:
    """Without the folders, which may say more about the walker than the page should."""
    return Path(analysis.source).stem if analysis.source else "recording"
