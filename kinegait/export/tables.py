"""Tables per stride, per walk and per pair of recordings."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from kinegait.analysis import Analysis
from kinegait.display import changes
from kinegait.files import write_csv
from kinegait.kinematics import gait_cycles, mean_cycle, stride_table
from kinegait.kinematics.parameters import pooled_parameters

WALK_FACTS = ("walk", "first_frame", "last_frame", "facing", "side_confidence", "gait", "backwards", "walker")
# Every column that `walk_rows` can give.
WALK_COLUMNS = ("name", *WALK_FACTS, *pooled_parameters([], height_m=1), "warnings")


def write_stride_tables(analysis: Analysis, folder: str | Path) -> None:
    """Write strides.csv, cycles.csv and mean_cycle.csv.

    Parameters
    ----------
    analysis : Analysis
    folder : path

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate().masks, fps=30)
    >>> write_stride_tables(analysis, "out")
    >>> len(pd.read_csv("out/mean_cycle.csv"))
    101
    """
    angles, events = analysis.angles, analysis.events
    write_csv(Path(folder, "strides.csv"), stride_table(angles, events, analysis.settings.height_m))
    write_csv(Path(folder, "cycles.csv"), gait_cycles(angles, events))
    write_csv(Path(folder, "mean_cycle.csv"), mean_cycle(angles, events).reset_index())


def walk_table(analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    """A row per walk of the named recordings, with every parameter.

    Parameters
    ----------
    analyses : mapping
        Each `Analysis` by its name.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> walk_table({"first": kinegait.extract(simulate().masks, fps=30)})[["name", "walk", "gait"]]
        name  walk     gait
    0  first     1  walking
    """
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


def compare(before: Analysis, after: Analysis, *later: Analysis) -> pd.DataFrame:
    """Every parameter at two or more visits of one person.

    Parameters
    ----------
    before, after, *later : Analysis
        The visits, the earliest first.

    Returns
    -------
    DataFrame
        A row per parameter. `before` is the first visit, `after` the last, and `visit_2` and so on those
        between. `change` is from the first to the last; it is empty if they are of different models or gaits.
        Where it is known, `smallest_change` is the least that counts, and `changed` whether this one does.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> before, after = (kinegait.extract(simulate(stiff_knee=side).masks, fps=30) for side in ("left", None))
    >>> compare(before, after).loc[["left_knee_max_deg", "right_knee_max_deg"], "changed"].tolist()
    [True, False]
    """
    visits = changes.visits([before, after, *later])
    first, last = visits[0], visits[-1]
    values = [pooled_parameters(one.estimates.walks, one.analysis.settings.height_m) for one in visits]
    between = {f"visit_{number}": column for number, column in enumerate(values[1:-1], 2)}
    table = pd.DataFrame({"before": values[0], "after": values[-1]} | between, dtype=float)
    table.insert(2, "change", math.nan if changes.obstacle(first, last) else table["after"] - table["before"])
    least = {}
    for key, side in changes.compared(first):
        if (limit := changes.least_change(first, last, key, side)) is not None:
            name = f"{side}_{key}" if side else key
            if last.height_m:
                least[name.replace("_heights", "_m")] = limit
            least[name] = limit / last.row(key).scale
    table["smallest_change"] = pd.Series(least, dtype=float)
    beyond = (table["change"].abs() > table["smallest_change"]).astype("boolean")
    return table.assign(changed=beyond.mask(table["smallest_change"].isna())).rename_axis("parameter")
