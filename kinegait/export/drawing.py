"""The fitted legs on a picture."""

import cv2
import numpy as np

from kinegait.analysis import Analysis
from kinegait.conventions import HEEL, SIDE_COLOURS, SIDES, Floats, Image, Ints
from kinegait.display.playback import BONES, bones
from kinegait.errors import InputError
from kinegait.sources import Recording, Source, open_recording

BGR = {side: tuple(bytes.fromhex(colour[1:])[::-1]) for side, colour in SIDE_COLOURS.items()}
WHITE = (255, 255, 255)
SUBPIXEL_BITS = 4
TRUNK_BGR = (80, 152, 26)
LINE_WIDTH, RING_RADIUS = 0.01, 0.06  # of the trunk's length
MASK_BRIGHTNESS = 0.55  # a grey walker lets the white rim of the lines show


def reopen(analysis: Analysis, source: Source | None) -> Recording:
    """The recording that was analysed."""
    source = analysis.source if source is None else source
    if source is None:
        raise InputError("This analysis was made from an array. Pass that array as `source` to draw on it.")
    return open_recording(source, **analysis.settings.for_reading())


def in_colour(image: Image) -> Image:
    if image.ndim == 3:
        return image
    return cv2.cvtColor(cv2.convertScaleAbs(image, alpha=MASK_BRIGHTNESS), cv2.COLOR_GRAY2BGR)


def draw_fit(picture: Image, legs: Floats, trunk: Floats, near_side: str) -> None:
    """Draw legs [side, point, xy] and a trunk [end, xy] in place, thinly, with a ring around each joint."""
    size = np.nan_to_num(np.linalg.norm(trunk[1] - trunk[0]))
    width, radius = max(1, round(LINE_WIDTH * size)), max(3, round(RING_RADIUS * size))
    lines: list[tuple[tuple[int, ...], Floats, Floats]] = [(TRUNK_BGR, trunk, trunk[:0])]
    for side in sorted(SIDES, key=lambda side: side == near_side):
        leg = legs[SIDES.index(side)]
        lines.append((BGR[side], leg[BONES], leg[:HEEL]))
    for colour, line, joints in lines:
        pieces = list(_subpixels(bones(line)).reshape(-1, 2, 2))
        for ink, thickness in ((WHITE, width + 1), (colour, width)):
            cv2.polylines(picture, pieces, False, ink, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
        for joint in _subpixels(joints[np.isfinite(joints).all(axis=1)]):
            cv2.circle(picture, joint, radius << SUBPIXEL_BITS, colour, 1, cv2.LINE_AA, SUBPIXEL_BITS)


def _subpixels(points: Floats) -> Ints:
    return np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32)
