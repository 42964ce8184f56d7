"""The fitted legs on a picture."""

import cv2
import numpy as np
import pandas as pd

from kinegait.analysis import Analysis
from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, POINTS, SIDE_COLOURS, SIDES, TOE, Floats, Image
from kinegait.errors import InputError
from kinegait.sources import Recording, Source, open_recording

BGR = {side: tuple(bytes.fromhex(colour[1:])[::-1]) for side, colour in SIDE_COLOURS.items()}
WHITE = (255, 255, 255)
SUBPIXEL_BITS = 4
LINE_WIDTH = 0.022  # of the leg's length
MASK_BRIGHTNESS = 0.55  # a grey walker lets the white rim of the lines show


def reopen(analysis: Analysis, source: Source | None) -> Recording:
    """The recording that was analysed."""
    source = analysis.source if source is None else source
    if source is None:
        raise InputError("This analysis was made from an array. Pass that array as `source` to draw on it.")
    return open_recording(source, **analysis.settings.for_reading())


def leg_pixels(angles: pd.DataFrame) -> Floats:
    """[row, side, point, xy]."""
    names = [f"{side}_{point}_{axis}_px" for side in SIDES for point in POINTS for axis in "xy"]
    return angles[names].to_numpy(float).reshape(-1, len(SIDES), len(POINTS), 2)


def leg_length(legs: Floats) -> float:
    """From hip to heel along the bones, in pixels."""
    return np.nanmedian(np.linalg.norm(np.diff(legs[..., :TOE, :], axis=-2), axis=-1).sum(axis=-1))


def in_colour(image: Image) -> Image:
    if image.ndim == 3:
        return image
    return cv2.cvtColor(cv2.convertScaleAbs(image, alpha=MASK_BRIGHTNESS), cv2.COLOR_GRAY2BGR)


def draw_legs(picture: Image, legs: Floats, facing: str) -> None:
    """Draw [side, point, xy] in place. The leg on the side that the walker faces is the near one."""
    for side in sorted(SIDES, key=lambda side: side == facing):
        leg = legs[SIDES.index(side)]
        if np.isnan(leg[:TOE]).any():
            continue
        # A foot that was lost against the floor has no toe.
        bones = [HIP, KNEE, ANKLE, HEEL] + ([] if np.isnan(leg[TOE]).any() else [TOE, ANKLE])
        width = max(2, round(LINE_WIDTH * leg_length(leg)))
        points = np.rint(leg[bones] * 2**SUBPIXEL_BITS).astype(np.int32)
        for colour, rim in ((WHITE, 1), (BGR[side], 0)):
            cv2.polylines(picture, [points], False, colour, width + 2 * rim, cv2.LINE_AA, SUBPIXEL_BITS)
            for joint in points[:HEEL]:
                radius = (width + 1 + rim) << SUBPIXEL_BITS
                cv2.circle(picture, joint, radius, colour, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)
