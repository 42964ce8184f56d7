"""A walk as the rows of angles.csv and events.csv, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kinegait.conventions import HEEL, HIP, JOINTS, POINTS, SIDES, Floats
from kinegait.kinematics.events import find_events
from kinegait.trajectories import SHAPES, Trajectories

# Finer than any camera resolves, and short to write.
DEGREE_DECIMALS, PIXEL_DECIMALS, HEIGHT_DECIMALS = 2, 2, 5


def _per_side(*names: str) -> list[str]:
    return [f"{side}_{name}" for side in SIDES for name in names]


def _per_point(unit: str) -> list[str]:
    return _per_side(*(f"{point}_{axis}_{unit}" for point in POINTS for axis in "xy"))


# The columns that hold each array of `Trajectories`, and their decimals.
COLUMNS = {
    "angles_deg": (_per_side(*(f"{joint}_deg" for joint in JOINTS)), DEGREE_DECIMALS),
    "trunk": (["trunk_x", "trunk_y"], HEIGHT_DECIMALS),
    "pixels": (_per_point("px"), PIXEL_DECIMALS),
    "confidence": (_per_side("confidence"), 3),
    "advance": (["advance"], HEIGHT_DECIMALS),
    "lean_deg": (["trunk_lean_deg"], DEGREE_DECIMALS),
    "hip_trunk": (_per_side("hip_trunk_deg"), DEGREE_DECIMALS),
    "uncertainty_deg": (_per_side(*(f"{joint}_sd_deg" for joint in JOINTS)), DEGREE_DECIMALS),
    "neck_px": (["neck_x_px", "neck_y_px"], PIXEL_DECIMALS),
    "points": (_per_point("heights"), HEIGHT_DECIMALS),
}


def angle_columns(walk: Trajectories) -> dict[str, Floats]:
    derived = {"advance": walk.advance, "hip_trunk": walk.angles_deg[..., HIP] + walk.lean_deg[:, None]}
    table: dict[str, Floats] = {}
    for name, (columns, decimals) in COLUMNS.items():
        values = (vars(walk) | derived)[name].reshape(len(walk), len(columns)).round(decimals)
        table |= dict(zip(columns, values.T, strict=True))
    return table


def angle_table(walks: Sequence[Trajectories], times: dict[int, float]) -> pd.DataFrame:
    """A row for each frame of the recording, by its number in `times`, measured or not."""
    frames = np.array(list(times))
    names = [name for columns, _ in COLUMNS.values() for name in columns]
    numbers, values = np.zeros(len(frames), np.int64), np.full((len(names), len(frames)), np.nan)
    # Where two walks share a frame, the earlier one has it.
    for number, walk in reversed(list(enumerate(walks, 1))):
        measured = walk.measured.any(axis=1)
        rows = np.searchsorted(frames, walk.frames[measured])
        numbers[rows], values[:, rows] = number, np.array(list(angle_columns(walk).values()))[:, measured]
    table = pd.DataFrame(np.vstack([list(times.values()), values]).T, columns=["time_s", *names])
    table.insert(0, "frame", frames)
    table.insert(2, "walk", pd.Series(pd.arrays.IntegerArray(numbers, numbers == 0)))
    return table


def read_angle_table(rows: pd.DataFrame, **facts: Any) -> Trajectories:
    """A walk from its rows. `facts` are the fields that the table does not hold."""
    arrays = {
        name: rows.reindex(columns=columns).to_numpy(float).reshape(len(rows), *SHAPES[name])
        for name, (columns, _) in COLUMNS.items()
        if name in SHAPES
    }
    timed = bool(rows["time_s"].notna().all())
    clock = rows["time_s" if timed else "frame"].to_numpy(float)
    walk = dict(frames=rows["frame"].to_numpy(), clock=clock, timed=timed, **arrays, **facts)
    if COLUMNS["points"][0][0] not in rows:
        walk["points"] = _points_from_angles(rows, arrays["angles_deg"], facts["body"], facts["backwards"])
    return Trajectories(**walk)


def _points_from_angles(
    rows: pd.DataFrame, angles: Floats, body: dict[str, float], backwards: bool
) -> Floats:
    """For results of format 1, which kept no points in the walking plane. x + iy turns with a product."""
    hip, knee, ankle = np.moveaxis(np.radians(angles), -1, 0)
    thigh, shank, foot = np.exp(1j * np.array([hip, hip - knee, hip - knee + ankle]))
    length = {name: body.get(name, np.nan) for name in ("thigh", "shank", "ankle_height", "heel", "toe")}
    knees = -1j * length["thigh"] * thigh
    ankles = knees - 1j * length["shank"] * shank
    soles = ankles - 1j * length["ankle_height"] * foot
    ends = [soles - length["heel"] * foot, soles + length["toe"] * foot]
    about_hip = np.stack([np.zeros_like(knees), knees, ankles, *ends], axis=-1)
    # One foot or the other is always on the floor. That alone gives the hips' height in a centred crop.
    standing = pd.Series(-about_hip[..., HEEL:].imag.min(axis=(1, 2)), rows.index)
    height = (rows["trunk_y"] + (standing - rows["trunk_y"]).median()).fillna(standing)
    x = rows["advance"].to_numpy(float)[:, None, None] + about_hip.real * (-1 if backwards else 1)
    return np.stack([x, height.to_numpy(float)[:, None, None] + about_hip.imag], axis=-1)


def event_table(walks: Sequence[Trajectories], walkers: Sequence[int]) -> pd.DataFrame:
    """Each row also says how the walk goes, so that the two tables are all that the parameters need."""
    rows = [
        {
            "walk": number,
            "side": SIDES[event.leg],
            "event": event.kind,
            "frame": round(event.frame, 3),
            "time_s": round(event.clock, 5) if walk.timed else np.nan,
            "x_px": round(event.pixel[0], PIXEL_DECIMALS),
            "y_px": round(event.pixel[1], PIXEL_DECIMALS),
            "advance": round(event.advance, HEIGHT_DECIMALS),
            "contact": event.contact or np.nan,
            "gait": walk.gait,
            "backwards": bool(walk.backwards),
            "walker": walker,
            "dropped": False,
        }
        for number, (walk, walker) in enumerate(zip(walks, walkers, strict=True), 1)
        for event in find_events(walk)
    ]
    columns: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]}
    return pd.DataFrame(columns | {"contact": pd.Series(columns["contact"], dtype=object)})
