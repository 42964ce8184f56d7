"""A picture of what each stage saw in a pass, to find out why a result is odd or was refused."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure

from kinegait.conventions import Ints
from kinegait.fitting import Fit, FittedPass
from kinegait.measuring import attempt_passes
from kinegait.model import OUTLINE
from kinegait.search import Candidate
from kinegait.settings import Settings
from kinegait.silhouettes import CERTAIN, Silhouettes
from kinegait.sources import Source, open_recording

FRAMES_SHOWN = 8
PANEL_INCHES = (3.8, 2.2, 2.4)


def stage_figures(source: Source, **options: Any) -> Iterator[Figure]:
    """A figure per pass, as `kinegait inspect` draws them. A refused pass shows what there is.

    Parameters
    ----------
    source : path or array
    **options
        Those of `kinegait.extract` that are fields of `Settings`.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> (figure,) = stage_figures(simulate().masks)
    >>> figure.savefig("pass1.png")
    """
    settings = Settings(**options)
    for attempt in attempt_passes(open_recording(source, **settings.for_reading()), settings):
        fitted = attempt.fitted
        silhouettes = (fitted or attempt.found).silhouettes
        rows = np.linspace(0, len(silhouettes.frames) - 1, FRAMES_SHOWN + 2).astype(int)[1:-1]
        heights = PANEL_INCHES if fitted else PANEL_INCHES[:1]
        figure = Figure(figsize=(14, sum(heights) + 0.5), layout="constrained")
        verdict = f" Refused: {attempt.refusal}" if attempt.refusal else ""
        title = f"Frames {silhouettes.frames[0]} to {silhouettes.frames[-1]}.{verdict}"
        figure.suptitle(textwrap.fill(title, 140), fontweight="bold")
        grid = figure.add_gridspec(len(heights), height_ratios=heights)
        panels = [figure.add_subfigure(grid[place]) for place in range(len(heights))]
        _draw_silhouettes(panels[0], silhouettes, rows)
        if fitted:
            _draw_votes(panels[1], fitted.candidates)
            _draw_legs(panels[2], fitted, rows)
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


def _draw_votes(panel: SubFigure, candidates: list[Candidate]) -> None:
    panel.suptitle(
        "Each frame's votes for each phase of the cycle, and the phases chosen, for rival readings"
    )
    for candidate, ax in zip(candidates, panel.subplots(1, len(candidates), squeeze=False)[0], strict=True):
        frames, phases = candidate.accumulator.shape
        extent = (-0.5, frames - 0.5, -0.5 / phases, 1 - 0.5 / phases)
        ax.imshow(candidate.accumulator.T, cmap="magma", origin="lower", extent=extent, aspect="auto")
        ax.plot(candidate.phase % 1, "c.", markersize=3)
        names = " and ".join(dict.fromkeys(template.name for template in candidate.reading.templates))
        ax.set_title(f"{names}, {candidate.cycles:.1f} cycles: {candidate.score:.2f}", fontsize="small")


def _draw_legs(panel: SubFigure, fitted: FittedPass, rows: Ints) -> None:
    panel.suptitle("The placed template (orange) and the fit (red), with its outline")
    silhouettes, fit = fitted.silhouettes, fitted.fit
    placed = Fit.start(fit.candidate, fit.body)
    for row, ax in zip(rows, panel.subplots(1, len(rows)), strict=True):
        if silhouettes.colours is None:
            ax.imshow(silhouettes.evidence[row], cmap="gray", vmin=-CERTAIN, vmax=CERTAIN)
        else:
            ax.imshow(silhouettes.colours[row, ..., ::-1])
        lines = [(fit.pixels[row, ring], "cyan") for ring in OUTLINE.rings]
        lines += [
            (placed.pixels[row, OUTLINE.landmarks.T], "orange"),
            (fit.pixels[row, OUTLINE.landmarks.T], "red"),
        ]
        for line, colour in lines:
            ax.plot(line.real, line.imag, color=colour, linewidth=0.8, scalex=False, scaley=False)
        ax.set_axis_off()
