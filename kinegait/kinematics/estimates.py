"""A recording's parameters with their errors, from which follow healthy ranges and the least real change."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kinegait import norms
from kinegait.conventions import JOINTS, Floats
from kinegait.kinematics.cautions import PLAUSIBLE_CADENCE
from kinegait.kinematics.cycles import WalkCycles, alike, split_cycles
from kinegait.kinematics.parameters import Measures, Parameters, pooled_parameters, steady_measures

# In SDs. A report makes some fifty comparisons and a pair of visits some forty, so each must be strict
# for fewer than one healthy person in twenty to be told of anything.
FINDING_SDS, CHANGE_SDS = 3.5, 3.5
# Speed and cadence are what a comparison is read for first, and only two, so they need less.
FREE_CHANGE_SDS = 2.5
# The range that is shown as healthy.
RANGE_SDS = 2.0
# The errors are this many times the usual ones in a result that gives no uncertainty. Those are of model
# 0.1.0, which often lost the foot against the floor.
WITHOUT_UNCERTAINTY, FOOT_WITHOUT_UNCERTAINTY = 2, 5
FEWEST_STRIDES_FOR_SD = 3
# These are chosen freely, so they are held against the usual ones and not against those at the same speed.
FREE = ("speed_heights_s", "cadence_steps_per_min")


@dataclass(frozen=True)
class Estimates:
    """The means over the walks that may be averaged. Parameters go by their names in body heights.

    strides: the steady strides behind them.
    uncertainty_deg: each joint's mean SD, as the fit gave it.
    """

    walks: list[WalkCycles]
    parameters: Parameters
    strides: Measures
    uncertainty_deg: dict[str, float]

    @property
    def walks_forward(self) -> bool:
        """Whether norms apply."""
        return self.walks[0].walks_forward

    @property
    def speed(self) -> float:
        """The one to match norms to. Without a frame rate to trust, the steps' length suggests it."""
        step = self.parameters["step_length_heights"]
        by_step = norms.COMFORTABLE_SPEED if step is None else norms.speed_for_step(step)
        sped_up = (self.parameters["cadence_steps_per_min"] or 0) > PLAUSIBLE_CADENCE["walking"][1]
        return by_step if sped_up else self.parameters["speed_heights_s"] or by_step

    def value(self, name: str, side: str | None = None) -> float | None:
        return self.parameters[f"{side}_{name}" if side else name]

    def per_stride(self, name: str, side: str | None = None) -> Floats:
        values = self.strides[name if name in self.strides else "stride_time_s"]
        return values[np.isfinite(values) & (self.strides["side"] == side if side else True)]

    def sd(self, name: str, side: str | None = None) -> float | None:
        """From stride to stride."""
        values = self.per_stride(name, side)
        return values.std(ddof=1) if name in self.strides and len(values) >= FEWEST_STRIDES_FOR_SD else None

    def healthy_range(
        self, name: str, side: str | None = None, sds: float = RANGE_SDS
    ) -> tuple[float, float]:
        """What healthy adults would read in a recording like this one.

        Where real people read off the gait labs' mean, the range reaches from both: either may be right.
        """
        errors = norms.rows("errors")[name]
        mean, between = (errors["bias"], 0) if name in FREE else norms.normal_value(name, self.speed)
        bias = 0 if name in FREE else errors["bias"]
        reach = sds * np.hypot(max(between, self._lasting(name, "spread")), self._sampling(name, side))
        return mean + min(bias, 0) - reach, mean + max(bias, 0) + reach

    def side_limit(self, name: str) -> float:
        """The least difference between left and right that healthy adults do not show."""
        sampling = np.hypot(self._sampling(name, "left"), self._sampling(name, "right"))
        return FINDING_SDS * np.hypot(self._lasting(name, "asymmetry"), sampling)

    def repeat_sd(self, name: str, side: str | None = None) -> float:
        """How much the value would vary if the same person were filmed again."""
        return np.hypot(self._lasting(name, "repeat"), self._sampling(name, side))

    def _lasting(self, name: str, kind: str) -> float:
        """The part of an SD that more strides do not reduce. It grows with the fit's own uncertainty."""
        errors = norms.rows("errors")[name]
        if name in FREE and kind == "spread":
            return errors[kind]
        worse = self.uncertainty(name) / errors["uncertainty"]
        if np.isnan(worse):
            worse = FOOT_WITHOUT_UNCERTAINTY if name.startswith(("foot", "ankle")) else WITHOUT_UNCERTAINTY
        return errors[kind] * max(worse, 1)

    def _sampling(self, name: str, side: str | None) -> float:
        spread = max(norms.rows("errors")[name]["stride"], self.sd(name, side) or 0)
        return spread / np.sqrt(max(len(self.per_stride(name, side)), 1))

    def uncertainty(self, name: str) -> float:
        """Of the parameter's own joint, or else of the ankle, since all the rest comes from the feet."""
        return self.uncertainty_deg.get(name.split("_")[0], self.uncertainty_deg["ankle"])


def estimate(angles: pd.DataFrame, events: pd.DataFrame) -> Estimates:
    walks = alike(split_cycles(angles, events))
    rows = angles[angles["walk"].isin([walk.walk for walk in walks])]
    uncertainty = {joint: rows.filter(like=f"_{joint}_sd_deg").mean().mean() for joint in JOINTS}
    return Estimates(walks, pooled_parameters(walks), steady_measures(walks), uncertainty)


def smallest_change(before: Estimates, after: Estimates, name: str, side: str | None = None) -> float:
    """The least difference between two visits that filming one person twice does not explain."""
    sds = FREE_CHANGE_SDS if name in FREE else CHANGE_SDS
    return sds * np.hypot(before.repeat_sd(name, side), after.repeat_sd(name, side))
