"""Walks as motion capture tools want them: unbroken, evenly sampled, and placed in space."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kinegait.analysis import Analysis, Walk
from kinegait.conventions import HEEL, JOINTS, POINTS, SIDES, TOE, Floats
from kinegait.errors import InputError
from kinegait.kinematics.cycles import split_cycles
from kinegait.settings import Settings

FEWEST_FRAMES = 5  # OpenSim cannot lay its splines through fewer
HIP_HALF_WIDTH = 0.05  # body heights. A side view does not measure it, but a model needs two legs apart.
MARKERS = [f"{side[0].upper()}{point.capitalize()}" for side in SIDES for point in POINTS]
COLUMNS = [*(f"{side}_{joint}_deg" for side in SIDES for joint in JOINTS), "advance"]


@dataclass(frozen=True)
class Stretch:
    """Part of a walk without a gap.

    samples: the angles table's columns at `rate` samples a second.
    points: [sample, side, point, xyz] in body heights: x forward, y up from the floor, z to the right.
    """

    name: str
    rate: float
    samples: pd.DataFrame
    points: Floats
    events: pd.DataFrame


def required_height(settings: Settings) -> float:
    if settings.height_m is None:
        raise InputError(
            "Marker files (trc and c3d) are in metres, so they need the walker's height. "
            "Give --height-m or a manifest's height_m column, or export mot alone."
        )
    return settings.height_m


def stretches(analysis: Analysis) -> list[Stretch]:
    """Named walk1, walk2, ... and, after a gap, walk2_2."""
    cycles = split_cycles(analysis.angles, analysis.events)
    if not all(walk.timed for walk in cycles):
        raise InputError("mot, trc and c3d files need times, but the frame rate is unknown. Give --fps.")
    backwards = {walk.walk for walk in cycles if walk.backwards}
    parts = [part for walk in analysis.walks for part in _split(analysis, walk, walk.walk in backwards)]
    if not parts:
        raise InputError(
            f"mot, trc and c3d files need both legs in {FEWEST_FRAMES} frames in a row. Export csv."
        )
    return parts


def _split(analysis: Analysis, walk: Walk, backwards: bool) -> list[Stretch]:
    rows = analysis.angles.query("walk == @walk.walk").dropna(subset=COLUMNS)
    events = analysis.events.query("walk == @walk.walk")
    if rows.empty:
        return []
    rows["x"] = (rows["advance"] - rows["advance"].iloc[0]) * (-1 if backwards else 1)
    # One foot or the other is always on the floor. That alone gives the hips' height in a centred crop.
    standing = -_points(rows.assign(y=0), walk.body)[:, :, [HEEL, TOE], 1].min(axis=(1, 2))
    rise = rows["trunk_y"].to_numpy()
    rows["y"] = standing if np.isnan(rise).any() else rise + np.median(standing - rise)
    steps = rows["frame"].diff()  # a folder may hold only every second frame
    runs = [run for _, run in rows.groupby((steps > steps.median()).cumsum()) if len(run) >= FEWEST_FRAMES]
    parts = []
    for number, run in enumerate(runs, 1):
        start, end = run["time_s"].iloc[[0, -1]]
        times = np.linspace(start, end, len(run))
        names = ["time_s", *COLUMNS, "trunk_lean_deg", "x", "y"]
        samples = pd.DataFrame({name: np.interp(times, run["time_s"], run[name]) for name in names})
        parts.append(
            Stretch(
                name=f"walk{walk.walk}" + (f"_{number}" if number > 1 else ""),
                rate=(len(run) - 1) / (end - start),
                samples=samples,
                points=_points(samples, walk.body),
                events=events[events["time_s"].between(start, end)],
            )
        )
    return parts


def _points(rows: pd.DataFrame, body: dict[str, float]) -> Floats:
    """From the angles rather than the pixels, which are in perspective. x + iy turns with a product."""
    hip_deg, knee_deg, ankle_deg = (
        rows[[f"{side}_{joint}_deg" for side in SIDES]].to_numpy() for joint in JOINTS
    )
    thigh, shank, foot = np.exp(
        1j * np.radians([hip_deg, hip_deg - knee_deg, hip_deg - knee_deg + ankle_deg])
    )
    hip = (rows["x"] + 1j * rows["y"]).to_numpy()[:, None].repeat(len(SIDES), axis=1)
    knee = hip - 1j * body["thigh"] * thigh
    ankle = knee - 1j * body["shank"] * shank
    sole = ankle - 1j * body["ankle_height"] * foot
    points = np.stack([hip, knee, ankle, sole - body["heel"] * foot, sole + body["toe"] * foot], axis=-1)
    across = np.broadcast_to([[-HIP_HALF_WIDTH], [HIP_HALF_WIDTH]], points.shape)
    return np.stack([points.real, points.imag, across], axis=-1)
