"""The parameters in a clinician's words."""

from dataclasses import dataclass, replace
from math import inf


@dataclass(frozen=True)
class Row:
    """A line of a table.

    notable: a difference, between sides or recordings, that stands out.
    usual: the values that do not.
    Both lie beyond most of what kinegait measures in healthy adults: see docs/reports.md.
    """

    label: str
    key: str
    unit: str
    digits: int = 0
    notable: float = inf
    usual: tuple[float, float] = (-inf, inf)

    def in_metres(self, height_m: float | None) -> "Row":
        if not height_m or "_heights" not in self.key:
            return self
        key, unit = self.key.replace("_heights", "_m"), self.unit.replace("body heights", "m")
        return replace(self, key=key, unit=unit, notable=self.notable * height_m)

    def text(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return "\N{EN DASH}"
        rounded = round(value, self.digits)
        return f"{rounded:{sign if rounded else ''}z.{self.digits}f}".replace("-", "\N{MINUS SIGN}")

    def with_unit(self, value: float) -> str:
        return f"{self.text(value)} {self.unit}".replace(" degrees", "°").replace(" %", "%")

    def stands_out(self, difference: float | None) -> bool:
        return difference is not None and abs(difference) >= self.notable


OVERALL = [
    Row("Speed", "speed_heights_s", "body heights/s", 2, 0.06),
    Row("Cadence", "cadence_steps_per_min", "steps/min", 0, 6),
    Row("Stride length", "stride_length_heights", "body heights", 2, 0.05),
    Row("Stride time", "stride_time_s", "s", 2, 0.06),
    Row("Double support", "double_support_pct", "% of cycle", 0, 6),
    Row("Trunk lean, forward", "trunk_lean_deg", "degrees", 0, 5),
]
VARIABILITY = [
    Row("Stride time variability", "stride_time_cv_pct", "%", 1),
    Row("Stride length variability", "stride_length_cv_pct", "%", 1),
]
PER_SIDE = {
    "Steps": [
        Row("Step length", "step_length_heights", "body heights", 2, 0.06),
        Row("Step time", "step_time_s", "s", 2),
        Row("Step time", "step_time_pct", "% of cycle", 0, 7.5),
        Row("Stance", "stance_pct", "% of cycle", 0, 6),
        Row("Swing", "swing_pct", "% of cycle"),
        Row("Single support", "single_support_pct", "% of cycle"),
    ],
    "Hip": [
        Row("Peak thigh angle (forward)", "hip_max_deg", "degrees", 0, 7),
        Row("Minimum thigh angle (back)", "hip_min_deg", "degrees", 0, 9, (-36, -5)),
        Row("Hip range", "hip_range_deg", "degrees", 0, 9, (30, 70)),
        Row("Peak hip flexion, against the trunk", "hip_trunk_max_deg", "degrees"),
        Row("Minimum hip flexion, against the trunk", "hip_trunk_min_deg", "degrees"),
    ],
    "Knee": [
        Row("Knee flexion at heel strike", "knee_at_strike_deg", "degrees", 0, 11, (-10, 25)),
        Row("Peak knee flexion in early stance", "knee_loading_max_deg", "degrees", 0, 12),
        Row("Peak knee flexion", "knee_max_deg", "degrees", 0, 11, (48, 88)),
        Row("Minimum knee flexion", "knee_min_deg", "degrees", 0, 9, (-10, 15)),
        Row("Knee range", "knee_range_deg", "degrees", 0, 13),
    ],
    "Ankle": [
        Row("Dorsiflexion at heel strike", "ankle_at_strike_deg", "degrees", 0, 12),
        Row("Peak dorsiflexion", "ankle_max_deg", "degrees", 0, 11, (0, 30)),
        Row("Minimum dorsiflexion", "ankle_min_deg", "degrees", 0, 14),
        Row("Ankle range", "ankle_range_deg", "degrees", 0, 17, (14, inf)),
    ],
    "Distance from the healthy mean curve": [
        Row("Gait variable score, hip", "hip_gvs_deg", "degrees", 1),
        Row("Gait variable score, knee", "knee_gvs_deg", "degrees", 1),
        Row("Gait variable score, ankle", "ankle_gvs_deg", "degrees", 1),
    ],
}
