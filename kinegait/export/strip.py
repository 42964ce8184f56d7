"""A row of pictures of one stride."""

from contextlib import suppress

import cv2
import numpy as np
import pandas as pd

from kinegait.analysis import Analysis
from kinegait.conventions import HIP, Floats, Image
from kinegait.display.measured import heel_strikes, longest_walk
from kinegait.errors import InputError
from kinegait.export.drawing import draw_legs, in_colour, leg_length, leg_pixels, reopen
from kinegait.sources import Source

PICTURES = 8
TILE = np.array([240, 380])  # width and height in pixels
TILE_HEIGHT = 2.2  # leg lengths
HIPS_AT = (0.5, 0.47)  # of the tile's width and height
BLANK = (235, 235, 235)


def stride_strip(analysis: Analysis, source: Source | None) -> dict[str, Image]:
    """BGR pictures by their captions. Where the recording is gone, the legs are drawn on grey."""
    walk = next(walk for walk in analysis.walks if walk.walk == longest_walk(analysis))
    rows = _one_stride(analysis, walk.walk)
    legs = dict(zip(rows["frame"], leg_pixels(rows), strict=True))
    blank = np.full((1, 1, 3), BLANK, np.uint8)
    tiles = {number: _tile(blank, pixels, 1, walk.facing) for number, pixels in legs.items()}
    with suppress(InputError):
        recording = reopen(analysis, source)
        for frame in recording.frames():
            if frame.number in legs:
                tiles[frame.number] = _tile(
                    frame.image, legs[frame.number], recording.pixel_aspect, walk.facing
                )
            if frame.number >= max(legs):
                break
    return {
        f"{time:.2f} s" if np.isfinite(time) else f"frame {number}": tiles[number]
        for number, time in zip(rows["frame"], rows["time_s"], strict=True)
    }


def _one_stride(analysis: Analysis, walk: int) -> pd.DataFrame:
    """Evenly spaced rows from the middle of the walk, from a heel strike to the next but one."""
    strikes = heel_strikes(analysis).query("walk == @walk")["frame"].to_numpy()
    start, *_, end = strikes[max(len(strikes) - 3, 0) // 2 :][:3]
    rows = analysis.angles.query("walk == @walk").dropna(subset=["left_hip_x_px", "right_hip_x_px"])
    # A row that repeats the one before stands for a frame that the recording skips.
    rows = rows[(rows["left_ankle_x_px"].diff() != 0) | (rows["right_ankle_x_px"].diff() != 0)]
    wanted = np.linspace(start, end, PICTURES, endpoint=False)
    return rows.iloc[np.unique(abs(rows["frame"].to_numpy()[:, None] - wanted).argmin(axis=0))]


def _tile(image: Image, legs: Floats, pixel_aspect: float, facing: str) -> Image:
    stretch = np.array([pixel_aspect, 1])
    scale = stretch * TILE[1] / (TILE_HEIGHT * leg_length(legs * stretch))
    shift = TILE * HIPS_AT - scale * legs[:, HIP].mean(axis=0)
    image = in_colour(image)
    if scale[1] < 1:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 / scale[1])
    tile = cv2.warpAffine(image, np.column_stack([np.diag(scale), shift]), tuple(TILE), borderValue=BLANK)
    draw_legs(tile, legs * scale + shift, facing)
    return tile
