"""Plots of an analysis. Each draws on `ax`, or on new axes, and returns them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.typing import LineStyleType

from kinegait.conventions import JOINTS, SIDE_COLOURS, SIDES
from kinegait.display.charts import SPANS_DEG, TITLES
from kinegait.display.measured import Measured, heel_strikes, longest_walk
from kinegait.errors import InputError
from kinegait.kinematics import mean_cycle, stride_table
from kinegait.kinematics.estimates import Estimates, estimate
from kinegait.kinematics.resampling import CYCLE_PCT
from kinegait.norms import normal_band

DASHES: dict[str, LineStyleType] = {"left": "-", "right": (0, (4, 1.2))}  # for a black and white printer
BAND_COLOUR, BEFORE_COLOUR = "#d5d9de", "#30343a"
# Half of a shoe's outline from above: along the floor in body heights, and across in lanes.
SHOE = np.array([(0, 0.1), (0.012, 0.2), (0.05, 0.19), (0.1, 0.3), (0.13, 0.26), (0.15, 0.08)])


def plot_cycle(analysis: Measured, joint: str = "knee", ax: Axes | None = None) -> Axes:
    """Each leg's mean and SD over the gait cycle, on those of healthy adults at the same speed.

    Dotted lines mark the toe-offs. Running and walking backwards have no healthy band.

    Parameters
    ----------
    analysis : Analysis
    joint : {"hip", "knee", "ankle", "hip_trunk"}
    ax : Axes, optional

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> plot_cycle(kinegait.extract(simulate().masks, fps=30), "knee").get_title()
    'Knee flexion'
    """
    estimates = estimate(analysis.angles, analysis.events)
    ax = _cycle_axes(joint, ax, estimates)
    curves = mean_cycle(analysis.angles, analysis.events)
    for side in SIDES:
        _draw_mean(ax, curves, side, joint, SIDE_COLOURS[side], side.capitalize(), DASHES[side])
        if toe_off := estimates.value("stance_pct", side):
            ax.axvline(toe_off, color=SIDE_COLOURS[side], linewidth=0.8, linestyle=":")
    return ax


def plot_comparison(
    before: Measured, after: Measured, joint: str = "knee", side: str = "left", ax: Axes | None = None
) -> Axes:
    """One leg's mean cycle in two recordings.

    Parameters
    ----------
    before, after : Analysis
    joint : {"hip", "knee", "ankle", "hip_trunk"}
    side : {"left", "right"}
    ax : Axes, optional

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> before, after = (kinegait.extract(simulate(limp=side).masks, fps=30) for side in ("left", None))
    >>> plot_comparison(before, after, "hip", "left").get_legend_handles_labels()[1][1:]
    ['Before', 'After, left']
    """
    ax = _cycle_axes(joint, ax, estimate(after.angles, after.events))
    models = ["" if before.model == after.model else f" (model {one.model})" for one in (before, after)]
    earlier, later = (mean_cycle(analysis.angles, analysis.events) for analysis in (before, after))
    _draw_mean(ax, earlier, side, joint, BEFORE_COLOUR, "Before" + models[0], (0, (2, 1)))
    _draw_mean(ax, later, side, joint, SIDE_COLOURS[side], f"After, {side}" + models[1], "-")
    return ax


def plot_angles(analysis: Measured, joint: str = "knee", ax: Axes | None = None) -> Axes:
    """Both legs' angle in every frame, with a mark at each heel strike.

    Parameters
    ----------
    analysis : Analysis
    joint : {"hip", "knee", "ankle", "hip_trunk"}
    ax : Axes, optional

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> plot_angles(kinegait.extract(simulate().masks, fps=30), "ankle").get_xlabel()
    'Time (s)'
    """
    ax = _joint_axes(joint, ax)
    clock = "time_s" if analysis.angles["time_s"].notna().any() else "frame"
    # Every frame number gets a row, so that the line breaks where frames are missing.
    numbered = analysis.angles.set_index("frame", drop=False)
    angles = numbered.reindex(range(numbered.index.min(), numbered.index.max() + 1))
    strikes = heel_strikes(analysis)
    for side, colour in SIDE_COLOURS.items():
        values = angles[f"{side}_{joint}_deg"]
        ax.plot(angles[clock], values, color=colour, linestyle=DASHES[side], label=side.capitalize())
        own = strikes[strikes["side"] == side]
        ax.plot(own[clock], np.interp(own["frame"], angles.index, values), "o", color=colour, markersize=4)
    ax.set_xlabel("Time (s)" if clock == "time_s" else "Frame")
    return ax


def plot_footprints(analysis: Measured, walk: int | None = None, ax: Axes | None = None) -> Axes:
    """Where the heels landed in one walk, by default the longest, each with the length of its step.

    A side view does not show step width or how the feet point, so the shoes are only symbols.

    Parameters
    ----------
    analysis : Analysis
    walk : int, optional
    ax : Axes, optional

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> plot_footprints(kinegait.extract(simulate().masks, fps=30, height_m=1.75)).get_xlabel()
    'Distance walked (m)'
    """
    ax = _axes(ax)
    walk = walk or longest_walk(analysis)
    height_m = analysis.settings.height_m
    strikes = heel_strikes(analysis).query("walk == @walk")
    steps = stride_table(analysis.angles, analysis.events).query("walk == @walk")["step_length_heights"]
    heels, scale = strikes["advance"] - strikes["advance"].min(), height_m or 1
    outline = np.concatenate([SHOE, SHOE[::-1] * (1, -1)])
    for side, heel, step in zip(strikes["side"], heels, steps, strict=True):
        lane, colour = int(side == "left"), SIDE_COLOURS[side]
        ax.add_patch(Polygon((outline + np.array([heel, lane])) * (scale, 1), color=colour, linewidth=0))
        if np.isfinite(step):
            start, end = scale * (heel - step), scale * heel
            ax.plot([start, start, end], [0.5, lane, lane], color=colour, linewidth=0.7)
            ax.text(
                (start + end) / 2, lane + 0.08, f"{scale * step:.2f}", color=colour, ha="center", clip_on=True
            )
    ax.autoscale_view()
    ax.set_yticks([0, 1], ["Right", "Left"])
    ax.set(ylim=(-0.5, 1.6), xlabel=f"Distance walked ({'m' if height_m else 'body heights'})")
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # only here, since pyplot picks a windowing system

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _joint_axes(joint: str, ax: Axes | None) -> Axes:
    if joint not in TITLES:
        raise InputError(f"There is no joint {joint!r}. Choose from {', '.join(TITLES)}.")
    ax = _axes(ax)
    ax.axhline(0, color="0.6", linewidth=0.6)
    ax.update_datalim([(0, limit) for limit in SPANS_DEG[joint]], updatex=False)
    ax.set_title(TITLES[joint], fontsize="medium")
    ax.set_ylabel("Degrees")
    return ax


def _cycle_axes(joint: str, ax: Axes | None, estimates: Estimates) -> Axes:
    ax = _joint_axes(joint, ax)
    if joint in JOINTS and estimates.walks_forward:
        mean, sd = normal_band(joint, CYCLE_PCT, estimates.speed)
        label = "Healthy adults at this speed, mean ± 1 SD"
        ax.fill_between(CYCLE_PCT, mean - sd, mean + sd, color=BAND_COLOUR, linewidth=0, label=label)
    ax.set(xlim=(0, 100), xlabel="Gait cycle (%)")
    return ax


def _draw_mean(
    ax: Axes, curves: pd.DataFrame, side: str, joint: str, colour: str, label: str, dashes: LineStyleType
) -> None:
    mean, sd = curves[f"{side}_{joint}_deg"], curves[f"{side}_{joint}_sd_deg"]
    ax.fill_between(CYCLE_PCT, mean - sd, mean + sd, color=colour, alpha=0.18, linewidth=0)
    ax.plot(CYCLE_PCT, mean, color=colour, linestyle=dashes, linewidth=1.8, label=label)
