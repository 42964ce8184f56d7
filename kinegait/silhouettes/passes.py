"""From a recording to its passes, a window at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from kinegait.conventions import Image, Ints
from kinegait.errors import InputError
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.masks import evidence_from_masks, evidence_from_segmenter
from kinegait.silhouettes.model import Pass
from kinegait.silhouettes.refusals import Refusal, Signs, is_rigid, likeliest, likeliest_flaw
from kinegait.silhouettes.segmenter import Segmenter
from kinegait.silhouettes.selection import UNFIT, Selection, is_followed, select
from kinegait.silhouettes.splitting import STEP
from kinegait.silhouettes.tracking import MIN_SIGHTINGS, Track
from kinegait.silhouettes.warping import shrink, transform
from kinegait.silhouettes.windows import USUAL_FPS, Window
from kinegait.sources import Recording

# The share of a window that the next one repeats: a stride or two, for the windows of a long pass to share.
# Of small pictures a window holds many more, so there is a limit in seconds too.
OVERLAP, MOST_OVERLAP_S = 0.3, 4.0
MAX_SPANS_NAMED = 8


def find_passes(
    recording: Recording,
    background: Image | None = None,
    person: int = 1,
    *,
    segmenter: Callable[[Image], Image] | None = None,
    watch: Callable[[Window, Selection], None] | None = None,
) -> Iterator[Pass]:
    """Find each pass of one walker, in order of time, and segment it.

    Whatever is left out, split or turned upright is mentioned in ``recording.warnings`` once the
    last pass has been given.

    Parameters
    ----------
    recording : Recording
        From `kinegait.sources.open_recording`.
    background : ndarray, optional
        A BGR picture of the empty scene. It helps on a treadmill, and is never required.
    person : int
        Whom to follow when people overlap in time: 1 is the nearest, 2 the next.
    segmenter : callable, optional
        Your own, in place of kinegait's. It gets one BGR crop around the walker at a time, and
        returns the chance, from 0 to 1, that each of its pixels is the walker's.
    watch : callable, optional
        Called with each window of frames and what was found in it, before anything is segmented.

    Yields
    ------
    Pass

    Raises
    ------
    NoWalkError
        With the likeliest cause, if there is no pass.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> from kinegait.sources import open_recording
    >>> masks = simulate(size=(320, 180)).masks
    >>> [len(found.silhouettes.frames) == len(masks) for found in find_passes(open_recording(masks, fps=30))]
    [True]
    """
    window, log = Window(recording), _Log()
    background = None if background is None or window.shows_masks else _fitted(background, window)
    while True:
        keep_from = len(window) - _overlap(window)
        if len(window) >= MIN_SIGHTINGS:
            found = select(window, background, person)
            if watch:
                watch(window, found)
            log.add(window, found)
            for track in found.chosen:
                first, last = track.indices[[0, -1]]
                if window.goes_on and last >= keep_from and first > OVERLAP * len(window):
                    # It may go on, and the next window will hold more of it.
                    keep_from = min(keep_from, first - MIN_SIGHTINGS)
                    break
                yield from _next_pass(window, found, track, log, segmenter)
        if not window.advance(keep_from):
            break
    if log.last_number < 0:
        raise likeliest(log.signs)
    recording.warnings.extend(message.format(_listed(spans)) for message, spans in log.notes.items())


@dataclass
class _Log:
    """What is carried from window to window.

    notes: for each message, the spans of frames that it is about.
    last_number, last_x: the frame in which the last pass ended, and the walker's place in that picture.
    """

    signs: Signs = field(default_factory=lambda: {Refusal.TOO_SHORT: 0.1})
    notes: dict[str, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    last_number: int = -1
    last_x: float = np.nan

    def add(self, window: Window, found: Selection) -> None:
        self.signs |= {cause: max(weight, self.signs.get(cause, 0)) for cause, weight in found.signs.items()}
        for message, track in found.notes:
            self.note(message, window.numbers[track.indices])
        if found.chosen and (turn := abs(found.detections.turn)):
            lies = {90: "on its side", 180: "upside down"}.get(round(turn), "rolled")
            self.note(f"The picture is {lies} in frames {{}}, and was put upright.", window.numbers)

    def note(self, message: str, numbers: Ints) -> None:
        self.notes[message].append((numbers[0], numbers[-1]))


def _overlap(window: Window) -> int:
    return int(min(OVERLAP * len(window), MOST_OVERLAP_S * max(window.usual_fps, USUAL_FPS)))


def _next_pass(
    window: Window, found: Selection, track: Track, log: _Log, segmenter: Callable[[Image], Image] | None
) -> Iterator[Pass]:
    """The track as a pass, unless an earlier window gave it or it shows no steps."""
    numbers = window.numbers[track.indices]
    shared = int(np.count_nonzero(numbers <= log.last_number))
    if len(numbers) - shared < MIN_SIGHTINGS:
        return
    heads = np.column_stack([track.x, track.top])[:, None]
    x = transform(found.detections.motion[track.indices], heads)[:, 0, round(found.detections.turn / 90) % 2]
    continues = bool(shared > _overlap(window) / 2 and abs(x[shared - 1] - log.last_x) < STEP * track.height)
    segmented = _segment(window, found, track, 0 if continues else shared, segmenter)
    if is_rigid(segmented.silhouettes.evidence):
        log.note(UNFIT.format(Refusal.NO_STEPS.value[0]), numbers)
        return
    log.last_number, log.last_x = numbers[-1], x[-1]
    yield replace(segmented, continues=continues, flaw=likeliest_flaw(found.signs))


def _fitted(background: Image, window: Window) -> Image:
    """The background at the size of the window's pictures."""
    width, height = window.input_size
    rows, columns = background.shape[:2]
    if abs(columns / rows * height / width - 1) > 0.02:
        raise InputError(
            f"The background is {columns} x {rows} pixels, but the video is {width:.0f} x {height:.0f}. "
            "Film the empty scene with the same camera, in the same place."
        )
    return shrink(background, window.size)


def _listed(spans: list[tuple[int, int]]) -> str:
    """Spans of frames in words. Those that windows share are joined."""
    joined: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1]:
            first, last = joined[-1][0], max(last, joined.pop()[1])
        joined.append((first, last))
    words = [f"{first} to {last}" if last > first else str(first) for first, last in joined]
    more = len(words) - MAX_SPANS_NAMED
    return ", ".join(words[:MAX_SPANS_NAMED]) + (f" and {more} more stretches" if more > 0 else "")


def _segment(
    window: Window,
    found: Selection,
    track: Track,
    skipped: int,
    segmenter: Callable[[Image], Image] | None,
) -> Pass:
    detections = found.detections
    others = [other for other in found.passes if other is not track and track.overlap(other) > 1]
    crops = Crops.along(track[skipped:], others, detections, is_followed(track, window, detections))
    if window.shows_masks:
        return Pass(crops.silhouettes(window, evidence_from_masks(window, crops)))
    if segmenter:
        return Pass(crops.silhouettes(window, *evidence_from_segmenter(window, crops, segmenter)))
    ours = Segmenter(window, detections, crops)
    return Pass(ours.first, segmenter=ours.again)
