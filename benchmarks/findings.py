"""Calibrate the report's limits on real people, and count what it then finds in the healthy and in patients.

RESULTS holds what `kinegait extract` wrote, in these folders:

    lab        DATA/lab/people.csv
    casia_a    DATA/casia_a/gallery.csv and probes.csv
    casia_c    DATA/casia_c/gallery.csv and probes.csv
    kth        DATA/kth/people.csv
    footage    DATA/footage/measure/*
    videos     DATA/rendered/videos.csv

Every real person is judged by limits that were calibrated without them. --write ships those from everyone.
"""

import argparse
import json
import re
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from lab_motion import read_passes
from learn_norms import NAMES, WITHOUT_NORM, write
from scipy.stats import median_abs_deviation

import kinegait
from kinegait import norms
from kinegait.conventions import SIDES
from kinegait.display.changes import Visit, changes
from kinegait.display.rows import OVERALL
from kinegait.kinematics.estimates import FINDING_SDS, FREE, RANGE_SDS, Estimates, estimate, smallest_change
from kinegait.kinematics.findings import OVERALL as OVERALL_PATTERNS
from kinegait.kinematics.findings import PER_LEG, Finding, find

# The names of each set's ordinary walks. The group is the person.
SETS = {
    "lab": r"lab_floor_shadow_(\w)\d",
    "casia_a": r"(\w+)/00_\d",
    "casia_c": r"(\d+)/fn\d+",
    "kth": r"\D*(\d+)_(?:in|out)doors",
    "footage": r"(?!lab_)(.*?)(?:\d|_coat)*",
}
CALIBRATING = ("lab", "casia_a", "casia_c", "kth")
# In these, a person's recordings have the same clothes, floor and camera.
SAME_SETUP = ("lab", "casia_a", "casia_c")
FOLDS = 6
SOURCE = """\
# How model {model} reads {people} real people without a known gait disorder, by benchmarks/findings.py:
# statistics of {recordings} recordings from CASIA-A, CASIA-C, KTH and six people filmed twice in a lab.
# bias: their mean less the gait labs' at the same speed; for speed and cadence, their mean itself.
# SDs: spread about that mean, asymmetry of left less right, repeat of one person's recordings. All three
# are without the share of stride, the SD between strides. uncertainty: the fit's usual one, in degrees.
"""
# A sole that the fit lays flat reads the same in everyone, which says nothing of how well it is known.
LEAST_SD_DEG = 1.5
# In the gait labs' SDs, the departure that makes a patient's true value plainly abnormal.
PLAIN_SDS = 4.5


@dataclass(frozen=True)
class Recording:
    group: str
    name: str
    person: str
    analysis: kinegait.Analysis
    estimates: Estimates


def read_healthy(results: Path) -> list[Recording]:
    found = []
    for group, pattern in SETS.items():
        for path in sorted((results / group).rglob("angles.csv")):
            name = path.parent.relative_to(results / group).as_posix()
            if match := re.fullmatch(pattern, name):
                analysis = kinegait.load(path.parent)
                estimates = estimate(analysis.angles, analysis.events)
                found.append(Recording(group, name, f"{group} {match[1]}", analysis, estimates))
    return found


def leg_table(recordings: list[Recording]) -> pd.DataFrame:
    """A row per recording, parameter and leg."""
    rows = []
    for one in recordings:
        found = one.estimates
        for name in NAMES if one.group in CALIBRATING and found.walks_forward else ():
            for side in sides_of(name):
                strides = found.per_stride(name, side)
                rows.append(
                    {
                        "parameter": name,
                        "group": one.group,
                        "person": one.person,
                        "name": one.name,
                        "side": side or "both",
                        "value": found.value(name, side),
                        "expected": 0 if name in WITHOUT_NORM else norms.normal_value(name, found.speed)[0],
                        "strides": max(len(strides), 1),
                        "variance": (strides.var(ddof=1) if len(strides) > 1 else np.nan)
                        * (name in found.strides),
                        "uncertainty": found.uncertainty(name),
                    }
                )
    return pd.DataFrame(rows).dropna(subset="value")


def sides_of(name: str) -> tuple[str | None, ...]:
    return (None,) if name in OVERALL["walking"] and name != "stance_pct" else SIDES


def calibrate(legs: pd.DataFrame) -> pd.DataFrame:
    rows = {name: errors_of(name, own.copy()) for name, own in legs.groupby("parameter", sort=False)}
    return pd.DataFrame(rows).T.rename_axis("parameter")


def errors_of(name: str, legs: pd.DataFrame) -> dict[str, float]:
    stride = legs["variance"].mean()
    legs["sampling"] = stride / legs["strides"]
    departures = tamed(legs["value"] - legs["expected"])
    pairs = legs.merge(legs, on=["group", "person"])
    again = pairs.query("name_x < name_y and side_x == side_y and group in @SAME_SETUP")
    sides = pairs.query("name_x == name_y and side_x < side_y")

    def lasting(pairs: pd.DataFrame) -> float:
        """The SD of the pairs' differences: in the set where it is largest."""
        excess = tamed(pairs["value_x"] - pairs["value_y"]) ** 2 - pairs["sampling_x"] - pairs["sampling_y"]
        return np.sqrt(np.nanmax([0, *excess.groupby(pairs["group"]).mean()]))

    least = LEAST_SD_DEG if name.endswith("_deg") else 0
    return {
        "bias": departures.mean(),
        "spread": max(np.sqrt(max(departures.var() - legs["sampling"].mean(), 0)), least),
        "asymmetry": max(lasting(sides), least),
        "repeat": max(lasting(again) / np.sqrt(2), least / 2),
        "stride": np.sqrt(stride),
        "uncertainty": legs["uncertainty"].median(),
    }


def tamed(values: pd.Series) -> pd.Series:
    """One failed fit should count as a false finding, and not widen the limit for everyone."""
    reach = 4 * median_abs_deviation(values, scale="normal") if len(values) else 0
    return values.clip(values.median() - reach, values.median() + reach)


def limits(errors: pd.DataFrame):
    shipped, rows = norms.rows, errors.to_dict("index")
    return patch.object(norms, "rows", lambda name: rows if name == "errors" else shipped(name))


def judge_healthy(recordings: list[Recording], legs: pd.DataFrame) -> None:
    people = sorted({one.person for one in recordings})
    listed, changed = [], []
    for fold in range(FOLDS):
        held_out = [one for one in recordings if one.person in people[fold::FOLDS]]
        with limits(calibrate(legs[~legs["person"].isin(people[fold::FOLDS])])):
            for one in held_out:
                found = find(one.estimates)
                listed.append((one.group, bool(found)))
                if found:
                    print(f"  {one.group}/{one.name}: {', '.join(map(brief, found))}")
            for first, second in combinations(held_out, 2):
                if first.person == second.person and first.group in SAME_SETUP:
                    found = changes(*(Visit(one.analysis, one.estimates, None) for one in (first, second)))
                    changed.append((first.group, bool(found)))
                    if found and first.group == "lab":
                        print(f"  {first.name} to {second.name}: {found}")
    for title, counts in (("Healthy recordings with a finding", listed), ("Pairs with a change", changed)):
        print(
            f"\n{title}\n{pd.DataFrame(counts).groupby(0)[1].agg(['sum', 'count']).to_string(header=False)}\n"
        )


def judge_patients(data: Path, results: Path) -> None:
    """A finding is borne out if the true value lies outside the gait labs' healthy range on the same side."""
    truths = {
        Path(row["file"]).stem: estimate(*pair) for row, pair in read_passes(data, "group == 'patient'")
    }
    patterns = {one.name: one for one in OVERALL_PATTERNS + PER_LEG}
    for clip in sorted((data / "rendered").glob("patient_*")):
        truth = truths[json.loads((clip / "meta.json").read_text())["mocap"]["pass"]]
        if not (results / clip.name / "angles.csv").exists():
            print(f"{clip.name}: no result")
            continue
        analysis = kinegait.load(results / clip.name)
        found = find(estimate(analysis.angles, analysis.events))
        false = [
            one
            for one in found
            if (
                any(departure(truth, patterns[one.name], side) < RANGE_SDS for side in one.sides or [None])
                if one.name in patterns
                else abs(np.subtract(*(truth.value(one.parameter, side) for side in SIDES)))
                < RANGE_SDS * norms.normal_value(one.parameter, truth.speed)[1]
            )
        ]
        said = {(one.name, side) for one in found for side in one.sides or [None]}
        missed = [
            f"{pattern.name} ({side or 'overall'})"
            for pattern in patterns.values()
            for side in (SIDES if pattern in PER_LEG else [None])
            if departure(truth, pattern, side) > (4 if pattern.parameter in FREE else PLAIN_SDS)
            and not any((name, side) in said for name in (pattern.name, *pattern.implied_by))
        ]
        print(f"{clip.name}\n  lists: {', '.join(map(brief, found))}")
        print(f"  not borne out: {', '.join(map(brief, false))}\n  missed: {', '.join(missed)}")


def departure(truth: Estimates, pattern, side: str | None) -> float:
    name = pattern.parameter
    free = norms.table("errors").loc[name, ["bias", "spread"]]
    mean, sd = free if name in FREE else norms.normal_value(name, truth.speed)
    sd = max(sd, LEAST_SD_DEG) if name.endswith("_deg") else sd
    return pattern.direction * (truth.value(name, side) - mean) / sd


def brief(finding: Finding) -> str:
    return f"{finding.name} ({' and '.join(finding.sides) or finding.parameter})"


def print_limits(recordings: list[Recording]) -> None:
    lab = [one.estimates for one in recordings if one.group == "lab"]
    table = {}
    for name in (name for name in NAMES if name not in WITHOUT_NORM or name in FREE):
        side = sides_of(name)[0]
        ends = [
            [*one.healthy_range(name, side, FINDING_SDS), one.side_limit(name) if side else np.nan]
            for one in lab
        ]
        least = [smallest_change(one, one, name, side) for one in lab]
        table[name] = [*np.median(ends, axis=0), np.median(least)]
    print("\nMedian limits in the laboratory's recordings")
    print(
        pd.DataFrame(table, ["below", "above", "left less right", "smallest change"]).T.round(2).to_string()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--write", action="store_true", help="replace kinegait/norms/errors.csv")
    arguments = parser.parse_args()
    recordings = read_healthy(arguments.results)
    legs = leg_table(recordings)
    if arguments.write:
        used = [one for one in recordings if one.group in CALIBRATING]
        counts = {"people": len({one.person for one in used}), "recordings": len(used)}
        write("errors", SOURCE.format(model=used[0].analysis.model, **counts), calibrate(legs))
    judge_healthy(recordings, legs)
    judge_patients(arguments.data, arguments.results / "videos")
    print_limits(recordings)


if __name__ == "__main__":
    main()
