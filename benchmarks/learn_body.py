"""Learn the body model: python benchmarks/learn_body.py DATA kinegait/templates/body.json

With the joints pinned to the truth, the fit shows where each clip's outline lies about them. Regressed on
the pose and the view, that gives the correctives, and what is left is each person's shape.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from truth import read_clips

from kinegait.calibration import find_courses
from kinegait.conventions import JOINTS, MODEL, SIDES
from kinegait.fitting import Fit
from kinegait.fitting.edges import find_edges
from kinegait.fitting.equations import SHAPE
from kinegait.fitting.slopes import slopes_in_picture
from kinegait.fitting.solver import Schedule, solve
from kinegait.fitting.terms.cycle import OwnCycle
from kinegait.fitting.terms.floor import on_floor
from kinegait.fitting.terms.outline import LEAST_REACH, NOTHING_COVERED, OnOutline, edge_weights
from kinegait.fitting.terms.priors import UsualBody, usual_camera
from kinegait.model import OUTLINE, BodyModel, Build
from kinegait.model.correctives import RING_OF_VERTEX
from kinegait.model.outline import BALL_POINT, LENGTHS, NECK_POINT, SIDE_POINTS
from kinegait.model.pose import LEGS, TOES, joint_angles
from kinegait.search import gather_evidence, template_family
from kinegait.search.descriptors import describe
from kinegait.silhouettes import find_passes
from kinegait.silhouettes.warping import transform
from kinegait.sources import open_recording

# The conditions whose masks show a new walk or a new view of the whole body, and no bag, coat or skirt.
CONDITIONS = ("normal", "patient", "running", "oblique", "curved", "high_camera", "treadmill", "wide_lens")
LEARNT_FROM = (
    "Rendered clips of {people} people: motion from Schreiber and Moissenet 2019, Fukuchi et al. 2017 and "
    "the other sets that README.md in this folder names, on bodies from Anny and MakeHuman"
)
TOLERANCES = (0.018, 0.018, 0.012, 0.009, 0.009, 0.007, 0.006, 0.006)
# How closely the fit keeps to the true joints, in body heights, and to the true angles, in radians.
JOINT_SD, ANGLE_SD = 0.002, 0.003
# With the pose known, the outline cannot mislead it, so each vertex may go where it likes.
FREEDOM = 0.006
# As a share of each predictor's variance.
RIDGE = 0.003
SIDEWAYS_HARMONICS = 3

_read = cache(pd.read_csv)


@dataclass(frozen=True)
class Study:
    """Of one clip. moments: [entry, 1 | predictor | outline, the same], weighted."""

    person: str
    build: np.ndarray
    moments: np.ndarray


def study(clip, sideways):
    silhouettes = next(find_passes(open_recording(clip.folder / "masks.npz", clip.meta["fps"]))).silhouettes
    search = gather_evidence(silhouettes, find_courses(silhouettes), template_family())
    body = BodyModel.unlearnt(sideways)
    freedom = np.diag(FREEDOM**2 * (np.arange(len(OUTLINE.names)) >= len(Build)))
    vars(body)["precision"] = np.linalg.inv(np.linalg.inv(body.precision) + freedom)
    fit = Fit.start(search[0], body)
    _, sides = clip.errors(np.degrees(joint_angles(fit.pose)), silhouettes.frames)
    near = UsualBody(1 if SIDES[sides[0]] == clip.meta["near_side"] else -1)
    terms = [_truth(clip, silhouettes, sides), on_floor, usual_camera, near, OwnCycle.of(fit, 3.0)]
    fit, _ = solve(fit, [*terms, OnOutline(silhouettes.evidence, NOTHING_COVERED)], Schedule(TOLERANCES))

    edges = find_edges(silhouettes.evidence, fit, LEAST_REACH)
    weights = edge_weights(edges, TOLERANCES[-1]) * TOLERANCES[-1] ** 2 / len(fit.pose)
    of_pose, of_view = fit.predictors
    entries = OUTLINE.offset[OUTLINE.edge]
    outline = fit.shape[entries] + edges.gaps
    rows = np.dstack([np.ones(outline.shape), of_pose[:, RING_OF_VERTEX], of_view, outline])
    moments = np.zeros((len(OUTLINE.names), rows.shape[2], rows.shape[2]))
    # A vertex that is never seen stays where the fit put it.
    np.add.at(moments, entries, np.einsum("fv,fvi,fvj->vij", weights + 1e-6, rows, rows))
    return Study(clip.meta["subject"], fit.shape[: len(Build)], moments[len(Build) :])


def _truth(clip, silhouettes, sides):
    """A term that pins joints, angles and lengths."""
    table = clip.table.iloc[silhouettes.frames]
    names = [*(f"{SIDES[side]}_{joint}" for side in sides for joint in JOINTS), "neck"]
    pixels = np.stack([table[[f"{name}_x", f"{name}_y"]] for name in names], axis=1)
    pixels = (transform(np.linalg.inv(silhouettes.to_picture), pixels) - silhouettes.origins[:, None]) @ [
        1,
        1j,
    ]
    vertices = np.append(OUTLINE.landmarks[:, : len(JOINTS)], OUTLINE.neck)
    hip, knee, ankle = np.moveaxis(np.radians(clip.angles(silhouettes.frames)[:, sides]), -1, 0)
    segments, entries = np.stack([hip, hip - knee, hip - knee + ankle], axis=-1), LEGS[:, :TOES]
    lengths = _lengths(clip)

    def pinned(fit, equations, tolerance):
        misses = (pixels - fit.pixels[:, vertices]) / fit.scales[:, None]
        # The true clips' neck is its back, where the trunk's axis ends.
        misses[:, -1] += fit.course.camera.facing * NECK_POINT.real
        for direction in (1 + 0j, 1j):
            weights = np.outer(fit.looks * table["in_view"], np.ones(len(vertices))) / JOINT_SD**2
            weights[:, -1] *= direction.real  # the neck gives the lean, not the trunk's length
            rows = slopes_in_picture(fit, vertices, direction * np.sqrt(weights))
            equations.add_rows(rows, (misses / direction).real * np.sqrt(weights), vertices)
        equations.by_frame[:, entries, entries] += 1 / ANGLE_SD**2
        equations.by_frame[:, entries, -1] += (segments - fit.pose[:, entries]) / ANGLE_SD**2
        for entry, length in enumerate(lengths):
            equations.hold(SHAPE.start + entry, length - LENGTHS[entry] - fit.shape[entry], 1e-5)

    return pinned


def _lengths(clip):
    """Thigh, shank, foot and ankle height, in body heights, from the clip's own motion."""
    table = _read(next((clip.folder.parents[1] / "motion").glob(f"*/{clip.meta['mocap']['pass']}.csv")))
    hip, knee, ankle, heel, toe = (
        np.array([table[f"{side}_{point}_x"] + 1j * table[f"{side}_{point}_y"] for side in SIDES])
        / clip.meta["body_height_m"]
        for point in ("hip", "knee", "ankle", "heel", "toe")
    )
    ball = ((toe - ankle) * abs(toe - heel) / (toe - heel)).mean()
    return (
        abs(knee - hip).mean(),
        abs(ankle - knee).mean(),
        ball.real / BALL_POINT.real * LENGTHS[Build.FOOT],
        -ball.imag,
    )


def learn_sideways(motion, left_out=()):
    """How far each point lies out from the path over the cycle, for healthy walkers and for runners."""
    index = pd.read_csv(motion / "index.csv").query("may_ship == 'yes' and subject not in @left_out")
    strikes = (
        pd.read_csv(motion / "events.csv")
        .query("event == 'heel_strikes'")
        .groupby(["file", "side"])["time_s"]
    )
    series = defaultdict(lambda: defaultdict(list))
    for row in index.itertuples():
        table = _read(motion / row.file)
        path = np.polyval(np.polyfit(table["time_s"], table["pelvis_z"], 1), table["time_s"])
        for side, outward in zip(SIDES, (-1, 1), strict=True):
            times = strikes.get_group((row.file, side))
            whole = table["time_s"].between(times.min(), times.max())
            out = np.array([(table[f"{side}_{point}_z"] - path)[whole] for point in SIDE_POINTS])
            phase = np.interp(table["time_s"][whole], times, range(len(times)))
            series[row.group][row.subject].append(
                describe(phase, outward * out / row.height_m, SIDEWAYS_HARMONICS)
            )
    return {
        gait: np.mean([np.mean(own, axis=0) for own in series[group].values()], axis=0)
        for gait, group in (("walking", "healthy"), ("running", "runner"))
    }


def learn_body(studies, sideways, left_out=()):
    people = sorted({study.person for study in studies} - set(left_out))
    builds, moments = (
        np.array(
            [np.mean([getattr(s, part) for s in studies if s.person == person], axis=0) for person in people]
        )
        for part in ("build", "moments")
    )
    builds[:, len(LENGTHS) :] = 0
    means = moments[:, :, 0] / moments[:, :, :1, 0]
    within = (moments - moments[:, :, 0, :, None] * means[:, :, None]).mean(axis=0)[:, 1:-1, 1:]
    ridge = RIDGE * np.diag(np.diagonal(within, axis1=1, axis2=2).mean(axis=0))
    correctives = np.linalg.solve(within[..., :-1] + ridge, within[..., -1:])[..., 0]
    outlines = means[..., -1] - (means[..., 1:-1] * correctives).sum(axis=-1)
    correctives = np.pad(correctives, ((len(Build), 0), (0, 0)))
    return BodyModel(
        MODEL, LEARNT_FROM.format(people=len(people)), np.hstack([builds, outlines]), correctives, sideways
    )


def study_clips(data, sideways):
    return [
        study(clip, sideways)
        for clip in read_clips(data / "rendered", CONDITIONS)
        if clip.meta["mocap"]["may_ship"]
    ]


if __name__ == "__main__":
    data, output = map(Path, sys.argv[1:])
    sideways = learn_sideways(data / "motion")
    output.write_text(learn_body(study_clips(data, sideways), sideways).to_json())
