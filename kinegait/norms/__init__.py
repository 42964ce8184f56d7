"""How healthy adults walk, and how well kinegait measures them. Each table's source is at its top."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from kinegait.conventions import Floats

# In body heights a second: a comfortable speed, and the span of the recorded ones, beyond which the
# nearest stands in.
COMFORTABLE_SPEED, RECORDED_SPEEDS = 0.72, (0.44, 1.2)


@cache
def table(name: str) -> pd.DataFrame:
    with files(__name__).joinpath(f"{name}.csv").open("rb") as file:
        return pd.read_csv(file, comment="#", index_col=0)


@cache
def rows(name: str) -> dict[Any, dict[Any, float]]:
    """A table by parameter and column, which is quicker to look things up in."""
    return table(name).to_dict("index")


def normal_band(joint: str, cycle_pct: Floats, speed: float | None = None) -> tuple[Floats, Floats]:
    """The mean and SD in degrees of "hip", "knee" or "ankle", from one heel strike (0) to the next (100).

    They are those at `speed`, in body heights a second, or else the published ones at a comfortable speed.
    """
    curves = table("comfortable" if speed is None else "curves_by_speed")
    mean = curves[f"{joint}_mean"]
    if speed is not None:
        mean = mean + pace(speed) * curves[f"{joint}_slope"]
    return np.interp(cycle_pct, curves.index, mean), np.interp(cycle_pct, curves.index, curves[f"{joint}_sd"])


def normal_value(parameter: str, speed: float) -> tuple[float, float]:
    """The mean and SD of one leg's parameter among healthy adults at this speed."""
    mean, slope, sd = rows("parameters_by_speed")[parameter].values()
    return mean + slope * pace(speed), sd


def speed_for_step(length: float) -> float:
    """The speed at which healthy adults take steps of this length."""
    mean, slope, _ = rows("parameters_by_speed")["step_length_heights"].values()
    return COMFORTABLE_SPEED * np.exp((length - mean) / slope)


def pace(speed: float) -> float:
    """What the tables' slopes multiply."""
    return np.log(np.clip(speed, *RECORDED_SPEEDS) / COMFORTABLE_SPEED)
