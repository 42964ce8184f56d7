"""The parameters in a clinician's words."""

from dataclasses import dataclass, replace

NOT_MEASURED = "\N{EN DASH}"


@dataclass(frozen=True)
class Row:
    """A line of a table. Values go in as the parameter `key` has them, and are shown times `scale`."""

    label: str
    key: str
    unit: str = "°"
    digits: int = 0
    scale: float = 1

    def in_metres(self, height_m: float | None) -> "Row":
        if not height_m or "_heights" not in self.key:
            return self
        return replace(self, unit=self.unit.replace("heights", "m"), scale=height_m)

    def shown(self, value: float | None) -> float | None:
        return None if value is None or value != value else round(value * self.scale, self.digits)

    def text(self, value: float | None) -> str:
        return self._written(self.shown(value))

    def with_unit(self, value: float | None) -> str:
        return self.text(value) + ("" if self.unit[0] in "°%" else " ") + self.unit

    def span(self, ends: tuple[float, float]) -> str:
        return " to ".join(map(self.text, ends))

    def difference(self, first: float | None, second: float | None) -> str:
        """Of two values as they are `shown`, so that the table adds up."""
        if first is None or second is None:
            return NOT_MEASURED
        return self._written(first - second, "+" if first != second else "")

    def _written(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return NOT_MEASURED
        return f"{value:{sign}z.{self.digits}f}".replace("-", "\N{MINUS SIGN}")


ROWS = {
    row.key: row
    for row in [
        Row("Speed", "speed_heights_s", "heights/s", 2),
        Row("Cadence", "cadence_steps_per_min", "steps/min"),
        Row("Stride length", "stride_length_heights", "heights", 2),
        Row("Stride time", "stride_time_s", "s", 2),
        Row("Double support", "double_support_pct", "%"),
        Row("Trunk lean", "trunk_lean_deg"),
        Row("Stride time variability", "stride_time_cv_pct", "%", 1),
        Row("Stride length variability", "stride_length_cv_pct", "%", 1),
        Row("Step length", "step_length_heights", "heights", 2),
        Row("Step time", "step_time_s", "s", 2),
        Row("Step time, of the cycle", "step_time_pct", "%"),
        Row("Stance", "stance_pct", "%"),
        Row("Single support", "single_support_pct", "%"),
        Row("Contact time", "contact_time_s", "s", 3),
        Row("Flight time", "flight_time_s", "s", 3),
        Row("Landings on the heel", "heel_contact_pct", "%"),
        Row("Landings on a flat foot", "flat_contact_pct", "%"),
        Row("Landings on the forefoot", "toe_contact_pct", "%"),
        Row("Thigh, furthest forward", "hip_max_deg"),
        Row("Thigh, furthest back", "hip_min_deg"),
        Row("Hip range", "hip_range_deg"),
        Row("Peak hip flexion, against the trunk", "hip_trunk_max_deg"),
        Row("Knee flexion on landing", "knee_at_strike_deg"),
        Row("Peak knee flexion in early stance", "knee_loading_max_deg"),
        Row("Least knee flexion in stance", "knee_stance_min_deg"),
        Row("Peak knee flexion", "knee_max_deg"),
        Row("Knee range", "knee_range_deg"),
        Row("Sole to floor on landing", "foot_at_strike_deg"),
        Row("Sole to floor in mid-stance", "foot_midstance_deg"),
        Row("Peak dorsiflexion", "ankle_max_deg"),
        Row("Least dorsiflexion", "ankle_min_deg"),
        Row("Dorsiflexion in late swing", "ankle_swing_deg"),
        Row("Ankle range", "ankle_range_deg"),
        Row("Gait profile score", "gait_profile_score_deg", digits=1),
    ]
}
PACE = ["speed_heights_s", "cadence_steps_per_min", "stride_length_heights"]
OVERALL = {
    "walking": [*PACE, "stance_pct", "double_support_pct", "trunk_lean_deg"],
    "running": [*PACE, "contact_time_s", "flight_time_s", "trunk_lean_deg"],
}
VARIABILITY = ["stride_time_cv_pct", "stride_length_cv_pct"]
_HIP = ["hip_max_deg", "hip_min_deg", "hip_range_deg", "hip_trunk_max_deg"]
_KNEE = ["knee_at_strike_deg", "knee_loading_max_deg", "knee_max_deg", "knee_range_deg"]
_ANKLE = ["ankle_max_deg", "ankle_min_deg", "ankle_range_deg"]
PER_SIDE = {
    "walking": {
        "Steps": ["step_length_heights", "step_time_s", "step_time_pct", "stance_pct", "single_support_pct"],
        "Hip": _HIP,
        "Knee": [*_KNEE[:2], "knee_stance_min_deg", *_KNEE[2:]],
        "Foot and ankle": ["foot_at_strike_deg", "foot_midstance_deg", "ankle_swing_deg", *_ANKLE],
        "Distance from the healthy curves": ["gait_profile_score_deg"],
    },
    "running": {
        "Steps": ["step_length_heights", "step_time_s", "contact_time_s", "flight_time_s", "stance_pct"],
        "Foot strike": ["heel_contact_pct", "flat_contact_pct", "toe_contact_pct", "foot_at_strike_deg"],
        "Hip": _HIP,
        "Knee": _KNEE,
        "Ankle": _ANKLE,
    },
}


def rows(keys: list[str], height_m: float | None) -> list[Row]:
    return [ROWS[key].in_metres(height_m) for key in keys]
