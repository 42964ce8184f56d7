"""Learn the healthy curves and parameters at each speed from the gait-lab motion that may ship."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from lab_motion import read_passes

from kinegait import norms
from kinegait.conventions import JOINTS, SIDES
from kinegait.display.rows import OVERALL, PER_SIDE
from kinegait.kinematics import gait_parameters, mean_cycle
from kinegait.kinematics.estimates import FREE

SOURCE = """\
# {passes} passes of {people} healthy adults in gait labs, by benchmarks/learn_norms.py: Schreiber and
# Moissenet 2019 (doi:10.6084/m9.figshare.7734767, CC BY 4.0), van der Zee 2022 (CC BY 4.0 or ODC-By) and two
# test files of Australasian gait labs (Apache-2.0). The value at a speed is mean + slope * norms.pace(speed).
"""
CURVES_NOTE = "# The SDs of knee and ankle are those of comfortable.csv, which rests on more people.\n"
# These have a row in the report but say nothing of health, or only what another row says.
WITHOUT_NORM = (*FREE, "step_time_s", "gait_profile_score_deg")
NAMES = list(
    dict.fromkeys(OVERALL["walking"] + [key for keys in PER_SIDE["walking"].values() for key in keys])
)


def regress(values: np.ndarray, paces: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[mean, slope, sd] of values [pass, side, quantity]."""
    slope, mean = np.polyfit(paces, values.mean(axis=1), 1, w=np.sqrt(weights))
    squares = (values - (mean + np.outer(paces, slope))[:, None]) ** 2
    return np.array([mean, slope, np.sqrt(np.average(squares.mean(axis=1), 0, weights))])


def write(name: str, heading: str, table: pd.DataFrame) -> None:
    text = heading + table.to_csv(float_format="%.4g", lineterminator="\n")
    Path(norms.__file__).with_name(f"{name}.csv").write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    rows, tables = zip(
        *read_passes(parser.parse_args().data, "group == 'healthy' and may_ship == 'yes'"), strict=True
    )
    people = pd.Series([row["subject"] for row in rows])
    weights = 1 / people.map(people.value_counts()).to_numpy()  # each person counts once
    parameters = [gait_parameters(*pair) for pair in tables]
    paces = np.array([norms.pace(one["speed_heights_s"]) for one in parameters])
    source = SOURCE.format(passes=len(rows), people=people.nunique())

    names = [name for name in NAMES if name not in WITHOUT_NORM]
    values = np.array([[[one[f"{side}_{name}"] for name in names] for side in SIDES] for one in parameters])
    fitted = pd.DataFrame(regress(values, paces, weights).T, names, ["mean", "slope", "sd"])
    write("parameters_by_speed", source, fitted.rename_axis("parameter"))

    cycles = [mean_cycle(*pair).iloc[::2] for pair in tables]
    curves = pd.DataFrame(index=cycles[0].index.astype(int))
    for joint in JOINTS:
        values = np.array([[one[f"{side}_{joint}_deg"] for side in SIDES] for one in cycles])
        curves[[f"{joint}_{of}" for of in ("mean", "slope", "sd")]] = regress(values, paces, weights).T
        if joint != "hip":
            curves[f"{joint}_sd"] = norms.normal_band(joint, curves.index)[1]
    write("curves_by_speed", source + CURVES_NOTE, curves.round(2))


if __name__ == "__main__":
    main()
