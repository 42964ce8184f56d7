"""The recording with the fitted legs, the footprints and the angles drawn on it."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from kinegait.analysis import Analysis
from kinegait.conventions import JOINTS, SIDES, Floats, Image
from kinegait.display.playback import FPS_IF_UNKNOWN, near_side, trunk_line
from kinegait.export.drawing import BGR, WHITE, draw_fit, in_colour, reopen
from kinegait.export.video import write_video
from kinegait.sources import Recording, Source

# The panel needs a picture of this area to fit, and a larger one takes longer to encode than to measure.
PIXELS = 640 * 360
FASTEST_FPS = 60  # a faster recording plays in slow motion
LONGEST_HOLD = 60  # frames for which a picture stands in for missing ones
FOOTPRINTS = 8  # the latest ones are shown
PANEL = (196, 104)  # width and height in pixels
INK = (40, 36, 32)


def write_overlay(analysis: Analysis, path: str | Path, source: Source | None = None) -> None:
    """Write the recording with the fit, the footprints and the angles drawn on it, a frame at a time.

    Parameters
    ----------
    analysis : Analysis
    path : path
        A .webm file, which browsers play, or an .mp4.
    source : path or array, optional
        The recording, if it is not at `analysis.source`.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> masks = simulate().masks
    >>> write_overlay(kinegait.extract(masks, fps=30), "overlay.mp4", source=masks)
    """
    clock = analysis.angles[["frame", "time_s"]].to_numpy(float)
    frames, seconds = clock[-1] - clock[0]
    fps = min(frames / seconds, FASTEST_FPS) if seconds > 0 else FPS_IF_UNKNOWN
    write_video(path, overlay_frames(analysis, reopen(analysis, source)), fps)


def overlay_frames(analysis: Analysis, recording: Recording) -> Iterator[Image]:
    """A picture per frame number. Where the input has none, the one before it stays."""
    walks = [(walk, trunk_line(walk, np.ones(2))) for walk in analysis.trajectories]
    rows = {frame: (*walk, row) for walk in walks for row, frame in enumerate(walk[0].frames)}
    strikes = analysis.events[analysis.events["event"] == "heel_strike"]
    strikes = strikes.dropna(subset=["x_px", "y_px"]).sort_values("frame")
    strike_frames = strikes["frame"].to_numpy()
    footprints = list(zip(strikes["side"], strikes[["x_px", "y_px"]].to_numpy(), strict=True))
    held: list[Image] = []
    last_number = 0
    for frame in recording.frames():
        yield from held * min(frame.number - last_number - 1, LONGEST_HOLD)
        picture, scale = _fitted_to_screen(frame.image, recording.pixel_aspect)
        title = f"frame {frame.number}" + (f"  {frame.time_s:.2f} s" if np.isfinite(frame.time_s) else "")
        if frame.number in rows:
            walk, trunk, row = rows[frame.number]
            first, last = np.searchsorted(strike_frames, [walk.frames[0] - 1, frame.number + 0.5])
            _draw_footprints(picture, footprints[max(first, last - FOOTPRINTS) : last], scale)
            legs, trunk = ((points[row] + 0.5) * scale - 0.5 for points in (walk.pixels, trunk))
            draw_fit(picture, legs, trunk, near_side(walk.facing, analysis.settings.mirrored))
            _draw_panel(picture, title, walk.angles_deg[row].T)
        else:
            _draw_panel(picture, title, np.array(np.nan))
        yield picture
        held, last_number = [picture], frame.number
    yield from held * (analysis.angles["frame"].iloc[-1] - last_number)


def _fitted_to_screen(image: Image, pixel_aspect: float) -> tuple[Image, Floats]:
    """The picture with square pixels and even sides, as video needs, and its xy scale."""
    size = np.array(image.shape[1::-1])
    shape = size * (pixel_aspect, 1)
    width, height = 2 * np.rint(shape * np.sqrt(PIXELS / shape.prod()) / 2).astype(int)
    while len(image) >= 2 * height and image.shape[1] >= 2 * width:  # averaging is quick only when it halves
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return in_colour(cv2.resize(image, (width, height))), (width, height) / size


def _draw_footprints(picture: Image, footprints: list[tuple[str, Floats]], scale: Floats) -> None:
    for side, place in footprints:
        arrow = np.rint(place * scale + [(0, 1), (-6, 12), (6, 12)]).astype(np.int32)
        cv2.fillConvexPoly(picture, arrow, BGR[side], cv2.LINE_AA)
        cv2.polylines(picture, [arrow], True, WHITE, 1, cv2.LINE_AA)


def _draw_panel(picture: Image, title: str, degrees: Floats) -> None:
    """A table of [joint, side] angles in the top-left corner."""
    panel = picture[: PANEL[1], : PANEL[0]]
    panel[:] = cv2.convertScaleAbs(panel, alpha=0.15, beta=215)

    def write(text: str, x: int, line: int, colour: tuple[int, ...] = INK) -> None:
        cv2.putText(picture, text, (x, 19 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)

    write(title, 8, 1)
    if np.isnan(degrees).all():
        write("not measured", 8, 2)
        return
    for line, name in enumerate(("degrees", *JOINTS), 2):
        write(name, 8, line)
    for x, side, values in zip((92, 144), SIDES, degrees.T, strict=True):
        for line, text in enumerate((side, *(f"{value:z.0f}".replace("nan", "-") for value in values)), 2):
            write(text, x, line, BGR[side])
