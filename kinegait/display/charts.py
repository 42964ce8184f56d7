"""The pages' charts as paths for parts.html to put in SVG. matplotlib would take longer than measuring."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import JOINTS, SIDE_COLOURS, SIDES, Floats
from kinegait.kinematics.curves import pooled_cycle
from kinegait.kinematics.estimates import Estimates
from kinegait.kinematics.resampling import CYCLE_PCT
from kinegait.norms import normal_band

TITLES = {
    "hip": "Hip: thigh from the vertical",
    "knee": "Knee flexion",
    "ankle": "Ankle dorsiflexion",
    "hip_trunk": "Hip: thigh against the trunk",
}
# Every chart of a joint spans at least this, so that a small movement looks small.
SPANS_DEG = {"hip": (-30, 35), "knee": (-10, 75), "ankle": (-25, 25), "hip_trunk": (-30, 35)}
# The plotting area within a 300 x 210 picture.
LEFT, RIGHT, TOP, BOTTOM = 32, 288, 22, 178
# From the first visit to the one before the last, which has its leg's colour.
EARLIER_GREYS, EARLIER_DASHES = (150, 40), ("2 3", "7 3", "7 3 2 3")


@dataclass(frozen=True)
class Curve:
    """`side` is set if the walk that plays has a cursor on this curve."""

    mean: Floats
    colour: str
    dashes: str = "none"
    sd: Floats | None = None
    toe_off: float | None = None
    side: str | None = None

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.mean).all())


@dataclass(frozen=True)
class Chart:
    """One joint over the gait cycle."""

    joint: str
    title: str
    curves: list[Curve]
    band: tuple[Floats, Floats] | None

    @property
    def span(self) -> tuple[float, float]:
        values = np.concatenate([SPANS_DEG[self.joint], *(curve.mean for curve in self.curves)])
        return np.nanmin(values) - 3, np.nanmax(values) + 3

    @property
    def ticks(self) -> list[int]:
        low, high = self.span
        step = 10 if high - low < 65 else 20
        return [tick for tick in range(-180, 181, step) if low <= tick <= high]

    def x(self, percent: Floats) -> Floats:
        return np.interp(percent, (0, 100), (LEFT, RIGHT)).round(1)

    def y(self, degrees: Floats) -> Floats:
        return np.interp(degrees, self.span, (BOTTOM, TOP)).round(1)

    def line(self, values: Floats) -> str:
        return " ".join(self._through(CYCLE_PCT[run], values[run]) for run in _runs(values))

    def area(self, mean: Floats, sd: Floats) -> str:
        return " ".join(
            self._through(
                np.r_[CYCLE_PCT[run], CYCLE_PCT[run][::-1]], np.r_[(mean + sd)[run], (mean - sd)[run][::-1]]
            )
            for run in _runs(mean + sd)
        )

    def _through(self, percent: Floats, degrees: Floats) -> str:
        return "M" + " ".join(f"{x:g},{y:g}" for x, y in zip(self.x(percent), self.y(degrees), strict=True))


def cycle_charts(estimates: Estimates) -> list[Chart]:
    """Both legs in a chart per joint."""
    table = pooled_cycle(estimates.walks)
    return [
        Chart(
            joint,
            TITLES[joint],
            [
                Curve(
                    mean=table[f"{side}_{joint}_deg"].to_numpy(),
                    colour=SIDE_COLOURS[side],
                    dashes="none" if side == "left" else "7 2",  # for a black and white printer
                    sd=table[f"{side}_{joint}_sd_deg"].to_numpy(),
                    toe_off=estimates.value("stance_pct", side),
                    side=side,
                )
                for side in SIDES
            ],
            _band(estimates, joint),
        )
        for joint in JOINTS
    ]


def visit_styles(count: int, side: str) -> list[tuple[str, str]]:
    """Each visit's colour and dashes."""
    greys = np.linspace(*EARLIER_GREYS[::-1], count - 1).astype(int)[::-1]
    earlier = [
        (f"#{f'{grey:02x}' * 3}", EARLIER_DASHES[i % len(EARLIER_DASHES)]) for i, grey in enumerate(greys)
    ]
    return [*earlier, (SIDE_COLOURS[side], "none")]


def visit_charts(visits: list[Estimates], side: str) -> list[Chart]:
    """One leg at every visit, in a chart per joint."""
    tables, styles = [pooled_cycle(visit.walks) for visit in visits], visit_styles(len(visits), side)
    return [
        Chart(
            joint,
            TITLES[joint],
            [
                Curve(table[f"{side}_{joint}_deg"].to_numpy(), *style)
                for table, style in zip(tables, styles, strict=True)
            ],
            _band(visits[-1], joint) if all(visit.walks_forward for visit in visits) else None,
        )
        for joint in JOINTS
    ]


def _band(estimates: Estimates, joint: str) -> tuple[Floats, Floats] | None:
    return normal_band(joint, CYCLE_PCT, estimates.speed) if estimates.walks_forward else None


def _runs(values: Floats) -> list[slice]:
    """Of measured values, so that a gap stays a gap."""
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(*ends) for ends in edges.reshape(-1, 2)]
