"""A walk as the report plays it: in a window that follows the walker."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, SIDES, TOE, Floats
from kinegait.trajectories import Trajectories

# The window's width and height in its own units, its height in leg lengths, and where the hips are in it.
WINDOW = np.array([240, 300])
WINDOW_LEGS = 2.25
HIPS_AT = (0.5, 0.48)
# The trunk's length in leg lengths, where only its lean is known.
TRUNK_LEGS = 0.57
FPS_IF_UNKNOWN = 25
STILLS = 7
BONES = [HIP, KNEE, ANKLE, HEEL, TOE, ANKLE]


@dataclass(frozen=True)
class Playback:
    """scale [xy], shifts [frame, xy]: from the picture's pixels to the window.

    pictures: JPEG files by row, where there are any.
    """

    number: int
    walk: Trajectories
    near_side: str
    scale: Floats
    shifts: Floats
    pictures: dict[int, bytes] = field(default_factory=dict)

    @property
    def seconds(self) -> Floats:
        return self.walk.clock / (1 if self.walk.timed else FPS_IF_UNKNOWN)

    @property
    def legs(self) -> Floats:
        """[frame, side, point, xy] in the window."""
        return self.walk.pixels * self.scale + self.shifts[:, None, None]

    @property
    def trunk(self) -> Floats:
        """[frame, end, xy] in the window."""
        return trunk_line(self.walk, self.scale) + self.shifts[:, None]

    def stills(self, start: float, end: float) -> list[int]:
        """The rows of evenly spaced moments between two frames."""
        rows = np.array(list(self.pictures) or range(len(self.walk)))
        wanted = np.linspace(start, end, STILLS, endpoint=False)
        return np.unique(rows[abs(self.walk.frames[rows, None] - wanted).argmin(axis=0)]).tolist()

    def paths(self, row: int) -> dict[str, str]:
        """The fit in one frame as SVG paths, by what they show."""
        legs = {side: leg[BONES] for side, leg in zip(SIDES, self.legs[row], strict=True)}
        return {
            name: " ".join(f"M{x:.1f},{y:.1f} {u:.1f},{v:.1f}" for x, y, u, v in bones(line))
            for name, line in ({"trunk": self.trunk[row]} | legs).items()
        }

    def for_script(self) -> dict[str, Any]:
        return {
            "walk": self.number,
            "near": self.near_side,
            "timed": self.walk.timed,
            "frames": self.walk.frames.tolist(),
            "seconds": self.seconds.round(3).tolist(),
            "legs": _plain(self.legs),
            "trunk": _plain(self.trunk),
            "angles": _plain(self.walk.angles_deg),
        }


def follow(number: int, walk: Trajectories, mirrored: bool, pixel_aspect: float, most_fps: float) -> Playback:
    # A row that repeats the one before stands for a frame that the recording skips.
    moved = np.nan_to_num(np.diff(walk.pixels, axis=0, prepend=np.inf)).any(axis=(1, 2, 3))
    walk = walk[np.logical_or(moved, ~walk.measured.any(axis=1))]
    fps = (len(walk) - 1) / np.ptp(walk.clock) if walk.timed and len(walk) > 1 else FPS_IF_UNKNOWN
    walk = walk[:: max(1, int(np.ceil(fps / most_fps - 0.1)))]
    square = np.array([pixel_aspect, 1])
    scale = square * WINDOW[1] / (WINDOW_LEGS * leg_length(walk.pixels * square))
    hips = _pelvis(walk)
    seen = np.isfinite(hips).all(axis=1)
    path = np.column_stack([np.interp(walk.clock, walk.clock[seen], axis[seen]) for axis in hips.T])
    # Level, so that the walker is seen to rise and fall.
    path[:, 1] = np.polynomial.Polynomial.fit(walk.clock, path[:, 1], min(2, len(walk) - 1))(walk.clock)
    return Playback(number, walk, near_side(walk.facing, mirrored), scale, WINDOW * HIPS_AT - scale * path)


def near_side(facing: str, mirrored: bool) -> str:
    """Someone facing right shows the camera their right leg, and a mirror their left."""
    return "left" if (facing == "left") != mirrored else "right"


def bones(line: Floats) -> Floats:
    """The pieces [piece, x y x y] of a line [point, xy] whose ends were both measured."""
    pieces = np.hstack([line[:-1], line[1:]])
    return pieces[np.isfinite(pieces).all(axis=1)]


def leg_length(legs: Floats) -> float:
    """From hip to heel along the bones. Where the knee was not measured, straight."""
    along = np.linalg.norm(np.diff(legs[..., :TOE, :], axis=-2), axis=-1).sum(axis=-1)
    straight = np.linalg.norm(legs[..., HEEL, :] - legs[..., HIP, :], axis=-1)
    return float(np.nanmedian(np.fmax(along, straight)))


def trunk_line(walk: Trajectories, scale: Floats) -> Floats:
    """[frame, end, xy] from the pelvis to the neck, in pixels times `scale`."""
    pelvis, lean = _pelvis(walk) * scale, np.radians(walk.lean_deg)
    upward = np.column_stack([np.sin(lean) * (1 if walk.facing == "right" else -1), -np.cos(lean)])
    by_lean = pelvis + TRUNK_LEGS * leg_length(walk.pixels * scale) * upward
    return np.stack([pelvis, np.where(np.isnan(walk.neck_px), by_lean, walk.neck_px * scale)], axis=1)


def _pelvis(walk: Trajectories) -> Floats:
    hips = walk.pixels[:, :, HIP]
    return np.where(np.isnan(hips), hips[:, ::-1], hips).mean(axis=1)


def _plain(values: Floats) -> list[Any]:
    """With None for NaN, which JSON lacks."""
    return np.where(np.isnan(values), None, values.round(1)).tolist()  # type: ignore[call-overload]
