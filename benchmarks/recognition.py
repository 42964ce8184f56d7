"""The figures of docs/recognition.md, on people whom the matcher's statistics have not seen.

    python benchmarks/recognition.py DATA RESULTS --release OLD

The arguments are those of learn_recognition.py. A quarter of each set's people at a time are the probes,
with everything learnt from the others. A recording that gave no signature is a miss, as is every probe of
a person who could not be enrolled.
"""

import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
import pandas as pd
from learn_recognition import migration_of, parse_arguments, population_of, read_both

from kinegait.recognition import Gallery, Layout, matching
from kinegait.recognition.arrays import numbered
from kinegait.recognition.matching import Matcher, too_vague
from kinegait.recognition.population import Population, shipped_population

FEATURES = ("dynamic", "full")
FALSE_ACCEPTS = (0.01, 0.05, 0.1)
FOLDS, SHUFFLES, GALLERIES = 4, 3, 10
CROWD = 10_000

Fold = tuple[pd.Series, Population]


def folds(walks: pd.DataFrame) -> Iterator[Fold]:
    """Which walks are of people left out, and the statistics of all the others."""
    for seed in range(SHUFFLES):
        people = walks.drop_duplicates("subject").sample(frac=1, random_state=seed)
        fold = walks["subject"].map(people.groupby("set").cumcount().set_axis(people["subject"]) % FOLDS)
        for number in range(FOLDS):
            yield fold == number, population_of(walks[fold != number])


def signatures(walks: pd.DataFrame, features: str) -> np.ndarray:
    return walks.reindex(columns=Layout(features, uncertainty=True).names).to_numpy(float)


def verdicts(
    gallery: pd.DataFrame, probes: pd.DataFrame, features: str, population: Population, by: str = "recording"
) -> pd.DataFrame:
    """A row per probe: its labels, whether it is named rightly, and at which rates it is accepted."""
    gallery, measured = (walks.dropna(subset="walk") for walks in (gallery, probes))
    gallery = gallery[~too_vague(signatures(gallery, features), population)]
    table = probes.groupby(by)[["set", "subject", "condition"]].first().assign(features=features)
    table[["measured", "right", *FALSE_ACCEPTS]] = False
    if len(gallery) and len(measured):
        matcher = Matcher(signatures(gallery, features), gallery["subject"], population)
        scores = matcher.scores(signatures(measured, features), numbered(measured[by]))
        subjects = measured.groupby(by)["subject"].first()
        table.loc[subjects.index, "measured"] = subjects.isin(matcher.people)
        table.loc[subjects.index, "right"] = subjects == matcher.people[scores.argmax(axis=1)]
        for rate in FALSE_ACCEPTS:
            table.loc[subjects.index, rate] = matcher.accepts(scores, rate)
    return table


def closed_set(walks: pd.DataFrame, trials: list[Fold], by: str = "recording") -> pd.DataFrame:
    return pd.concat(
        verdicts(
            rows[rows["enrolled"]], rows[~rows["enrolled"] & unseen[rows.index]], features, population, by
        )
        for unseen, population in trials
        for _, rows in walks.groupby("set")
        for features in FEATURES
    )


def rates(table: pd.DataFrame) -> pd.DataFrame:
    """Rank 1, the share rightly accepted at 1%, and rank 1 where probe and person were both measured."""
    table = pd.concat([table, table.assign(condition="all")])
    columns = {
        "rank 1": table["right"],
        "accepted": table["right"] & table[FALSE_ACCEPTS[0]],
        "if measured": table["right"].astype(float).where(table["measured"]),
    }
    return (
        table.assign(**columns)
        .pivot_table(list(columns), ["set", "condition"], "features", sort=False)
        .sort_index()
    )


def open_set(walks: pd.DataFrame, trials: list[Fold], size: int | None = None) -> pd.DataFrame:
    """`size` people of each set, or half, are enrolled. The others' measured probes are impostors."""
    random, tables = np.random.default_rng(0), []
    for unseen, population in trials:
        for _, rows in walks.groupby("set"):
            people, probes = rows["subject"].unique(), rows[~rows["enrolled"] & unseen[rows.index]]
            for _ in range(GALLERIES):
                known = random.permutation(people)[: size or len(people) // 2]
                gallery = rows[rows["enrolled"] & rows["subject"].isin(known)]
                counted = probes[probes["subject"].isin(known) | probes["walk"].notna()]
                for features in FEATURES:
                    table = verdicts(gallery, counted, features, population)
                    tables.append(
                        table.assign(who=np.where(table["subject"].isin(known), "enrolled", "impostors"))
                    )
    table = pd.concat(tables)
    table.loc[(table["who"] == "enrolled") & ~table["right"], list(FALSE_ACCEPTS)] = False
    return (
        table.groupby(["set", "features", "who"])[list(FALSE_ACCEPTS)]
        .mean()
        .unstack()
        .swaplevel(axis=1)
        .sort_index(axis=1)
    )


def migrated(old: pd.DataFrame, walks: pd.DataFrame, trials: list[Fold]) -> pd.DataFrame:
    """Galleries as release 0.1.0 measured them, against probes as this one does."""
    tables, gallery = [], old[old["enrolled"]].dropna(subset="walk")
    for unseen, population in trials[:FOLDS]:
        migration = migration_of(old, walks[~unseen])
        converted = pd.DataFrame(map(migration.apply, gallery.to_dict("records")), gallery.index)
        converted = converted.join(gallery[["set", "subject", "walk"]])
        with patch.object(matching, "shipped_migration", return_value=migration):
            for name, probes in walks[unseen & ~walks["enrolled"]].groupby("set"):
                tables += [
                    verdicts(converted[converted["set"] == name], probes, kind, population)
                    for kind in FEATURES
                ]
    return pd.concat(tables)


def cost_at_scale() -> str:
    """Against a crowd drawn from the shipped statistics."""
    population, random = shipped_population(), np.random.default_rng(0)
    crowd = random.normal(population.mean, np.diag(population.between) ** 0.5, (CROWD, len(population.mean)))
    gallery, times = Gallery().add(np.arange(CROWD).astype(str).tolist(), crowd), [time.process_time()]
    for probes in (crowd[:1], crowd[:100]):
        gallery.match(probes)
        times.append(time.process_time())
    first, hundred = np.diff(times)
    return (
        f"CPU time against {CROWD} people: {first:.2f} s for the first probe, then {10 * hundred:.1f} ms each"
    )


def main() -> None:
    pd.set_option("display.float_format", "{:.1%}".format, "display.width", 150, "display.max_columns", 20)
    old, walks = read_both(parse_arguments(__doc__))
    print("No signature:", *walks.loc[walks["walk"].isna(), "recording"])
    trials = list(folds(walks))
    print(f"\nBy recording\n{rates(closed_set(walks, trials))}")
    passes = walks[walks["set"] == "kth"].assign(row=lambda table: table.index)
    print(f"\nPass by pass\n{rates(closed_set(passes, trials, 'row'))}")
    print(f"\nAccepted with half of the people enrolled\n{open_set(walks, trials)}")
    for size in (1, 2):
        print(f"\nAccepted with {size} enrolled\n{open_set(walks, trials, size)}")
    print(f"\nWith galleries of release 0.1.0\n{rates(migrated(old, walks, trials))}")
    print(f"\n{cost_at_scale()}")


if __name__ == "__main__":
    main()
