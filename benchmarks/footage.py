"""The figures of docs/segmentation.md: python benchmarks/footage.py SHARED OUT

SHARED holds data/ and tools/. Scores the real footage, then spoils one rendered walk of each
person in every way that kinegait.simulate.hardships knows, and measures the result.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from truth import ANGLES, read_clips

import kinegait
from kinegait.conventions import JOINTS
from kinegait.simulate.hardships import HARDSHIPS, spoil
from kinegait.sources import open_recording


def score_real_footage(shared, out):
    footage = shared / "data" / "footage"
    clips = sorted(path for kind in ("measure", "either", "refuse") for path in (footage / kind).iterdir())
    # The refusals make the exit status 1.
    subprocess.run([sys.executable, "-m", "kinegait", "extract", *clips, "-o", out], capture_output=True)
    subprocess.run([sys.executable, shared / "tools" / "score_footage.py", footage, out], check=True)


def score_hardships(clip):
    frames = np.array(
        [frame.image for frame in open_recording(clip.folder / "video.mp4", keep_repeats=True).frames()]
    )
    masks = np.load(clip.folder / "masks.npz")["masks"]
    whole = np.flatnonzero(clip.table["in_view"])
    rows = []
    for name in HARDSHIPS:
        row = {"hardship": name, "cover": 0.0, "refused": 0}
        try:
            analysis = kinegait.extract(spoil(name, frames, masks), fps=clip.meta["fps"])
        except kinegait.NoWalkError:
            rows.append(row | {"refused": 1})
            continue
        angles = analysis.angles.loc[whole, ANGLES].to_numpy().reshape(-1, 2, 3)
        # An ankle may be empty where the hip and the knee are not.
        errors, _ = clip.errors(np.ma.masked_invalid(angles), whole)
        row["cover"] = 100 * np.isfinite(angles).all(axis=(1, 2)).mean()
        rows.append(row | dict(zip(JOINTS, abs(errors).mean(axis=(0, 1)).filled(np.nan), strict=True)))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    score_real_footage(args.shared, args.out)

    people = {
        clip.meta["subject"]: clip for clip in read_clips(args.shared / "data" / "rendered", ["normal"])
    }
    scores = Parallel(n_jobs=-1)(delayed(score_hardships)(clip) for clip in people.values())
    table = pd.DataFrame([row for rows in scores for row in rows])
    table["worst joint"] = table[list(JOINTS)].max(axis=1)
    means = dict.fromkeys(["cover", *JOINTS], "mean")
    summary = table.groupby("hardship", sort=False).agg(means | {"worst joint": "max", "refused": "sum"})
    print(f"\n{len(people)} people\n{summary.round(1).to_string()}")


if __name__ == "__main__":
    main()
