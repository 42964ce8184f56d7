"""Which leg is nearer the camera. Each cue is positive if that is leg 0."""

import numpy as np

from kinegait.conventions import Complexes, Floats, Image, Ints
from kinegait.fitting.colours import colours_at
from kinegait.fitting.contours import LEG_VERTICES
from kinegait.fitting.edges import covering_pieces
from kinegait.fitting.equations import Solution
from kinegait.fitting.fit import Fit
from kinegait.fitting.terms.priors import SEPARATION, UsualBody
from kinegait.model import OUTLINE, Build, Pose
from kinegait.model.pose import LEGS, THIGH

# Log odds per unit of each cue. No cue is proof: each may be fooled about once in exp(MOST_LOG_ODDS) walks.
WEIGHTS = {"parallax": 0.7, "motion": 12.0, "arm": 14.0}
MOST_LOG_ODDS = 4.0
# How much the legs' separation differs between people, as a share of the usual one.
PARALLAX_SD = 0.4
# Shares of the way across a leg, and points of the trunk that a swinging forearm passes over.
ACROSS = np.array([0.05, 0.2, 0.5, 0.8, 0.95])
ARM_PATH = np.add.outer(np.linspace(-0.05, 0.05, 9), 1j * np.linspace(-0.04, 0.2, 9)).ravel()
# An arm swings about the shoulder, this far above the hips, by this share of the angle between the thighs.
SHOULDER_HEIGHT, ARM_SWING = 0.33, 0.35
# In cycles: long enough for the limbs to move by some pixels.
MOTION_LAG = 0.035
# In grey levels: what is left in a difference by noise alone.
NOISE = 3.0
_LEG_VERTICES = LEG_VERTICES[:, 1:-1]


def side_cues(fit: Fit, solution: Solution, colours: Image | None) -> dict[str, float]:
    """From a fit that did not know the near leg."""
    cues = {"parallax": parallax(fit, solution)}
    if colours is not None:
        fit = fit.thinned(1 / MOTION_LAG)
        lag = max(round(MOTION_LAG * fit.frames_per_cycle), 1)
        cues |= {
            "motion": _motion(fit, colours, lag),
            "arm": _arm(fit, colours, lag),
        }
    return cues


def near_log_odds(cues: dict[str, float]) -> float:
    return float(
        sum(MOST_LOG_ODDS * np.tanh(WEIGHTS[name] * cue / MOST_LOG_ODDS) for name, cue in cues.items())
    )


def parallax(fit: Fit, solution: Solution) -> float:
    """The near foot lands lower in the picture, is larger, and gains on the far one: the fit has all that."""
    posterior = solution.variance(SEPARATION)
    precision = max(1 / posterior - 1 / UsualBody().separation_variance, 1e-6)
    seen = fit.shape[Build.SEPARATION] / posterior / precision
    return float(2 * seen / (1 / precision + PARALLAX_SD**2))


def _motion(fit: Fit, colours: Image, lag: int) -> float:
    """Where the legs overlap, the picture moves with the near leg."""
    changes = []
    for leg, vertices in enumerate(_LEG_VERTICES):
        half = len(vertices) // 2
        front, back = fit.pixels[:, vertices[:half], None], fit.pixels[:, vertices[: -half - 1 : -1], None]
        pixels = (front + ACROSS * (back - front)).reshape(len(front), -1)
        overlapped = _overlapped(fit, pixels, leg, colours)
        changes.append(
            _changes(colours, fit.rows, pixels[:-lag], pixels[lag:], lag)[
                overlapped[:-lag] | overlapped[lag:]
            ]
        )
    return _difference(*changes[::-1])


def _arm(fit: Fit, colours: Image, lag: int) -> float:
    """The arm that shows in front of the trunk is the near one, and swings against the near leg."""
    pose = fit.pose
    trunk = (pose[:, Pose.PELVIS_X] + 1j * pose[:, Pose.PELVIS_Y])[:, None] + ARM_PATH * fit.posed.turns[
        :, Pose.LEAN, None
    ]
    apart = pose[:, LEGS[0, THIGH]] - pose[:, LEGS[1, THIGH]]
    pixels = fit.view.to_crops(trunk)
    swing = np.outer(
        (apart[lag:] - apart[:-lag]) * fit.scales[lag:], ARM_SWING * (SHOULDER_HEIGHT - ARM_PATH.imag)
    )
    swing *= fit.course.camera.facing
    with_leg, against_leg = (
        _changes(colours, fit.rows, pixels[:-lag], pixels[lag:] + way * swing, lag) for way in (1, -1)
    )
    return _difference(with_leg, against_leg)


def _overlapped(fit: Fit, pixels: Complexes, leg: int, colours: Image) -> np.ndarray:
    return covering_pieces(fit, pixels, colours.shape[1]) & OUTLINE.pieces_of(1 - leg) > 0


def _changes(colours: Image, rows: Ints, before: Complexes, after: Complexes, lag: int) -> Floats:
    change = colours_at(colours, rows[lag:], after) - colours_at(colours, rows[:-lag], before)
    return 0.5 * np.log(np.square(change).sum(axis=-1) + NOISE**2)


def _difference(first: Floats, second: Floats) -> float:
    """Of the means, or nothing if either has too few values to tell."""
    first, second = first[np.isfinite(first)], second[np.isfinite(second)]
    return float(first.mean() - second.mean()) if min(len(first), len(second)) > 20 else 0.0
