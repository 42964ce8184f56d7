"""The true angles and events, in the tables that `extract` gives."""

import numpy as np
import pandas as pd

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, POINTS, SIDES, TOE, Floats

# An event is when a point's speed over the ground passes a share of the walking speed, falling or rising.
EVENTS = {"heel_strike": (HEEL, 0.35, -1), "toe_off": (TOE, 0.66, 1)}
SWING_PACE = 2.0  # walking speeds, which a foot passes in every swing and at no other time


def angle_columns(legs: Floats, pixels: Floats, lean: Floats) -> dict[str, Floats]:
    """From [time, side, point, xy] in the walker's side view and in the picture."""

    def tilt(start: int, end: int) -> Floats:
        x, y = (legs[:, :, end] - legs[:, :, start]).T
        return np.degrees(np.arctan2(x, -y))

    thigh, shank, sole = tilt(HIP, KNEE), tilt(KNEE, ANKLE), tilt(HEEL, TOE)
    angles = {"hip": thigh, "knee": thigh - shank, "ankle": sole - 90 - shank}
    angles["hip_trunk"] = thigh + np.degrees(lean)
    columns = {"trunk_lean_deg": np.degrees(lean)}
    for s, side in enumerate(SIDES):
        columns |= {f"{side}_{name}_deg": values[s] for name, values in angles.items()}
        for p, point in enumerate(POINTS):
            columns[f"{side}_{point}_x_px"], columns[f"{side}_{point}_y_px"] = pixels[:, s, p].T
        columns[f"{side}_confidence"] = np.ones(len(legs))
    return columns


def event_table(times: Floats, legs: Floats, pixels: Floats, speed: float, fps: float) -> pd.DataFrame:
    """From finely sampled motion. `speed` is negative for someone walking backwards."""
    pace = np.linalg.norm(np.gradient(legs, times, axis=0), axis=-1) / abs(speed)
    rows = []
    for s, side in enumerate(SIDES):
        for event, (point, threshold, sign) in EVENTS.items():
            over = sign * (pace[:, s, point] - threshold)
            crossings = np.flatnonzero((over[:-1] < 0) & (over[1:] >= 0))
            # Only those that bound a swing count: a slapping forefoot is fast too, for a moment.
            swinging = np.flatnonzero(pace[:, s, point] > SWING_PACE)
            bounding = np.unique(np.searchsorted(crossings, swinging)) - (sign > 0)
            for i in crossings[np.isin(np.arange(len(crossings)), bounding)]:
                time = np.interp(0, over[i : i + 2], times[i : i + 2])
                advance = np.sign(speed) * legs[i, s, point, 0]
                rows.append((1, side, event, time * fps, time, *pixels[i, s, point], advance))
    columns = ["walk", "side", "event", "frame", "time_s", "x_px", "y_px", "advance"]
    return (
        pd.DataFrame(rows, columns=columns)
        .sort_values("frame", ignore_index=True)
        .assign(backwards=speed < 0)
    )
