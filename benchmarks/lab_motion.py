"""The gait-lab recordings in DATA/motion as the tables of an analysis."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from kinegait.conventions import HEEL, HIP, POINTS, SIDES

Tables = tuple[pd.DataFrame, pd.DataFrame]


def read_passes(data: Path, query: str) -> Iterator[tuple[pd.Series, Tables]]:
    """The rows of index.csv that `query` picks, each with its angles and events."""
    contacts = pd.read_csv(data / "motion/events.csv")
    for _, row in pd.read_csv(data / "motion/index.csv").query(query).iterrows():
        paths = pd.read_csv(data / "motion" / row["file"])
        yield row, _tables(paths, contacts[contacts["file"] == row["file"]], row)


def _tables(paths: pd.DataFrame, contacts: pd.DataFrame, row: pd.Series) -> Tables:
    def path(name: str) -> np.ndarray:
        return (paths[f"{name}_x"] + 1j * paths[f"{name}_y"]).to_numpy() / row["height_m"]

    times, frames = paths["time_s"].to_numpy(), np.arange(len(paths))
    legs = {side: [path(f"{side}_{point}") for point in POINTS] for side in SIDES}
    lean = -np.angle((path("neck") - path("pelvis")) / 1j, deg=True)
    advance = np.mean([leg[HIP].real for leg in legs.values()], axis=0)
    angles = {"frame": frames, "time_s": times, "walk": 1, "advance": advance, "trunk_lean_deg": lean}
    for side, (hip, knee, ankle, heel, toe) in legs.items():
        thigh, shank, sole = np.angle([1j * (knee - hip), 1j * (ankle - knee), toe - heel], deg=True)
        curves = {"hip": thigh, "knee": thigh - shank, "ankle": sole - shank, "hip_trunk": thigh + lean}
        angles |= {f"{side}_{name}_deg": curve for name, curve in curves.items()}
    events = contacts.assign(
        walk=1,
        event=contacts["event"].str.removesuffix("s"),
        frame=np.interp(contacts["time_s"], times, frames),
        advance=[np.interp(one.time_s, times, legs[one.side][HEEL].real) for one in contacts.itertuples()],
        gait="running" if row["group"] == "runner" else "walking",
    )
    return pd.DataFrame(angles), events
