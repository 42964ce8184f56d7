"""A fitted pass as trajectories, its legs not yet named."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kinegait.calibration.camera import Parameter
from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, MODEL, TOE, Bools, Complexes, Floats
from kinegait.fitting import Fit, FittedPass
from kinegait.fitting.appearance import describe_appearance, describe_clothes
from kinegait.fitting.sides import near_log_odds
from kinegait.fitting.support import to_input
from kinegait.model import OUTLINE
from kinegait.model.build import describe_build
from kinegait.model.pose import joint_angles
from kinegait.trajectories import Trajectories

__all__ = ["Readout", "read_out"]

# An angle that is less sure than this, one SD in degrees, is mostly the template's and is left empty.
MOST_UNCERTAIN_DEG = np.array([6.0, 7.5, 8.0])
# Worth a warning: a picture that is squeezed by this share, and a rival reading within this many votes.
NOTABLE_SQUEEZE, LEAST_SURE_MARGIN = 0.1, 0.01


@dataclass(frozen=True)
class Readout:
    """`near_log_odds` is that leg 0 is nearer the camera."""

    walk: Trajectories
    near_log_odds: float

    def named(self) -> Trajectories:
        """The walk with its legs in the order left, right."""
        # Someone facing left shows the camera their left leg.
        log_odds = self.near_log_odds * (1 if self.walk.facing == "left" else -1)
        walk = replace(self.walk, side_confidence=0.5 + 0.5 * math.tanh(log_odds / 2))
        return walk.swapped() if walk.side_confidence < 0.5 else walk


def read_out(fitted: FittedPass, timed: bool = True) -> Readout:
    """The trajectories of a fitted pass. What the picture does not support is left empty.

    Parameters
    ----------
    fitted : FittedPass
    timed : bool
        Whether the silhouettes' clock is in seconds, rather than in frames.

    Returns
    -------
    Readout
        Its `named()` gives the `Trajectories`.

    Examples
    --------
    >>> from kinegait.fitting import fit_pass
    >>> from kinegait.silhouettes import find_passes
    >>> from kinegait.simulate import simulate
    >>> from kinegait.sources import open_recording
    >>> read_out(fit_pass(next(find_passes(open_recording(simulate().masks, fps=30))))).named().facing
    'right'
    """
    fit, silhouettes, support = fitted.fit, fitted.silhouettes, fitted.support
    backwards = bool(fit.phase[-1] < fit.phase[0])
    log_odds = near_log_odds(fitted.side_cues)
    ground = fit.posed.landmarks - _slide(fit)[:, None, None]
    trunk = _about_steady_advance(ground[:, :, HIP].mean(axis=1), fit.spline.cycles, support.measured)
    points = np.stack([-ground.real if backwards else ground.real, ground.imag], axis=-1)
    angles = np.degrees(joint_angles(fit.pose))
    lean = 90 - np.angle(
        fit.posed.points[:, OUTLINE.neck] - fit.posed.landmarks[:, :, HIP].mean(axis=1), deg=True
    )
    pixels = to_input(fit.pixels[:, OUTLINE.landmarks], silhouettes)
    neck = to_input(fit.pixels[:, OUTLINE.neck], silhouettes)

    angles[fitted.uncertainty_deg > MOST_UNCERTAIN_DEG] = np.nan
    lost, unseen = ~support.foot_measured, ~support.measured
    angles[lost, ANKLE], pixels[lost, TOE], points[lost, TOE] = np.nan, np.nan, np.nan
    angles[unseen], pixels[unseen], points[unseen, KNEE:] = np.nan, np.nan, np.nan
    gone = unseen.all(axis=1)
    points[gone], trunk[gone | fit.course.recentred] = np.nan, np.nan
    lean[gone | (not fit.course.whole)], neck[gone | (not fit.course.whole)] = np.nan, np.nan
    colours = silhouettes.colours
    walk = Trajectories(
        frames=silhouettes.frames,
        clock=silhouettes.clock,
        timed=timed,
        angles_deg=angles,
        uncertainty_deg=np.where(np.isnan(angles), np.nan, fitted.uncertainty_deg),
        points=points,
        pixels=pixels,
        neck_px=neck,
        trunk=trunk,
        lean_deg=lean,
        confidence=np.where(unseen, np.nan, support.confidence),
        facing="right" if fit.course.camera.facing > 0 else "left",
        backwards=backwards,
        gait=fit.reading.gait,
        side_confidence=0.5,
        reading_margin=round(fitted.margin, 3),
        model=MODEL,
        warnings=_remarks(fitted),
        body=describe_build(fit.shape) | describe_appearance(silhouettes.evidence, fit, support.measured),
        clothes={}
        if colours is None
        else describe_clothes(colours, fit, support.measured, int(log_odds < 0)),
    )
    return Readout(walk, log_odds)


def _remarks(fitted: FittedPass) -> list[str]:
    camera, remarks = fitted.fit.course.camera, []
    if camera.slope:
        slope = np.degrees(np.arctan(abs(camera.slope)))
        remarks.append(
            f"The floor seems to slope by {slope:.0f} degrees, so norms for level walking do not apply."
        )
    if abs(aspect := camera.parameters[Parameter.LOG_ASPECT]) > NOTABLE_SQUEEZE:
        remarks.append(
            f"The picture seems squeezed or stretched, to {np.exp(aspect):.0%} of its width. That was "
            "allowed for, but lengths and speeds are less sure."
        )
    if fitted.margin < LEAST_SURE_MARGIN:
        remarks.append("Another count of the steps fits the pictures almost as well. Check the overlay.")
    return remarks


def _slide(fit: Fit) -> Floats:
    """[frame] how far the floor seems to have moved, where each frame was cropped to the figure.

    The planted foot tells: it is the one that goes back most steadily under the hips.
    """
    if not fit.course.recentred or fit.reading.gait == "running":
        return np.zeros(len(fit.pose))
    planted = fit.reading.planted(fit.phase)
    planted = planted[1:] & planted[:-1]
    moves = np.diff(fit.posed.landmarks[:, :, HEEL:].real, axis=0)
    return np.cumsum(
        np.append(0, (moves * planted).sum(axis=(1, 2)) / np.maximum(planted.sum(axis=(1, 2)), 1))
    )


def _about_steady_advance(pelvis: Complexes, cycles: Floats, measured: Bools) -> Floats:
    """[frame, xy] less a trend that can follow a change of pace, but is too stiff to follow a stride."""
    rows = measured.any(axis=1)
    span = float(np.ptp(cycles[rows]))
    degree = max(1 + (span > 1.5), int(span / 2))
    basis = np.polynomial.legendre.legvander(np.interp(cycles, cycles[rows][[0, -1]], [-1, 1]), degree)
    path = np.column_stack([pelvis.real, pelvis.imag])
    return path - basis @ np.linalg.lstsq(basis[rows], path[rows])[0]
