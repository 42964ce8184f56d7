"""A walk as the rows of angles.csv and events.csv."""

from itertools import product

import numpy as np
import pandas as pd

from kinegait.conventions import HIP, JOINTS, POINTS, SIDES, Floats
from kinegait.kinematics.events import Event
from kinegait.kinematics.measurement import PerFrame

# Finer than any camera resolves, and short to write.
DEGREE_DECIMALS, PIXEL_DECIMALS, HEIGHT_DECIMALS = 2, 2, 5


def angle_table(series: PerFrame, walk: int) -> pd.DataFrame:
    """A row per frame with a measured leg. Leg 0 is the left one."""
    series = series[series.measured.sum(axis=1) > 0]

    def per_leg(names: list[str], values: Floats, decimals: int) -> dict[str, Floats]:
        values = np.where(series.measured[..., None], values.reshape(len(values), 2, -1), np.nan).round(
            decimals
        )
        columns = values.reshape(len(values), -1).T
        return {
            f"{side}_{name}": column
            for (side, name), column in zip(product(SIDES, names), columns, strict=True)
        }

    trunk_x, trunk_y = series.trunk.round(HEIGHT_DECIMALS).T
    return pd.DataFrame(
        {
            "frame": series.frames,
            "walk": pd.array(np.full(len(series.frames), walk), "Int64"),
            **per_leg([f"{joint}_deg" for joint in JOINTS], series.angles, DEGREE_DECIMALS),
            "trunk_x": trunk_x,
            "trunk_y": trunk_y,
            **per_leg(
                [f"{point}_{axis}_px" for point in POINTS for axis in "xy"], series.pixels, PIXEL_DECIMALS
            ),
            **per_leg(["confidence"], series.confidence, 3),
            "advance": series.ground[:, :, HIP, 0].mean(axis=1).round(HEIGHT_DECIMALS),
            "trunk_lean_deg": series.lean_deg.round(DEGREE_DECIMALS),
            **per_leg(["hip_trunk_deg"], series.angles[..., HIP] + series.lean_deg[:, None], DEGREE_DECIMALS),
        }
    )


def event_table(events: list[Event], walk: int, timed: bool) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "walk": walk,
            "side": [SIDES[event.leg] for event in events],
            "event": [event.kind for event in events],
            "frame": [round(event.frame, 3) for event in events],
            "time_s": [round(event.clock, 5) if timed else np.nan for event in events],
            "x_px": [round(event.pixel[0], PIXEL_DECIMALS) for event in events],
            "y_px": [round(event.pixel[1], PIXEL_DECIMALS) for event in events],
            "advance": [round(event.advance, HEIGHT_DECIMALS) for event in events],
        }
    )


def on_every_frame(measured: pd.DataFrame, times: dict[int, float]) -> pd.DataFrame:
    """Give each frame of the recording its row and its time, measured or not."""
    table = measured.drop_duplicates("frame").set_index("frame").reindex(pd.Index(list(times), name="frame"))
    table.insert(0, "time_s", list(times.values()))
    return table.reset_index()
