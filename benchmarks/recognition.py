"""The figures of docs/recognition.md, on people whom the matcher's statistics have not seen.

    python benchmarks/recognition.py DATA [--rebuild]

DATA holds casia_c and casia_a, each with gallery.csv and probes.csv. --rebuild first learns the shipped
kinegait/recognition/population.json from casia_c, which is needed whenever the fit has changed.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import kinegait
from kinegait.recognition import Gallery, Layout, learn_population
from kinegait.recognition.matching import Matcher
from kinegait.recognition.measuring import measure
from kinegait.recognition.population import STRIDE, Population, shipped_population
from kinegait.recognition.strangers import Strangers

POPULATION_FILE = Path(kinegait.__file__).parent / "recognition" / "population.json"
ORIGIN = (
    "{walks} walks of {people} people, numbered {first} to {last}, of the CASIA-C infrared gait data set "
    "(Tan, Huang, Yu and Tan 2006)"
)
LABELS = ["enrolled", "subject", "condition"]
CONDITIONS = ["normal", "slow", "fast", "bag"]
FALSE_ACCEPTS = (0.01, 0.05, 0.1, 0.2)
SHUFFLES = 10
CROWD = 10_000


def read_walks(folder: Path) -> pd.DataFrame:
    """A row per input: LABELS, then its full signature, which is empty if it could not be measured."""
    rows = []
    for manifest in ("gallery.csv", "probes.csv"):
        for outcome in measure(folder / manifest, progress=True):
            labels = (manifest == "gallery.csv", outcome.input.subject, outcome.input.condition)
            walk = outcome.value[0] if outcome.ok else None
            features = Layout().motion(walk.harmonics) | walk.body if walk else {}
            rows.append(dict(zip(LABELS, labels, strict=True)) | features)
    return pd.DataFrame(rows)


def measured(walks: pd.DataFrame) -> pd.DataFrame:
    return walks.dropna(subset=STRIDE)


def arrays(walks: pd.DataFrame, features: str = "full") -> tuple[np.ndarray, np.ndarray]:
    signatures = walks.drop(columns=LABELS)
    chosen = signatures if features == "full" else signatures[Layout(features).names]
    return chosen.to_numpy(), walks["subject"].to_numpy(str)


def learn(walks: pd.DataFrame) -> Population:
    walks = walks.dropna()
    people = sorted(set(walks["subject"]))
    origin = ORIGIN.format(walks=len(walks), people=len(people), first=people[0], last=people[-1])
    return learn_population(*arrays(walks), walks.columns.drop(LABELS).tolist(), origin)


def folds(walks: pd.DataFrame, count: int) -> Iterator[tuple[np.ndarray, Population]]:
    """Some people, and the statistics of all the others."""
    for seed in range(SHUFFLES):
        for people in np.array_split(
            np.random.default_rng(seed).permutation(walks["subject"].unique()), count
        ):
            yield people, learn(walks[~walks["subject"].isin(people)])


def hits(gallery: pd.DataFrame, probes: pd.DataFrame, features: str, population: Population) -> pd.Series:
    matcher = Matcher.fit(*arrays(measured(gallery), features), population)
    signatures, subjects = arrays(measured(probes), features)
    right = pd.Series(
        matcher.people[matcher.scores(signatures).argmax(axis=1)] == subjects, measured(probes).index
    )
    return right.reindex(probes.index, fill_value=False)


def rank_one(walks: pd.DataFrame) -> pd.DataFrame:
    """A quarter of the people at a time are identified among all, by statistics of the other three."""
    gallery, probes = walks[walks["enrolled"]], walks[~walks["enrolled"]]
    galleries = {"two walks": gallery, "one walk": gallery.drop_duplicates("subject")}
    trials = list(folds(walks, 4))
    table = {}
    for features in ("dynamic", "full"):
        for name, enrolled in galleries.items():
            right = pd.concat(
                hits(enrolled, probes[probes["subject"].isin(people)], features, population)
                for people, population in trials
            )
            conditions = probes["condition"][right.index]
            pooled = {"last three": right[conditions != "normal"].mean(), "all": right.mean()}
            table[features, name] = right.groupby(conditions).mean()[CONDITIONS].to_dict() | pooled
    return pd.DataFrame(table).T


def strangers(walks: pd.DataFrame, trials: list[tuple[np.ndarray, Population]], size: int) -> pd.DataFrame:
    """Of each trial's people, `size` are enrolled and the rest are strangers."""
    walks, rows = measured(walks), []
    for people, population in trials:
        known, probes = (
            walks["subject"].isin(people[:size]),
            walks["subject"].isin(people) & ~walks["enrolled"],
        )
        for features in ("dynamic", "full"):
            gallery = arrays(walks[known & walks["enrolled"]], features)
            matcher = Matcher.fit(*gallery, population)
            model = Strangers.fit(matcher, *gallery, population)
            signatures, subjects = arrays(walks[probes], features)
            scores, inside = matcher.scores(signatures), known[probes].to_numpy()
            right = matcher.people[scores.argmax(axis=1)] == subjects
            for rate in FALSE_ACCEPTS:
                accepted = scores.max(axis=1) > model.threshold(rate)
                rows.append((features, "strangers accepted", rate, accepted[~inside].mean()))
                rows.append((features, "enrolled accepted", rate, (accepted & right)[inside].mean()))
    table = pd.DataFrame(rows, columns=["features", "share of", "asked", "rate"])
    return table.pivot_table("rate", ["features", "share of"], "asked")


def cost_at_scale(recording: Path) -> str:
    """Against a crowd drawn from the shipped statistics."""
    population, random = shipped_population(), np.random.default_rng(0)
    crowd = random.normal(population.mean, np.sqrt(population.between), (CROWD, len(population.mean)))
    with tempfile.TemporaryDirectory() as folder:
        Gallery().add(np.arange(CROWD).astype(str).tolist(), crowd).save(Path(folder, "crowd"))
        start = time.process_time()
        gallery = Gallery.load(Path(folder, "crowd"))
        gallery.match(crowd[0])
        print(f"\nLoading and preparing a gallery of {CROWD}, once: {time.process_time() - start:.2f} s")
    analysis = kinegait.extract(recording)
    signature = Layout().signature(measure(analysis)[0].value[0])
    works = {
        "extraction": lambda: kinegait.extract(recording),
        "identify, one probe a call": lambda: gallery.identify(analysis),
        "of which matching": lambda: gallery.match(signature),
        "identify, 100 probes a call": lambda: gallery.identify([analysis] * 100),
    }
    costs = {}
    for name, work in works.items():
        start = time.process_time()
        for _ in range(10):
            work()
        costs[name] = (time.process_time() - start) * (1 if "100" in name else 100)
    return "\n".join(
        f"{name}: {ms:.2f} ms a probe, {ms / costs['extraction']:.3f}" for name, ms in costs.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rebuild", action="store_true")
    arguments = parser.parse_args()
    pd.set_option("display.float_format", "{:.1%}".format, "display.width", 120)

    casia_c, casia_a = (read_walks(arguments.data / name) for name in ("casia_c", "casia_a"))
    if arguments.rebuild:
        learn(casia_c).save(POPULATION_FILE)
        shipped_population.cache_clear()
    shipped = shipped_population()
    print(f"CASIA-C rank 1; {casia_c[STRIDE].isna().sum()} walks failed and count as misses")
    print(f"{measured(casia_c).isna().any(axis=1).sum()} more lack a curve")
    print(rank_one(casia_c))
    for features in ("dynamic", "full"):
        right = hits(casia_a[casia_a["enrolled"]], casia_a[~casia_a["enrolled"]], features, shipped)
        print(f"CASIA-A, {features}: {right.sum()} of {len(right)}")

    def shuffled(walks: pd.DataFrame) -> list[tuple[np.ndarray, Population]]:
        people = walks["subject"].unique()
        return [(np.random.default_rng(seed).permutation(people), shipped) for seed in range(4 * SHUFFLES)]

    unseen = list(folds(casia_c, 2))
    for title, walks, trials, size in (
        ("CASIA-C, 7 enrolled and 7 strangers, statistics of the other 14", casia_c, unseen, 7),
        ("CASIA-C, 1 enrolled and 13 strangers, statistics of the other 14", casia_c, unseen, 1),
        ("CASIA-C, 14 enrolled and 14 strangers, shipped statistics", casia_c, shuffled(casia_c), 14),
        ("CASIA-A, 4 enrolled and 4 strangers, shipped statistics", casia_a, shuffled(casia_a), 4),
        ("CASIA-A, 1 enrolled and 7 strangers, shipped statistics", casia_a, shuffled(casia_a), 1),
    ):
        print(f"\n{title}\n{strangers(walks, trials, size)}")
    print(f"CPU time, and as a share of one extraction\n{cost_at_scale(arguments.data / 'casia_c/001/fn00')}")


if __name__ == "__main__":
    main()
