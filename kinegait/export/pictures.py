"""The walker, cut out of the recording for the report."""

from contextlib import suppress

import cv2
import numpy as np

from kinegait.analysis import Analysis
from kinegait.conventions import Floats, Image
from kinegait.display.measured import longest_walk
from kinegait.display.playback import STILLS, WINDOW, Playback, follow
from kinegait.errors import InputError
from kinegait.export.drawing import draw_fit, in_colour, reopen
from kinegait.sources import Recording, Source

# A picture takes about 10 kB of the page, which should still go by e-mail.
MOST_PICTURES, JPEG_QUALITY = 600, 72
FULL_FPS, THINNED_FPS = 30, 15
BLANK = (235, 235, 235)


def playbacks(analysis: Analysis, source: Source | None, pictures: bool) -> list[Playback]:
    """Of every walk. Where the recording is gone, they have no pictures."""
    if pictures:
        with suppress(InputError):
            return _filmed(analysis, reopen(analysis, source))
    return _followed(analysis, 1)


def stride_strip(analysis: Analysis, source: Source | None) -> dict[int, Image]:
    """BGR pictures of the middle of the longest walk with the fit drawn on, by frame."""
    playback = next(one for one in playbacks(analysis, source, True) if one.number == longest_walk(analysis))
    strip = {}
    for row in playback.stills(*np.quantile(playback.walk.frames, [0.35, 0.65 + 0.3 / STILLS])):
        picture = cv2.imdecode(np.frombuffer(playback.pictures[row], np.uint8), cv2.IMREAD_COLOR)
        strip[playback.walk.frames[row]] = picture = cv2.resize(picture, tuple(WINDOW))  # type: ignore[arg-type]
        draw_fit(picture, playback.legs[row], playback.trunk[row], playback.near_side)
    return strip


def _followed(analysis: Analysis, pixel_aspect: float) -> list[Playback]:
    walks, mirrored = analysis.trajectories, analysis.settings.mirrored
    for fps in (FULL_FPS, THINNED_FPS):
        found = [
            follow(one.walk, walk, mirrored, pixel_aspect, fps)
            for one, walk in zip(analysis.walks, walks, strict=True)
        ]
        if sum(len(one.walk) for one in found) <= MOST_PICTURES:
            break
    return found


def _filmed(analysis: Analysis, recording: Recording) -> list[Playback]:
    found = _followed(analysis, recording.pixel_aspect)
    share, spare = {}, MOST_PICTURES
    for done, one in enumerate(sorted(found, key=lambda one: len(one.walk))):
        share[one.number] = min(len(one.walk), max(spare // (len(found) - done), 1))
        spare -= share[one.number]
    wanted = {one.walk.frames[row]: (one, row) for one in found for row in range(share[one.number])}
    last = max(wanted)
    for frame in recording.frames():
        if frame.number in wanted:
            one, row = wanted[frame.number]
            window = _cut_out(frame.image, one.scale, one.shifts[row])
            one.pictures[row] = cv2.imencode(".jpg", window, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[
                1
            ].tobytes()
        if frame.number >= last:
            break
    return found


def _cut_out(image: Image, scale: Floats, shift: Floats) -> Image:
    """A large walker is sampled twice as finely and then averaged, lest the picture shimmer."""
    fine = 2 if scale[1] < 0.6 else 1
    # The window's own coordinates have (0, 0) at a pixel's corner.
    to_window = np.column_stack([np.diag(scale * fine), shift * fine - 0.5])
    window = cv2.warpAffine(
        image, to_window, tuple(WINDOW * fine), borderValue=BLANK if image.ndim == 3 else (0,)
    )
    return in_colour(cv2.resize(window, tuple(WINDOW), interpolation=cv2.INTER_AREA))
