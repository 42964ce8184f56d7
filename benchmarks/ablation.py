"""What each stage adds: python benchmarks/ablation.py SHARED OUT

Each variant leaves one part out, and is run on rendered videos, on the real lab videos and on simulated
hard gaits. A hard clip has gone grossly wrong if it is refused, has its sides exchanged, has more than a
quarter of its contacts missed or false, or is over 8 degrees off; a simulated one, if it is not right.
"""

import argparse
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from gaits import judge
from joblib import Parallel, delayed
from truth import read_clips

import kinegait
from kinegait.conventions import JOINTS
from kinegait.fitting import Fit, stages
from kinegait.fitting.terms import cycle, priors
from kinegait.model import shipped_body
from kinegait.search import Reading, polling
from kinegait.search.side_view import view_side
from kinegait.silhouettes import Pass
from kinegait.sources import find_inputs

HARD = ("patient", "running", "short")
VIEWS = ("curved", "high_camera", "wide_lens")
SIMULATED = range(1000, 1020)


def nothing(*arguments):
    pass


def one_reading(silhouettes, courses, family):
    """The usual template at its own stride. The frames vote on its phase alone."""
    usual = next(template for template in family if template.name == "normal")
    poll = polling.Poll(courses[-1], view_side(silhouettes, courses[-1]))
    with patch.object(polling, "STRIDE_SHARES", (1.0,)):
        return [poll.stride_by_stride(poll.on([Reading((usual, usual), usual.stride)], poll.cadences())[0])]


def variants():
    body, solve, choose = shipped_body(), stages.solve, stages.choose
    return {
        "Everything": [],
        "The placed template, not fitted": [
            (stages, "solve", lambda fit, *rest: (Fit.start(fit.candidate, body), solve(fit, *rest)[1]))
        ],
        "No search": [(stages, "gather_evidence", one_reading)],
        "No rival readings": [
            (stages, "choose", lambda candidates, attempt: choose(candidates[:1], attempt))
        ],
        "No change of stride": [(polling, "STRIDE_SHARES", (1.0,))],
        "No second segmentation": [(Pass, "resegment", lambda found, body: found.silhouettes)],
        "No floor": [(stages, "on_floor", nothing)],
        "No contours": [(stages, "OnContours", lambda *arguments: nothing)],
        "No own mean cycle": [(cycle, "_cycle_precision", lambda: 1e12 * np.eye(len(cycle._ENTRY_OF_TERM)))],
        "No correctives": [(stages, "shipped_body", lambda: replace(body, correctives=0 * body.correctives))],
        "The first camera, not fitted": [
            (priors, "CAMERA_STEP", 1e-5),
            (priors, "LONGER_STEPS", {priors.Parameter.BELT: 1.0}),
        ],
    }


def run(variant, job, folder):
    with ExitStack() as changes:
        for change in variants()[variant]:
            changes.enter_context(patch.object(*change))
        if isinstance(job, int):
            return judge(job)[0]
        with suppress(kinegait.NoWalkError):
            kinegait.extract(job.path, **job.settings).save(folder / job.name)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    sys.path.append(str(args.shared / "tools"))
    import score_people
    import score_truth

    data = args.shared / "data"
    clips = read_clips(data / "rendered", ("normal", *HARD, *VIEWS))
    names = {clip.folder.name for clip in clips}
    items = [item for item in find_inputs([data / "rendered/videos.csv"]) if item.name in names]
    jobs = [*SIMULATED, *items, *find_inputs([data / "lab/people.csv"])]
    print("| Variant | Normal | Hard gaits | Hard views | Real people, retest | Grossly wrong |")
    for number, variant in enumerate(variants()):
        folder = args.out / str(number)
        verdicts = Parallel(-1)(delayed(run)(variant, job, folder) for job in jobs)[: len(SIMULATED)]
        scores = pd.DataFrame(
            [score_truth.score_clip(clip.folder, folder / clip.folder.name, clip.meta) for clip in clips],
            [clip.meta["condition"] for clip in clips],
        )
        hard = scores.loc[list(HARD)]
        sound = (hard[list(JOINTS)].max(axis=1) < 8) & (hard["sides"] > 0) & (hard["found"] >= 75)
        wrong = (~sound | (hard["false"] > 25)).sum() + sum(verdict != "right" for verdict in verdicts)
        errors = [scores.loc[list(group), list(JOINTS)].mean() for group in (["normal"], HARD, VIEWS)]
        errors.append(score_people.score(data / "lab/people.csv", folder).get("retest", [np.nan] * 3))
        cells = [", ".join(f"{value:.1f}" for value in values) for values in errors]
        print("|", " | ".join([variant, *cells, f"{wrong} of {len(hard) + len(verdicts)}"]), "|", flush=True)


if __name__ == "__main__":
    main()
