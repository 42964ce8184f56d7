"""The angles after each stage, and with one part of the method left out."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from kinegait.body import Refiner, shipped_anatomy
from kinegait.body.pose import joint_angles_deg, pose_from_points
from kinegait.body.refine import COARSE_ROUNDS, FINE_ROUNDS
from kinegait.body.sides import nearness
from kinegait.conventions import JOINTS
from kinegait.fitting import fit_pass
from kinegait.motion import load_template
from kinegait.motion.descriptors import describe, trace
from kinegait.norms import normal_band
from kinegait.silhouettes import find_passes
from kinegait.sources import open_recording, read_background


def fit_longest_pass(item, template, anatomy):
    background = read_background(item.settings["background"]) if "background" in item.settings else None
    passes = find_passes(open_recording(item.path, item.settings.get("fps")), background)
    return fit_pass(max(passes, key=lambda found: len(found.silhouettes.frames)), template, anatomy)


def main_stages(fitted):
    poses = {
        "placed template": pose_from_points(fitted.placement.points),
        "search": pose_from_points(fitted.search.points),
        "refinement": fitted.fit.pose,
    }
    return {stage: joint_angles_deg(pose) for stage, pose in poses.items()}


def angles_by_stage(item, template, anatomy):
    """The frame numbers, and by stage the angles [frame, leg, joint]."""
    fitted = fit_longest_pass(item, template, anatomy)
    near = nearness(fitted.near_log_odds)

    def refit(anatomy=anatomy, points=fitted.search.points, near=near):
        refiner, evidence = Refiner(fitted.course, fitted.placement, anatomy), fitted.silhouettes.evidence
        rough = refiner.refine(evidence, *refiner.start(points), COARSE_ROUNDS)
        return joint_angles_deg(
            refiner.refine(evidence, rough.departure, rough.shape, FINE_ROUNDS, near).pose
        )

    cycle_pct = 100 * (fitted.placement.phase % 1)
    return fitted.silhouettes.frames, {
        "textbook curve": np.stack([normal_band(joint, cycle_pct)[0] for joint in JOINTS], axis=-1),
        **main_stages(fitted),
        "without the search": refit(points=fitted.placement.points),
        "without two leg planes": refit(near=0),
        "without bulging flesh": refit(anatomy=replace(anatomy, flesh=0 * anatomy.flesh)),
    }


def repeatability(items):
    """By stage, the RMS difference of mean cycles within a person and between people, in degrees."""
    curves = defaultdict(lambda: defaultdict(list))
    for item in items:
        fitted = fit_longest_pass(item, load_template(), shipped_anatomy())
        measured = fitted.support.measured
        for stage, angles in main_stages(fitted).items():
            descriptors = describe(fitted.placement.phase[measured], angles[measured], harmonics=5)
            curves[stage][item.subject].append(descriptors[0] + trace(descriptors, np.arange(50) / 50))
    rows = {}
    for stage, people in curves.items():
        within = np.mean([np.var(walks, axis=0, ddof=1) for walks in people.values()]) ** 0.5
        between = np.var([np.mean(walks, axis=0) for walks in people.values()], axis=0, ddof=1).mean() ** 0.5
        rows[stage] = {"within": within, "between": between, "ratio": within / between}
    return pd.DataFrame(rows).T
