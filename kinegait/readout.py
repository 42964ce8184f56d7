"""A fitted pass as trajectories, its legs not yet named."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kinegait.body.appearance import describe_appearance
from kinegait.body.build import describe_build, stature
from kinegait.body.outline import ASPECT
from kinegait.body.pose import LEAN, PELVIS_X, PELVIS_Y, joint_angles_deg
from kinegait.body.posing import landmarks
from kinegait.camera import transform
from kinegait.conventions import ANKLE, HIP, KNEE, TOE, Bools, Floats
from kinegait.fitting import FittedPass
from kinegait.trajectories import SHAPES, Trajectories

MODEL = "0.1.0"


@dataclass(frozen=True)
class Readout:
    """`near_log_odds` is that leg 0 is nearer the camera."""

    walk: Trajectories
    near_log_odds: float


def read_out(fitted: FittedPass, timed: bool) -> Readout:
    fit, course, silhouettes = fitted.fit, fitted.course, fitted.silhouettes
    height = stature(fit.shape)
    # The fit takes a squeezed plane back out about the pelvis; the pelvis's own advance is squeezed too.
    pelvis = fit.pose[:, [PELVIS_X, PELVIS_Y]]
    unsqueezed = pelvis / [1 + fit.shape[ASPECT], 1]
    ground = (landmarks(fit.posed.true) + (unsqueezed - pelvis)[:, None, None]) / height
    if course.in_place:
        slip = _slip(ground[:, :, TOE, 0], course.clock, fitted.placement.foot_flat & fitted.support.measured)
        ground[..., 0] -= slip * (course.clock - course.clock[0])[:, None, None]
    trunk = _about_steady_advance(unsqueezed / height, course.clock, fit.phase, fitted.support.measured)
    angles = joint_angles_deg(fit.pose)
    pixels = transform((silhouettes.to_picture @ course.to_scene)[:, None], landmarks(fit.posed.seen))
    lost = ~fitted.support.foot_measured
    angles[lost, ANKLE], pixels[lost, TOE], ground[lost, TOE] = np.nan, np.nan, np.nan
    unseen = ~fitted.support.measured
    angles[unseen], pixels[unseen], ground[unseen, KNEE:] = np.nan, np.nan, np.nan
    gone = unseen.all(axis=1)
    ground[gone], trunk[gone | course.recentred] = np.nan, np.nan
    travel = -1 if fitted.backwards else 1
    appearance = describe_appearance(silhouettes.evidence, course.to_crops, fit, fitted.support.measured)
    walk = Trajectories(
        frames=silhouettes.frames[::travel],
        clock=travel * silhouettes.clock[::travel],
        timed=timed,
        angles_deg=angles[::travel],
        uncertainty_deg=np.full_like(angles, np.nan),
        points=ground[::travel] * [travel, 1],
        pixels=pixels[::travel],
        neck_px=np.full_like(trunk, np.nan),
        trunk=trunk[::travel],
        lean_deg=np.where(gone, np.nan, -np.degrees(fit.pose[:, LEAN]))[::travel],
        confidence=np.where(unseen, np.nan, fitted.support.confidence)[::travel],
        facing="right" if course.camera.faces_right else "left",
        backwards=fitted.backwards,
        gait="walking",
        side_confidence=0.5,
        model=MODEL,
        body=describe_build(fit.shape) | appearance,
    )
    return Readout(walk, fitted.near_log_odds)


def _slip(toes: Floats, clock: Floats, planted: Bools) -> float:
    """The speed that planted feet still have, which is what the first guess at the belt's missed."""
    speeds = np.gradient(toes, clock, axis=0)[planted]
    return float(np.median(speeds)) if len(speeds) else 0.0


def _about_steady_advance(pelvis: Floats, clock: Floats, phase: Floats, measured: Bools) -> Floats:
    """Less a trend that can follow a change of pace, but is too stiff to follow a stride."""
    rows = measured.any(axis=1)
    degree = max(2, int(np.ptp(phase[rows]) / 2))
    basis = np.polynomial.legendre.legvander(np.interp(clock, clock[rows][[0, -1]], [-1, 1]), degree)
    return pelvis - basis @ np.linalg.lstsq(basis[rows], pelvis[rows])[0]


def join(earlier: Readout, later: Readout) -> Readout | None:
    """Two windows of one long pass as one, or None if they share no measured frame."""
    first, second = earlier.walk, later.walk
    shared, here, there = np.intersect1d(first.frames, second.frames, return_indices=True)
    both = first.measured[here].all(axis=1) & second.measured[there].all(axis=1)
    if not both.any() or first.facing != second.facing:
        return None
    shared, here, there = shared[both], here[both], there[both]
    odds = later.near_log_odds
    hips = first.angles_deg[here, :, HIP]
    misses = [abs(hips - option.angles_deg[there, :, HIP]).mean() for option in (second, second.swapped())]
    if misses[1] < misses[0]:
        second, odds = second.swapped(), -odds
    cut = len(shared) // 2
    shift = (first.points[here[cut]] - second.points[there[cut]])[:, HIP].mean(axis=0)
    head, tail = first[: here[cut]], replace(second, points=second.points + shift)[there[cut] :]
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(head, name), getattr(tail, name)]) for name in SHAPES
    }
    walk = replace(first, **arrays)
    # The windows share one camera and one walker, so their errors do not average out.
    share = len(tail) / len(walk)
    return Readout(walk, (1 - share) * earlier.near_log_odds + share * odds)
