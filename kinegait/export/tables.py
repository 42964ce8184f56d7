"""Tables per stride, per walk and per pair of recordings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from kinegait.analysis import Analysis
from kinegait.files import write_csv
from kinegait.kinematics import gait_cycles, gait_parameters, mean_cycle, stride_table
from kinegait.kinematics.parameters import pooled_parameters

WALK_FACTS = ("walk", "first_frame", "last_frame", "facing", "side_confidence", "gait", "backwards", "walker")
# Every column that `walk_rows` can give.
WALK_COLUMNS = ("name", *WALK_FACTS, *pooled_parameters([], height_m=1), "warnings")


def write_stride_tables(analysis: Analysis, folder: str | Path) -> None:
    """Write strides.csv, cycles.csv and mean_cycle.csv."""
    angles, events = analysis.angles, analysis.events
    write_csv(Path(folder, "strides.csv"), stride_table(angles, events, analysis.settings.height_m))
    write_csv(Path(folder, "cycles.csv"), gait_cycles(angles, events))
    write_csv(Path(folder, "mean_cycle.csv"), mean_cycle(angles, events).reset_index())


def walk_table(analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    """A row per walk of the named recordings, with every parameter."""
    return pd.DataFrame(row for name, analysis in analyses.items() for row in walk_rows(name, analysis))


def walk_rows(name: str, analysis: Analysis) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            **{fact: getattr(walk, fact) for fact in WALK_FACTS},
            **{key: float("nan") if value is None else value for key, value in walk.parameters.items()},
            "warnings": " ".join(walk.warnings),
        }
        for walk in analysis.walks
    ]


def compare(before: Analysis, after: Analysis) -> pd.DataFrame:
    """A row per parameter, over all walks of each recording: `before`, `after` and their `change`."""
    first, second = (
        gait_parameters(one.angles, one.events, one.settings.height_m) for one in (before, after)
    )
    table = pd.DataFrame({"before": first, "after": second}, dtype=float).rename_axis("parameter")
    return table.assign(change=table["after"] - table["before"])
