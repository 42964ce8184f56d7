"""Learn the shipped statistics of recognition again, as is needed whenever the fit has changed.

    python benchmarks/learn_recognition.py DATA RESULTS --release OLD

DATA holds casia_c, casia_a, kth and lab. OLD is a checkout of release 0.1.0, for the map from its features.
The walks are extracted into RESULTS/new and RESULTS/old, unless a set's folder is there already.
This writes population.json and migration.json in kinegait/recognition.
"""

import argparse
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd

import kinegait
from kinegait.recognition.features import UNCERTAINTY, describe_walk
from kinegait.recognition.learning import learn_migration, learn_population
from kinegait.recognition.migration import Migration
from kinegait.recognition.population import Population

PACKAGE = Path(kinegait.__file__).parent
SETS = {
    "casia_c": "the CASIA-C infrared gait data set (Tan, Huang, Yu and Tan 2006)",
    "casia_a": "the CASIA-A gait data set (Wang, Tan, Ning and Hu 2003)",
    "kth": "the KTH action videos (Schuldt, Laptev and Caputo 2004)",
    "lab": "the GPJATK gait data set (Kwolek et al. 2019)",
}
LABELS = ["set", "recording", "subject", "condition", "enrolled", "session", "walk", "first", "last"]


def read_inputs(folder: Path) -> tuple[list[Path], pd.DataFrame]:
    """A set's manifests and their rows. Without a gallery.csv, each person's first clip is enrolled."""
    if (folder / "gallery.csv").exists():
        manifests = [folder / "gallery.csv", folder / "probes.csv"]
        rows = pd.concat(
            pd.read_csv(path, dtype=str).assign(enrolled=path == manifests[0]) for path in manifests
        )
    else:
        manifests = [folder / "people.csv"]
        rows = pd.read_csv(manifests[0], dtype=str)
        rows = rows.assign(enrolled=~rows["subject"].duplicated())
        rows["condition"] = rows["enrolled"].map({True: "first", False: "second"})
    return manifests, rows.assign(name=rows.get("name", rows["path"]))


def read_walks(data: Path, results: Path, package: Path = PACKAGE.parent) -> pd.DataFrame:
    """A row per forward walk: LABELS, then its features. A recording without any has one empty row."""
    found = []
    for name in SETS:
        manifests, rows = read_inputs(data.resolve() / name)
        if not (results / name).exists():
            command = [sys.executable, "-P", "-m", "kinegait", "extract", *manifests, "-o", results / name]
            subprocess.run(command, env=os.environ | {"PYTHONPATH": str(package)}, check=False)
        for row in rows.itertuples():
            labels = {"set": name, "recording": f"{name}/{row.name}", "subject": f"{name}/{row.subject}"}
            labels |= {"condition": row.condition, "enrolled": row.enrolled, "session": row.condition}
            walks = []
            with suppress(kinegait.InputError):
                walks = kinegait.load(results / name / str(row.name)).trajectories
            described = []
            for number, walk in enumerate(walks, 1):
                with suppress(kinegait.NoWalkError):
                    extent = {"walk": number, "first": walk.frames[0], "last": walk.frames[-1]}
                    described += [] if walk.backwards else [labels | extent | describe_walk(walk)]
            found += described or [labels]
    return pd.DataFrame(found)


def origin(walks: pd.DataFrame) -> str:
    people = walks.groupby("set", sort=False)["subject"].nunique()
    return "; ".join(f"{count} people of {SETS[str(name)]}" for name, count in people.items())


def population_of(walks: pd.DataFrame) -> Population:
    walks = walks.dropna(subset="walk")
    signatures = walks.drop(columns=LABELS)
    labels = {"sessions": walks["session"], "sources": walks["set"]}
    return learn_population(signatures, walks["subject"], list(signatures), origin(walks), **labels)


def migration_of(old: pd.DataFrame, new: pd.DataFrame) -> Migration:
    """From the walks that both models found."""
    pairs = old[LABELS].reset_index().merge(new[LABELS].reset_index(), on="recording", suffixes=("", "_new"))
    pairs = pairs[((pairs["first"] + pairs["last"]) / 2).between(pairs["first_new"], pairs["last_new"])]
    # Galleries of 0.1.0 hold nothing of the trunk's lean.
    before = old.loc[pairs["index"]].drop(columns=[*LABELS, *UNCERTAINTY, *old.filter(regex="^lean_")])
    after = new.loc[pairs["index_new"]].drop(columns=[*LABELS, *UNCERTAINTY])
    return learn_migration(
        before.reset_index(drop=True), after.reset_index(drop=True), pairs["subject"], origin(pairs)
    )


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--release", type=Path, required=True)
    return parser.parse_args()


def read_both(arguments: argparse.Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The walks as release 0.1.0 measures them, and as this one does."""
    old = read_walks(arguments.data, arguments.results / "old", arguments.release)
    return old, read_walks(arguments.data, arguments.results / "new")


if __name__ == "__main__":
    old_walks, walks = read_both(parse_arguments(__doc__))
    migration_of(old_walks, walks).save(PACKAGE / "recognition" / "migration.json")
    population_of(walks).save(PACKAGE / "recognition" / "population.json")
