"""Frames that only repeat the one before, as left by a change of frame rate or a camera that fell behind."""

from collections.abc import Iterator

import cv2

from kinegait.conventions import Image
from kinegait.sources.stream import Frame, green

# Compression makes a repeat differ from its original, but by fewer grey levels than this.
NOISE_LEVELS = 24
# A repeat changes at most this share of the pixels that the frames on either side change.
MAX_CHANGE_SHARE = 0.04
# With fewer changed pixels than this nothing is moving, and like frames are just a still scene.
MIN_MOTION_PX = 25
# Enough for 12 frames/s stored as 60. A longer run is someone standing still.
MAX_RUN = 4
THUMBNAIL_PX = 320


def without_repeats(frames: Iterator[Frame], repeats: dict[int, float]) -> Iterator[Frame]:
    """The frames that show something new. The others' times go into `repeats`, by frame number."""
    previous = None
    motion = MIN_MOTION_PX
    suspects: list[tuple[Frame, int]] = []
    for frame in frames:
        thumbnail = _thumbnail(frame.image)
        change = motion if previous is None else _changed_pixels(previous, thumbnail)
        previous = thumbnail
        if _is_repeat(change, motion) and len(suspects) < MAX_RUN:
            suspects.append((frame, change))
            continue
        for suspect, its_change in suspects:
            if _is_repeat(its_change, change):
                repeats[suspect.number] = suspect.time_s
            else:
                yield suspect
        suspects, motion = [], change
        yield frame
    repeats.update((suspect.number, suspect.time_s) for suspect, _ in suspects)


def _is_repeat(change: int, motion_beside: int) -> bool:
    return motion_beside >= MIN_MOTION_PX and change <= MAX_CHANGE_SHARE * motion_beside


def _thumbnail(image: Image) -> Image:
    step = max(1, max(image.shape[:2]) // THUMBNAIL_PX)
    return green(image)[::step, ::step].copy()


def _changed_pixels(before: Image, after: Image) -> int:
    return cv2.countNonZero(cv2.threshold(cv2.absdiff(before, after), NOISE_LEVELS, 1, cv2.THRESH_BINARY)[1])
