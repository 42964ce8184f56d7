"""What a study found, as tables, text and files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kinegait.analysis import versions
from kinegait.evaluation import measures
from kinegait.evaluation.measures import Scores
from kinegait.files import replacing, write_csv, write_json

FORMAT_VERSION = 1
TABLES = ("rates", "cumulative_match", "roc", "gallery_size", "factors", "selected", "ranks", "failures")
FIGURES = ("rates", "cumulative_match", "covariates", "roc", "gallery_size", "factors")
SUMMARY = "evaluation.json"
FILES = (
    SUMMARY,
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.{kind}" for name in FIGURES for kind in ("png", "pdf")),
)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Every rate is a share from 0 to 1. docs/evaluation.md describes the tables.

    scores: by method, then by experiment.
    ranks: the true person's place for every probe and method; empty for a failure.
    factors, selected: the factor analysis, if the paper's recipe was among the methods.
    notes: what to know before quoting the figures.
    """

    protocol: str
    scores: dict[str, dict[str, Scores]]
    ranks: pd.DataFrame
    failures: pd.DataFrame
    factors: pd.DataFrame
    selected: pd.DataFrame
    notes: list[str]

    @cached_property
    def rates(self) -> pd.DataFrame:
        return self._tabulate(_rates)

    @cached_property
    def cumulative_match(self) -> pd.DataFrame:
        return self._tabulate(lambda scores: _counted("rank", measures.cumulative_match(scores)))

    @cached_property
    def gallery_size(self) -> pd.DataFrame:
        return self._tabulate(lambda scores: _counted("people", measures.rate_by_gallery_size(scores)))

    @cached_property
    def roc(self) -> pd.DataFrame:
        names = ("false_accept_rate", "true_accept_rate")
        return self._tabulate(lambda scores: dict(zip(names, measures.roc(scores), strict=True)))

    def __str__(self) -> str:
        rank_1 = "{0.rank_1:.1%} ({0.rank_1_low:.0%} to {0.rank_1_high:.0%})"
        sections = {
            f"Rank 1 with its 95% interval, protocol {self.protocol}": self._side_by_side(rank_1),
            "Rank 5": self._side_by_side("{0.rank_5:.1%}"),
            "Equal error rate": self._side_by_side("{0.eer:.1%}"),
            "Probes that failed, counted as misses": self._side_by_side("{0.failed} of {0.probes}"),
            "Probes whose person could not be enrolled, counted as misses": self._side_by_side(
                "{0.not_enrolled} of {0.probes}"
            ),
        }
        if len(self.factors):
            factors = self.factors.set_index("curve").rename_axis(None)
            sections["Rank 1 by one curve alone"] = factors.to_string(float_format="{:.1%}".format, na_rep="")
        if len(self.selected):
            sections["ASFFS chose"] = "\n".join(
                f"{name} ({share:.0%} of training sets)" for name, share in self.selected.head(20).to_numpy()
            )
        return "\n\n".join([*(f"{title}\n{text}" for title, text in sections.items()), *self.notes])

    def save(self, folder: str | Path) -> None:
        """Write each table as CSV, all of them as evaluation.json, and each figure as PNG and PDF."""
        with replacing(Path(folder).expanduser(), last=SUMMARY) as draft:
            self._write(draft)

    def _write(self, folder: Path) -> None:
        from kinegait.evaluation import plots

        content = {"format_version": FORMAT_VERSION, "versions": versions(), "protocol": self.protocol}
        content["notes"] = self.notes
        for name in TABLES:
            table = getattr(self, name)
            write_csv(folder / f"{name}.csv", table)
            content[name] = json.loads(table.to_json(orient="records"))
        write_json(folder / SUMMARY, content)
        with plots.style():
            figures = plots.figures(
                self.rates, self.cumulative_match, self.roc, self.gallery_size, self.factors
            )
            for name, figure in figures.items():
                for suffix in ("png", "pdf"):
                    figure.savefig(folder / f"{name}.{suffix}")

    def _tabulate(self, columns: Callable[[Scores], dict[str, Any]]) -> pd.DataFrame:
        tables = [
            pd.DataFrame({"method": method, "experiment": experiment} | columns(scores))
            for method, experiments in self.scores.items()
            for experiment, scores in experiments.items()
        ]
        return pd.concat(tables, ignore_index=True)

    def _side_by_side(self, cell: str) -> str:
        cells: dict[Any, dict[Any, str]] = {method: {} for method in self.scores}
        for row in self.rates.itertuples():
            cells[row.method][row.experiment] = cell.format(row)
        return pd.DataFrame(cells).to_string()


def _counted(name: str, rates: Any) -> dict[str, Any]:
    return {name: np.arange(1, len(rates) + 1), "rate": rates}


def _rates(scores: Scores) -> dict[str, list[float]]:
    row: dict[str, float] = {
        "people": len(scores.people),
        "probes": len(scores.ranks),
        "failed": scores.failures_to_acquire,
        "not_enrolled": scores.failures_to_enrol,
        "impostors": int((~scores.enrolled).sum()),
    }
    for name, value, (low, high) in (
        ("rank_1", measures.rank_rate(scores), measures.rank_interval(scores)),
        ("rank_5", measures.rank_rate(scores, 5), measures.rank_interval(scores, 5)),
        ("eer", measures.equal_error_rate(scores), measures.equal_error_interval(scores)),
    ):
        row |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return {name: [value] for name, value in row.items()}
