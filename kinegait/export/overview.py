"""A picture of who was found in a recording, and where. It is drawn whether or not there is a pass."""

import textwrap
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure

from kinegait.conventions import Floats, Image, Ints
from kinegait.errors import NoWalkError
from kinegait.settings import Settings
from kinegait.silhouettes import find_passes
from kinegait.silhouettes.selection import Selection
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import transform
from kinegait.silhouettes.windows import Window
from kinegait.sources import Source, open_recording, read_background

FRAMES_SHOWN, WINDOWS_SHOWN = 6, 4
FOLLOWED, CHOSEN = "orange", "limegreen"


@dataclass(frozen=True)
class _Sight:
    """What is kept of one window.

    numbers, pictures, foreground: of the frames that are shown.
    axes: for each of those, the colour and the two ends of each figure, in its foreground's pixels.
    paths: the colour, the frame numbers and the places in the scene of each track.
    """

    numbers: Ints
    pictures: Image
    foreground: Image
    axes: list[list[tuple[str, Floats]]]
    paths: list[tuple[str, Ints, Floats]]


def overview_figure(source: Source, **options: Any) -> Figure:
    """Draw what moves in a recording, who was followed, and which of them make a pass.

    Parameters
    ----------
    source : path or array
    **options
        As for `kinegait.extract`.

    Returns
    -------
    matplotlib.figure.Figure
        Its title gives the passes, or why there is none. It shows the first four windows of the recording.

    Examples
    --------
    >>> import numpy as np
    >>> wall = np.random.default_rng(0).integers(256, size=(90, 160, 3), dtype=np.uint8)
    >>> overview_figure(np.array([wall] * 20), fps=30).get_suptitle()[:38]
    'Refused: This looks like an empty room'
    """
    settings = Settings(**options)
    recording = open_recording(source, **settings.for_reading())
    background = None if settings.background is None else read_background(settings.background)
    sights: list[_Sight] = []

    def watch(window: Window, found: Selection) -> None:
        if len(sights) < WINDOWS_SHOWN:
            sights.append(_sight(window, found))

    try:
        count = sum(
            not found.continues for found in find_passes(recording, background, settings.person, watch=watch)
        )
        verdict = f"Passes found: {count}."
    except NoWalkError as error:
        verdict = f"Refused: {error}"
    figure = Figure(figsize=(14, 1 + 5 * max(len(sights), 1)), layout="constrained")
    figure.suptitle(textwrap.fill(" ".join([verdict, *recording.warnings]), 140), fontweight="bold")
    if not sights:
        for frame in islice(recording.frames(), 1):
            _show(figure.subplots(), frame.image)
        return figure
    for sight, panel in zip(sights, figure.subfigures(len(sights), squeeze=False).flat, strict=True):
        _draw(panel, sight)
    return figure


def _sight(window: Window, found: Selection) -> _Sight:
    detections = found.detections
    moving = np.flatnonzero(detections.foreground.any(axis=(1, 2)))
    among = moving if len(moving) >= FRAMES_SHOWN else np.arange(len(window))
    shown = among[np.linspace(0, len(among) - 1, FRAMES_SHOWN + 2).astype(int)[1:-1]]
    tracks = [(FOLLOWED, track) for track in found.tracks] + [(CHOSEN, track) for track in found.chosen]

    def ends(track: Track, index: int) -> Floats:
        at = np.searchsorted(track.indices, index)
        points = np.array([[track.x[at], track.top[at]], [track.x[at], track.bottom[at]]])
        return transform(detections.to_maps[index], points)

    axes = [
        [(colour, ends(track, index)) for colour, track in tracks if index in track.indices]
        for index in shown
    ]
    paths = [(colour, window.numbers[track.indices], track.x) for colour, track in tracks]
    return _Sight(window.numbers[shown], window.thumbnails[shown], detections.foreground[shown], axes, paths)


def _draw(panel: SubFigure, sight: _Sight) -> None:
    panel.suptitle("What differs from the scenery, each figure followed (orange) and each pass (green)")
    grid = panel.add_gridspec(3, FRAMES_SHOWN)
    for column, number in enumerate(sight.numbers):
        above, below = panel.add_subplot(grid[0, column]), panel.add_subplot(grid[1, column])
        above.set_title(f"frame {number}", fontsize="small")
        _show(above, sight.pictures[column])
        _show(below, sight.foreground[column])
        for colour, ends in sight.axes[column]:
            below.plot(*ends.T, color=colour, marker="_", scalex=False, scaley=False)
    ax = panel.add_subplot(grid[2, :], xlabel="Frame", ylabel="Column in the scene")
    for colour, numbers, x in sight.paths:
        ax.plot(numbers, x, color=colour)


def _show(ax: Any, picture: Image) -> None:
    ax.imshow(picture[..., ::-1] if picture.ndim == 3 else picture, cmap="gray", vmin=0, vmax=255)
    ax.set_axis_off()
