"""A picture of what each stage saw in a pass, to find out why a result is odd or was refused."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure

from kinegait.body import shipped_anatomy
from kinegait.body.posing import landmarks
from kinegait.conventions import Ints
from kinegait.errors import NoWalkError
from kinegait.fitting import FittedPass, fit_pass
from kinegait.floor.side_view import BOTTOM, CELL
from kinegait.motion import load_template
from kinegait.refusals import check_fit
from kinegait.settings import Settings
from kinegait.silhouettes import CERTAIN, Silhouettes, find_passes
from kinegait.sources import Source, open_recording, read_background
from kinegait.strikes import proximity_image

FRAMES_SHOWN = 8
PANEL_INCHES = (3.8, 1.3, 3.2, 1.9)


def stage_figures(source: Source, **options: Any) -> Iterator[Figure]:
    """A figure per pass. The options are those of `extract`. A refused pass shows what there is."""
    settings = Settings(**options)
    template = load_template(settings.template)
    background = None if settings.background is None else read_background(settings.background)
    for found in find_passes(open_recording(source, **settings.for_reading()), background, settings.person):
        fitted, verdict = None, ""
        try:
            fitted = fit_pass(found, template, shipped_anatomy())
            check_fit(fitted)
        except NoWalkError as error:
            verdict = f" Refused: {error}"
        silhouettes = fitted.silhouettes if fitted else found.silhouettes
        rows = np.linspace(0, len(silhouettes.frames) - 1, FRAMES_SHOWN + 2).astype(int)[1:-1]
        heights = PANEL_INCHES if fitted else PANEL_INCHES[:1]
        figure = Figure(figsize=(14, sum(heights) + 0.5), layout="constrained")
        title = f"Frames {silhouettes.frames.min()} to {silhouettes.frames.max()}.{verdict}"
        figure.suptitle(textwrap.fill(title, 140), fontweight="bold")
        grid = figure.add_gridspec(len(heights), height_ratios=heights)
        panels = [figure.add_subfigure(grid[place]) for place in range(len(heights))]
        _draw_silhouettes(panels[0], silhouettes, rows)
        if fitted:
            _draw_corners(panels[1], fitted)
            _draw_votes(panels[2], fitted, rows[len(rows) // 2])
            _draw_legs(panels[3], fitted, rows)
        yield figure


def _draw_silhouettes(panel: SubFigure, silhouettes: Silhouettes, rows: Ints) -> None:
    panel.suptitle("Silhouettes: white is the walker, grey is where the picture cannot tell")
    colours = silhouettes.colours
    for row, axes in zip(
        rows, panel.subplots(1 + (colours is not None), len(rows), squeeze=False).T, strict=True
    ):
        axes[0].set_title(f"frame {silhouettes.frames[row]}", fontsize="small")
        axes[-1].imshow(silhouettes.evidence[row], cmap="gray", vmin=-CERTAIN, vmax=CERTAIN)
        if colours is not None:
            axes[0].imshow(colours[row, ..., ::-1])
        for ax in axes:
            ax.set_axis_off()


def _draw_corners(panel: SubFigure, fitted: FittedPass) -> None:
    panel.suptitle("Corner proximity along the floor, in body heights, with the heels that were found")
    image = proximity_image(fitted.course.view)
    start = fitted.course.view.first_columns.min() * CELL
    ends = (start, start + image.shape[1] * CELL)
    ax = panel.subplots()
    ax.imshow(image, cmap="magma", origin="lower", extent=(*ends, 0, 1), aspect="auto")
    ax.vlines(fitted.strikes.x, 0, 1, color="cyan")
    ax.set(xlim=ends, yticks=[])


def _draw_votes(panel: SubFigure, fitted: FittedPass, row: int) -> None:
    frame = fitted.silhouettes.frames[row]
    panel.suptitle(f"Votes in frame {frame} for moving each limb forward (right) and up; each row is finer")
    ballots = {
        f"{limb}, leg {leg + 1}": votes[:, row, leg]
        for leg in range(2)
        for limb, votes in fitted.search.accumulators.items()
    }
    levels = len(next(iter(ballots.values())))
    for (name, votes), axes in zip(ballots.items(), panel.subplots(levels, len(ballots)).T, strict=True):
        axes[0].set_title(name, fontsize="small")
        for accumulator, ax in zip(votes, axes, strict=True):
            ax.imshow(accumulator.T, origin="lower")
            ax.set_axis_off()


def _draw_legs(panel: SubFigure, fitted: FittedPass, rows: Ints) -> None:
    panel.suptitle("The legs in the walking plane: template (orange), after voting (green), refined (red)")
    view = fitted.course.view
    stages = {
        "orange": fitted.placement.points,
        "limegreen": fitted.search.points,
        "red": landmarks(fitted.fit.posed.seen),
    }
    for row, ax in zip(rows, panel.subplots(1, len(rows)), strict=True):
        height, width = np.array(view.evidence.shape[1:]) * CELL
        left, bottom = (view.first_columns[row] - 0.5) * CELL, BOTTOM - CELL / 2
        extent = (left, left + width, bottom, bottom + height)
        ax.imshow(view.evidence[row], cmap="gray", vmin=-1, vmax=1, origin="lower", extent=extent)
        for colour, points in stages.items():
            ax.plot(*points[row].T, color=colour, linewidth=1, scalex=False, scaley=False)
        ax.set_axis_off()
