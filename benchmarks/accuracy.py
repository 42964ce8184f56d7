"""The figures of docs/accuracy.md: python benchmarks/accuracy.py SHARED OUT [--peer PYTHON]

SHARED holds data/ and tools/. Each person is measured with a template and a body learnt without
them. PYTHON is an interpreter with MediaPipe, to score the peer on the same clips.
"""

import argparse
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from learn_body import learn_anatomy, read_lessons
from matplotlib.figure import Figure
from stages import angles_by_stage, repeatability
from truth import read_clips

from kinegait import NoWalkError, Settings
from kinegait.conventions import JOINTS, SIDES
from kinegait.motion.learning import learn_template, read_joint_paths
from kinegait.pipeline import analyse
from kinegait.sources import find_inputs

KINDS = ("masks", "videos")


def measure_person(person, data, out):
    """Save the person's results, and return the errors of each stage on their videos."""
    walks = map(read_joint_paths, sorted((data / "mocap").glob("*.csv")))
    template = learn_template(walk for walk in walks if walk.person != person)
    anatomy = learn_anatomy([lesson for lesson in read_lessons(data / "truth") if lesson.person != person])
    clips = {clip.folder.name: clip for clip in read_clips(data / "truth")}
    rows = []
    for kind in KINDS:
        for item in find_inputs([data / "truth" / f"{kind}.csv"]):
            if item.subject != person:
                continue
            try:
                analyse(item.path, Settings(**item.settings), template, anatomy).save(out / kind / item.name)
            except NoWalkError as error:
                print(item.name, error)
                continue
            if kind == "videos":
                clip = clips[item.name]
                frames, stages = angles_by_stage(item, template, anatomy)
                whole = clip.table["in_view"].to_numpy()[frames] == 1
                for stage, angles in stages.items():
                    errors = abs(clip.errors(angles, frames)[0][whole]).mean(axis=(0, 1))
                    rows.append([clip.meta["condition"], stage, *errors])
    return pd.DataFrame(rows, columns=["condition", "stage", *JOINTS])


def plot_confidence(clips, results, path):
    points = []
    for clip in clips:
        if (results / clip.folder.name).exists():
            found = pd.read_csv(results / clip.folder.name / "angles.csv")
            for side in SIDES:
                names = [f"{side}_{joint}_deg" for joint in JOINTS]
                errors = (found[names] - clip.table[names]).abs().set_axis(JOINTS, axis=1)
                points.append(errors.assign(confidence=found[f"{side}_confidence"]))
    table = pd.concat(points).dropna()
    bins = table.groupby(pd.cut(table["confidence"], [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]), observed=True)
    print(bins.mean().assign(legs=bins.size()).round(2))
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = bins.mean().plot(x="confidence", marker="o", ax=figure.subplots(), grid=True)
    axes.set(ylabel="mean absolute error (degrees)", ylim=(0, None), title="Rendered videos, all conditions")
    figure.savefig(path, dpi=110)


def run_peer(python, shared, clips, out):
    for clip in clips:
        (out / clip.folder.name).mkdir(parents=True, exist_ok=True)
        call = [python, shared / "tools/run_mediapipe.py", "--crop", clip.folder / "video.mp4"]
        subprocess.run([*call, out / clip.folder.name / "angles.csv"], capture_output=True, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--peer", metavar="PYTHON")
    args = parser.parse_args()
    data = args.shared / "data"
    clips = read_clips(data / "truth")
    people = sorted({clip.meta["subject"] for clip in clips})
    stages = pd.concat(Parallel(-1)(delayed(measure_person)(person, data, args.out) for person in people))
    if args.peer:
        run_peer(args.peer, args.shared, clips, args.out / "peer")
    for kind in (*KINDS, "peer") if args.peer else KINDS:
        print(f"\n{kind}", flush=True)
        scorer = [sys.executable, args.shared / "tools/score_truth.py", data / "truth", args.out / kind]
        subprocess.run(scorer, check=True)

    means = stages.groupby(["stage", "condition"], sort=False).mean().round(2)
    print("\nTemplate only, from video", means.loc["placed template"].sort_index(), sep="\n")
    print("\nStages, from video", means.unstack().swaplevel(axis=1)[["normal", "atypical"]], sep="\n")
    print(stages.drop(columns="condition").groupby("stage", sort=False).mean().round(2), "\n")
    plot_confidence(clips, args.out / "videos", args.out / "confidence.png")

    casia = [item for item in find_inputs([data / "casia_c"]) if item.condition == "normal"]
    lab = find_inputs(sorted((data / "footage/measure").glob("lab_*")))
    lab = [replace(item, subject=Path(item.path).stem[:-1]) for item in lab]
    for name, items in (("casia_c, normal walks", casia), ("lab footage", lab)):
        print(f"\nDifferences between walks: {name}", repeatability(items).round(2), sep="\n")


if __name__ == "__main__":
    pd.set_option("display.width", 200, "display.max_columns", 20)
    main()
