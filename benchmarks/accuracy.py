"""The figures of docs/accuracy.md: python benchmarks/accuracy.py SHARED OUT [--peer PYTHON]

SHARED holds data/ and tools/. Each rendered person is measured with templates and a body learnt without
them. PYTHON is an interpreter with MediaPipe, to score the peer on the same clips.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from learn_body import learn_body, learn_sideways, study_clips
from learn_gaits import learn_family, read_motion
from truth import ANGLES, read_clips

from kinegait import NoWalkError, Settings
from kinegait.pipeline import analyse
from kinegait.sources import find_inputs

RENDERED = ("videos", "masks")
REAL = ("lab", "kth")


def models_without_each(data):
    """The template family and the body model for each person, learnt from the others."""
    motion, studies = read_motion(data / "motion"), study_clips(data, learn_sideways(data / "motion"))
    return {
        person: (
            learn_family(motion, [person]),
            learn_body(studies, learn_sideways(data / "motion", [person]), [person]),
        )
        for person in {clip.meta["subject"] for clip in read_clips(data / "rendered")}
    }


def measure(item, folder, *models):
    try:
        analyse(item.path, Settings(**item.settings), *models).save(folder / item.name)
    except NoWalkError as error:
        print(f"{item.name}: {error}")


def uncertainty_coverage(clips, results):
    """The share of errors within one and two of the stated standard deviations."""
    scores = []
    for clip in clips:
        if (path := results / clip.folder.name / "angles.csv").exists():
            found = pd.read_csv(path)
            sds = found[[name.replace("_deg", "_sd_deg") for name in ANGLES]].to_numpy()
            scores.append(((found[ANGLES] - clip.table[ANGLES]).abs() / sds).melt().dropna())
    table = pd.concat(scores)
    joints = table["variable"].str.split("_").str[1]
    return pd.DataFrame({f"within {n} SD": (table["value"] < n).groupby(joints).mean() for n in (1, 2)})


def run_peer(python, shared, clips, out):
    for clip in clips:
        if not (path := out / clip.folder.name / "angles.csv").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            call = [python, shared / "tools/run_mediapipe.py", "--crop", clip.folder / "video.mp4", path]
            subprocess.run(call, capture_output=True, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--peer", metavar="PYTHON")
    args = parser.parse_args()
    data, out = args.shared / "data", args.out
    clips, models = read_clips(data / "rendered"), models_without_each(data)

    def score(title, scorer, *arguments):
        print(f"\n{title}", flush=True)
        subprocess.run([sys.executable, "-B", args.shared / "tools" / scorer, *arguments], check=True)

    for name in REAL:
        Parallel(-1)(delayed(measure)(item, out / name) for item in find_inputs([data / name / "people.csv"]))
        score(name, "score_people.py", data / name / "people.csv", out / name)
    for kind in RENDERED:
        items = find_inputs([data / "rendered" / f"{kind}.csv"])
        Parallel(-1)(delayed(measure)(item, out / kind, *models[item.subject]) for item in items)
        score(kind, "score_truth.py", data / "rendered", out / kind)
    print("\nUncertainty, from video", uncertainty_coverage(clips, out / "videos").round(2), sep="\n")
    if args.peer:
        run_peer(args.peer, args.shared, clips, out / "peer")
        score("peer", "score_truth.py", data / "rendered", out / "peer")


if __name__ == "__main__":
    main()
