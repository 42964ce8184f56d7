"""Pages to hand over: each is one HTML file that needs nothing else, and prints."""

from pathlib import Path

from kinegait.analysis import Analysis
from kinegait.display.pages import comparison_html, report_html
from kinegait.export.strip import stride_strip
from kinegait.files import write_text
from kinegait.sources import Source


def write_report(
    analysis: Analysis, path: str | Path, name: str | None = None, source: Source | None = None
) -> None:
    """`name` heads the page. `source` is the recording, if it is not at `analysis.source`."""
    write_text(path, report_html(analysis, name or _name(analysis), stride_strip(analysis, source)))


def write_comparison(
    before: Analysis, after: Analysis, path: str | Path, names: tuple[str, str] | None = None
) -> None:
    write_text(path, comparison_html(before, after, names or (_name(before), _name(after))))


def _name(analysis: Analysis) -> str:
    """Without the folders, which may say more about the walker than the page should."""
    return Path(analysis.source).name if analysis.source else "recording"
