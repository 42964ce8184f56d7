"""Published joint angles of healthy adults. The credit is at the top of norms.csv."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from kinegait.conventions import Floats


@cache
def _table() -> pd.DataFrame:
    with files("kinegait").joinpath("norms.csv").open("rb") as file:
        return pd.read_csv(file, comment="#")


def normal_band(joint: str, cycle_pct: Floats) -> tuple[Floats, Floats]:
    """The mean and SD in degrees of "hip", "knee" or "ankle", from one heel strike (0) to the next (100)."""
    table = _table()
    mean, sd = (np.interp(cycle_pct, table["cycle_pct"], table[f"{joint}_{of}"]) for of in ("mean", "sd"))
    return mean, sd
