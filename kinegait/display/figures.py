"""The plots, laid out for the width of a page."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from kinegait.conventions import JOINTS, SIDE_COLOURS, SIDES, Image
from kinegait.display.measured import Measured, first_steps
from kinegait.display.plots import plot_angles, plot_comparison, plot_cycle, plot_footprints

WIDTH_INCHES = 9.6
MOST_STEPS = 12  # that can be told apart across a page


def cycles_figure(analysis: Measured) -> Figure:
    figure = _figure(3.5)
    for joint, ax in zip(JOINTS, figure.subplots(1, len(JOINTS)), strict=True):
        plot_cycle(analysis, joint, ax)
    return _with_legend(figure)


def comparison_figure(before: Measured, after: Measured) -> Figure:
    figure = _figure(5.2)
    for side, row in zip(SIDES, figure.subplots(len(SIDES), len(JOINTS), sharey="col"), strict=True):
        for joint, ax in zip(JOINTS, row, strict=True):
            plot_comparison(before, after, joint, side, ax)
        row[0].set_ylabel(f"{side.capitalize()} leg, degrees")
    return _with_legend(figure)


def walk_figure(analysis: Measured, walk: int) -> Figure:
    """The footprints and the knees' course in one walk, or in the first steps of a long one."""
    figure = _figure(3.3)
    floor, knees = figure.subplots(2, 1, height_ratios=(1, 1.5))
    shown = first_steps(analysis, walk, MOST_STEPS)
    plot_footprints(shown, walk, floor)
    plot_angles(shown, "knee", knees).set(title="", ylabel="Knee (degrees)", xmargin=0)
    return figure


def recovery_figure(analysis: Measured, truth: pd.DataFrame, pictures: list[Image]) -> Figure:
    """Measured angles over the true ones of a simulated walk, below BGR pictures of it."""
    figure = _figure(7.4)
    strip, *axes = figure.subplots(1 + len(JOINTS), 1, height_ratios=(1.45, 1, 1, 1))
    strip.imshow(np.hstack(pictures)[..., ::-1])
    strip.set_axis_off()
    for joint, ax in zip(JOINTS, axes, strict=True):
        for side, colour in SIDE_COLOURS.items():
            true = truth[f"{side}_{joint}_deg"]
            ax.plot(truth["time_s"], true, color=colour, alpha=0.22, linewidth=5, label=f"True {side}")
        plot_angles(analysis, joint, ax).margins(x=0)
        ax.label_outer()
    return _with_legend(figure)


def _figure(height_inches: float) -> Figure:
    return Figure(figsize=(WIDTH_INCHES, height_inches), layout="constrained")


def _with_legend(figure: Figure) -> Figure:
    lines = {
        label: line for ax in figure.axes for line, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=len(lines), frameon=False)
    return figure
