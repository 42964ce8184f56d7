"""When frames were filmed, where timestamps are faulty or repeats pad a recording to another rate."""

import math
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from kinegait.conventions import Floats, Ints
from kinegait.sources.stream import Frame

# Long enough to take in two repeats of 25 frames/s stored as 30.
WINDOW_FRAMES = 13
# Padding shows each picture within half a stored frame of its true time.
MAX_SHIFT_FRAMES = 0.6
DECIMALS = 5
# Stamps further behind than this many frames are missing or have started again, and will not catch up.
MAX_LAG_FRAMES = 4


def with_rising_times(frames: Iterator[Frame], interval_s: float) -> Iterator[Frame]:
    """Times from 0 that always rise. A faulty stamp is replaced, and the good ones after it stand."""
    if (frame := next(frames, None)) is None:
        return
    start, last = frame.time_s, 0.0
    yield Frame(frame.number, last, frame.image)
    for frame, after in pairwise(chain(frames, [None])):
        assert frame
        stamp, following = frame.time_s - start, after.time_s - start if after else math.nan
        if stamp > last and not last < following < stamp:
            last = stamp
        elif following > last:
            last = (last + following) / 2
        elif stamp > 0 and following > last - MAX_LAG_FRAMES * interval_s:
            last += interval_s / 4  # waiting for the stamps to catch up
        else:
            last += interval_s
        yield Frame(frame.number, last, frame.image)


def filming_clock(numbers: Ints, times: Floats, repeats: dict[int, float]) -> Floats:
    """Seconds, or frame numbers if the rate is unknown, for the frames that are not repeats.

    Where repeats come regularly, the frames between them were filmed at even intervals.
    """
    clock = times if np.isfinite(times).all() else numbers.astype(float)
    follows_repeat = np.isin(numbers - 1, list(repeats))
    if len(numbers) < WINDOW_FRAMES or not follows_repeat.any():
        return clock
    windows = sliding_window_view(np.arange(len(numbers)), WINDOW_FRAMES)
    places = np.arange(WINDOW_FRAMES)
    slope, start = np.polyfit(places, clock[windows].T, 1)
    even = start[:, None] + slope[:, None] * places
    stored_interval = np.median(np.diff(clock) / np.diff(numbers))
    regular = np.abs(even - clock[windows]).max(axis=1) <= MAX_SHIFT_FRAMES * stored_interval
    regular &= follows_repeat[windows[:, 1:]].sum(axis=1) >= 2
    votes = np.bincount(windows[regular].ravel(), minlength=len(clock))
    total = np.bincount(windows[regular].ravel(), even[regular].ravel(), minlength=len(clock))
    return np.where(votes > 0, total / np.maximum(votes, 1), clock)


def with_repeats(table: pd.DataFrame, repeats: dict[int, float]) -> pd.DataFrame:
    """Give the repeats rows. Pixels are those of the picture shown; the rest, those of the row's time."""
    numbers, times = table["frame"].to_numpy(), table["time_s"].to_numpy()
    order = np.argsort(frames := np.append(numbers, list(repeats)))
    frames, stamps = frames[order], np.append(times, list(repeats.values()))[order]
    full = table.iloc[np.searchsorted(numbers, frames, side="right") - 1].reset_index(drop=True)
    filmed, shown = filming_clock(numbers, times, repeats), filming_clock(frames, stamps, {})
    moving = np.flatnonzero((table.dtypes == "float64").to_numpy() & ~table.columns.str.endswith("_px"))
    values, held = table.iloc[:, moving].to_numpy(), full.iloc[:, moving].to_numpy()
    between = np.transpose([np.interp(shown, filmed, column) for column in values.T]).round(DECIMALS)
    # At the edge of what was measured there is nothing to go between.
    full.iloc[:, moving] = np.where(np.isfinite(held + between), between, held)
    return full.assign(frame=frames, time_s=stamps)
