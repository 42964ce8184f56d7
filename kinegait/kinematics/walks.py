"""A walk in brief, as summary.json has it."""

from dataclasses import dataclass, replace

import pandas as pd

from kinegait.kinematics import cautions
from kinegait.kinematics.cycles import split_cycles
from kinegait.kinematics.parameters import Parameters, pooled_parameters
from kinegait.kinematics.tables import read_angle_table
from kinegait.trajectories import Trajectories

HEADLINES = ("cadence_steps_per_min", "stride_time_s", "stride_length_m", "speed_m_s", "strides")


@dataclass(frozen=True, repr=False)
class Walk:
    """One straight pass across the picture.

    Attributes
    ----------
    walk, first_frame, last_frame : int
        Its number, from 1, and its extent.
    facing : {"left", "right"}
        In the picture.
    side_confidence : float
        0 to 1, that left and right are not exchanged.
    warnings : list of str
    parameters : dict
        Cadence, stride time and the like, named with their units.
    body : dict
        The walker's build, in body heights.
    gait : {"walking", "running"}
    backwards : bool
    walker : int
        1, 2, ...: which of the people in the recording. Only one person's walks are averaged.
    sides_swapped : bool
        Whether a correction has exchanged left and right.
    reading_margin : float or None
        As in `Trajectories`.
    """

    walk: int
    first_frame: int
    last_frame: int
    facing: str
    side_confidence: float
    warnings: list[str]
    parameters: Parameters
    body: dict[str, float]
    gait: str = "walking"
    backwards: bool = False
    walker: int = 1
    sides_swapped: bool = False
    reading_margin: float | None = None

    def __repr__(self) -> str:
        figures = [f"{name}={x:.3g}" for name in HEADLINES if (x := self.parameters.get(name)) is not None]
        lines = [
            f"Walk {self.walk}: frames {self.first_frame} to {self.last_frame}, "
            f"{self.gait}{' backwards' if self.backwards else ''}, facing {self.facing}, "
            f"side_confidence={self.side_confidence:.2f}",
            ", ".join([*figures, "more in .parameters"]),
            *(f"Warning: {text}" for text in self.warnings),
        ]
        return "<" + "\n ".join(lines) + ">"

    def rows(self, angles: pd.DataFrame) -> pd.Series:
        """Which rows of the angles are this walk's, its gaps included."""
        own = angles["walk"].fillna(self.walk) == self.walk
        return angles["frame"].between(self.first_frame, self.last_frame) & own.astype(bool)

    def trajectories(self, angles: pd.DataFrame, model: str) -> Trajectories:
        facts = {
            name: vars(self)[name]
            for name in ("facing", "backwards", "gait", "side_confidence", "reading_margin", "body")
        }
        warnings = cautions.others(self.warnings)
        return read_angle_table(angles[self.rows(angles)], **facts, model=model, warnings=warnings)


def summarised(
    walks: list[Walk], angles: pd.DataFrame, events: pd.DataFrame, height_m: float | None
) -> list[Walk]:
    """The walks that the tables hold, with the extent, parameters and cautions that follow from them."""
    cycles = {one.walk: one for one in split_cycles(angles, events)}
    found = []
    for walk in walks:
        if own := cycles.get(walk.walk):
            parameters = pooled_parameters([own], height_m)
            warnings = cautions.cautions(own, walk.side_confidence, parameters["cadence_steps_per_min"])
            warnings += cautions.others(walk.warnings)
            first, last = own.frames
            found.append(
                replace(walk, first_frame=first, last_frame=last, parameters=parameters, warnings=warnings)
            )
    return found
