"""Figures for print, drawn from the tables of an `Evaluation`. Each plot takes and returns axes."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart; the dashes survive grey print.
COLOURS = ("#E69F00", "#56B4E9", "#0072B2", "#009E73", "#CC79A7", "#D55E00", "#000000")
DASHES = ("--", "-.", "-", ":", (0, (5, 1, 1, 1, 1, 1)))
PANEL_INCHES = (2.7, 2.3)
PANELS_ACROSS = 3
RANKS_SHOWN = 20


def style() -> AbstractContextManager[None]:
    settings: Any = {
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "savefig.dpi": 300,
        "pdf.fonttype": 42,  # publishers refuse the default, Type 3
        "text.parse_math": False,  # a condition may have dollar signs in its name
        "figure.constrained_layout.use": True,
    }
    return matplotlib.rc_context(settings)


def figures(
    rates: pd.DataFrame, matches: pd.DataFrame, roc: pd.DataFrame, sizes: pd.DataFrame, factors: pd.DataFrame
) -> dict[str, Figure]:
    by_condition = partial(plot_cumulative_match, lines="experiment")
    drawn = {
        "rates": _wide(plot_rates, rates, rates["experiment"].nunique()),
        "cumulative_match": _panels(plot_cumulative_match, matches, "experiment"),
        "covariates": _panels(by_condition, matches, "method"),
        "roc": _panels(plot_roc, roc, "experiment"),
        "gallery_size": _panels(plot_gallery_size, sizes, "experiment"),
    }
    return drawn | ({"factors": _wide(plot_factors, factors, len(factors))} if len(factors) else {})


def plot_rates(axes: Axes, rates: pd.DataFrame) -> Axes:
    """Rank 1 by experiment and method, with its interval."""
    experiments, methods = rates["experiment"].unique(), rates["method"].unique()
    width = 0.8 / len(methods)
    for place, (method, colour) in enumerate(zip(methods, cycle(COLOURS))):
        rows = rates[rates["method"] == method]
        middles = np.arange(len(rows)) + (place - (len(methods) - 1) / 2) * width
        axes.bar(middles, rows["rank_1"], width, color=colour, label=method)
        axes.vlines(middles, rows["rank_1_low"], rows["rank_1_high"], "black", linewidth=0.8)
    axes.set_xticks(range(len(experiments)), experiments)
    return _rate_axis(axes, "Rank 1, with 95% interval")


def plot_cumulative_match(axes: Axes, matches: pd.DataFrame, lines: str = "method") -> Axes:
    _lines(axes, matches[matches["rank"] <= RANKS_SHOWN], lines, "rank", "rate")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_xlabel("Rank")
    return _rate_axis(axes, "Identification rate")


def plot_roc(axes: Axes, roc: pd.DataFrame) -> Axes:
    _lines(axes, roc, "method", "false_accept_rate", "true_accept_rate")
    axes.set(xscale="log", xlim=(1e-3, 1), xlabel="False accepts")
    axes.set_xticks([1e-3, 1e-2, 1e-1, 1], ["0.1%", "1%", "10%", "100%"])
    return _rate_axis(axes, "True accepts")


def plot_gallery_size(axes: Axes, sizes: pd.DataFrame) -> Axes:
    _lines(axes, sizes, "method", "people", "rate")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_xlabel("People enrolled")
    return _rate_axis(axes, "Rank 1")


def plot_factors(axes: Axes, factors: pd.DataFrame) -> Axes:
    """Each curve's mean and standard deviation, with a dot for each covariate."""
    places = np.arange(len(factors))
    mean, sd = factors.iloc[:, -2:].to_numpy(float).T
    axes.bar(places, mean, 0.6, yerr=np.nan_to_num(sd), color="0.85", capsize=3, label="mean and SD")
    covariates = factors.iloc[:, 1:-2]
    shifts = np.linspace(-0.3, 0.3, covariates.shape[1] + 2)[1:-1]
    for (name, rates), shift, colour, marker in zip(
        covariates.items(), shifts, cycle(COLOURS), cycle("os^Dv")
    ):
        axes.plot(places + shift, rates, marker, color=colour, markersize=4, label=str(name))
    axes.set_xticks(places, factors["curve"].str.replace("_", " "))
    return _rate_axis(axes, "Rank 1 by one curve alone")


def _lines(axes: Axes, table: pd.DataFrame, by: str, x: str, y: str) -> None:
    for (name, rows), colour, dashes in zip(table.groupby(by, sort=False), cycle(COLOURS), cycle(DASHES)):
        axes.plot(rows[x], rows[y], color=colour, linestyle=dashes, linewidth=1.4, label=str(name))


def _rate_axis(axes: Axes, label: str) -> Axes:
    axes.set(ylim=(0, 1.02), ylabel=label, axisbelow=True)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="0.9")
    return axes


def _wide(plot: Callable[[Axes, pd.DataFrame], Axes], table: pd.DataFrame, groups: int) -> Figure:
    figure = Figure((max(5, 1.5 + groups), 3))
    plot(figure.add_subplot(), table)
    figure.legend(loc="outside right upper")
    return figure


def _panels(plot: Callable[[Axes, pd.DataFrame], Axes], table: pd.DataFrame, by: str) -> Figure:
    groups = table.groupby(by, sort=False)
    across = int(np.clip(groups.ngroups, 1, PANELS_ACROSS))
    down = max(1, -(-groups.ngroups // across))
    figure = Figure((across * PANEL_INCHES[0] + 1.3, down * PANEL_INCHES[1]))
    for place, (name, rows) in enumerate(groups, 1):
        plot(figure.add_subplot(down, across, place), rows).set_title(str(name))
    if figure.axes:
        figure.legend(*figure.axes[-1].get_legend_handles_labels(), loc="outside right upper")
    return figure
