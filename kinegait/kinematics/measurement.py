"""A fitted pass as quantities in the order of time, its legs not yet named."""

from dataclasses import dataclass, fields, replace

import numpy as np

from kinegait.body.appearance import describe_appearance
from kinegait.body.build import describe_build, stature
from kinegait.body.outline import ASPECT
from kinegait.body.pose import LEAN, PELVIS_X, PELVIS_Y, joint_angles_deg
from kinegait.body.posing import landmarks
from kinegait.camera import transform
from kinegait.conventions import ANKLE, HIP, TOE, Bools, Floats, Ints
from kinegait.fitting import FittedPass


@dataclass(frozen=True)
class PerFrame:
    """Lengths are in body heights, with x along the floor the way the walker travels.

    angles: [frame, leg, joint] in degrees. pixels, ground: [frame, leg, point, xy].
    trunk: [frame, xy] about its steady advance.
    """

    frames: Ints
    clock: Floats
    angles: Floats
    pixels: Floats
    ground: Floats
    trunk: Floats
    lean_deg: Floats
    confidence: Floats
    measured: Bools

    def __getitem__(self, rows: slice | Bools) -> "PerFrame":
        return PerFrame(*(getattr(self, field.name)[rows] for field in fields(self)))

    def exchanged(self) -> "PerFrame":
        names = ("angles", "pixels", "ground", "confidence", "measured")
        return replace(self, **{name: getattr(self, name)[:, ::-1] for name in names})


@dataclass(frozen=True)
class Measurement:
    """`near_log_odds` is that leg 0 is nearer the camera."""

    series: PerFrame
    facing: str
    backwards: bool
    near_log_odds: float
    body: dict[str, float]


def measure(fitted: FittedPass) -> Measurement:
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
    travel = -1 if fitted.backwards else 1
    series = PerFrame(
        frames=silhouettes.frames,
        clock=travel * silhouettes.clock,
        angles=angles,
        pixels=pixels,
        ground=ground * [travel, 1],
        trunk=np.full_like(trunk, np.nan) if course.recentred else trunk,
        lean_deg=-np.degrees(fit.pose[:, LEAN]),
        confidence=fitted.support.confidence,
        measured=fitted.support.measured,
    )
    facing = "right" if course.camera.faces_right else "left"
    appearance = describe_appearance(silhouettes.evidence, course.to_crops, fit, fitted.support.measured)
    body = describe_build(fit.shape) | appearance
    return Measurement(series[::travel], facing, fitted.backwards, fitted.near_log_odds, body)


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


def join(earlier: Measurement, later: Measurement) -> Measurement | None:
    """Two windows of one long pass as one, or None if they share no measured frame."""
    first, second = earlier.series, later.series
    shared, here, there = np.intersect1d(first.frames, second.frames, return_indices=True)
    both = first.measured[here].all(axis=1) & second.measured[there].all(axis=1)
    if not both.any() or earlier.facing != later.facing:
        return None
    shared, here, there = shared[both], here[both], there[both]
    odds = later.near_log_odds
    hips = first.angles[here, :, HIP]
    misses = [abs(hips - option.angles[there, :, HIP]).mean() for option in (second, second.exchanged())]
    if misses[1] < misses[0]:
        second, odds = second.exchanged(), -odds
    cut = len(shared) // 2
    shift = (first.ground[here[cut]] - second.ground[there[cut]])[:, HIP].mean(axis=0)
    head, tail = first[: here[cut]], replace(second, ground=second.ground + shift)[there[cut] :]
    series = PerFrame(*(np.concatenate([getattr(head, f.name), getattr(tail, f.name)]) for f in fields(head)))
    # The windows share one camera and one walker, so their errors do not average out.
    share = len(tail.frames) / len(series.frames)
    return replace(earlier, series=series, near_log_odds=(1 - share) * earlier.near_log_odds + share * odds)
