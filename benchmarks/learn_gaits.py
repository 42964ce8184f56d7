"""Learn the motion templates: python benchmarks/learn_gaits.py DATA/motion kinegait/templates/gaits"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kinegait.search.family import with_deformations
from kinegait.search.learning import cycles_of, learn_template, read_joint_paths

# The strides, in body heights, of the recordings that each template is the mean of.
WALKS = {
    "shuffle": (0, 0.2),
    "short": (0.2, 0.5),
    "slow": (0.5, 0.68),
    "normal": (0.68, 0.86),
    "fast": (0.86, 2),
}
RUNS = {"jog": (0, 1.25), "run": (1.25, 3)}


def read_motion(folder):
    """The index's rows that may ship, each with its `walk` and `stride`."""
    index = pd.read_csv(folder / "index.csv").query("may_ship == 'yes'")
    walks = [replace(read_joint_paths(folder / row.file), person=row.subject) for row in index.itertuples()]
    return index.assign(walk=walks, stride=[np.mean([length for length, _ in cycles_of(w)]) for w in walks])


def learn_gaits(motion, left_out=()):
    """A template that has nobody left to be learnt from is missing."""
    motion = motion[~motion["subject"].isin(left_out)]
    runs = motion["group"] == "runner"
    chosen = {
        name: rows[rows["stride"].between(*strides)]
        for rows, classes in ((motion[~runs], WALKS), (motion[runs], RUNS))
        for name, strides in classes.items()
    }
    return [learn_template(rows["walk"], name) for name, rows in chosen.items() if len(rows)]


def learn_family(motion, left_out=()):
    return with_deformations(learn_gaits(motion, left_out))


if __name__ == "__main__":
    source, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    for template in learn_gaits(read_motion(source)):
        (output / f"{template.name}.json").write_text(template.to_json())
        print(f"{template.name}: {template.gait}, stride {template.stride:.2f}, {template.people} people")
