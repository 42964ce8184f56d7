"""The demo's figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from kinegait.conventions import JOINTS, SIDE_COLOURS, Image
from kinegait.display.measured import Measured
from kinegait.display.plots import plot_angles


def recovery_figure(analysis: Measured, truth: pd.DataFrame, pictures: list[Image]) -> Figure:
    """Measured angles over the true ones of a simulated walk, below BGR pictures of it."""
    figure = Figure(figsize=(9.6, 7.4), layout="constrained")
    strip, *axes = figure.subplots(1 + len(JOINTS), 1, height_ratios=(1.45, 1, 1, 1))
    strip.imshow(np.hstack(pictures)[..., ::-1])
    strip.set_axis_off()
    for joint, ax in zip(JOINTS, axes, strict=True):
        for side, colour in SIDE_COLOURS.items():
            true = truth[f"{side}_{joint}_deg"]
            ax.plot(truth["time_s"], true, color=colour, alpha=0.22, linewidth=5, label=f"True {side}")
        plot_angles(analysis, joint, ax).margins(x=0)
        ax.label_outer()
    lines = {
        label: line for ax in figure.axes for line, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=len(lines), frameon=False)
    return figure
