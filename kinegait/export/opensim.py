"""OpenSim's motion (.mot) and marker (.trc) files, one per unbroken walk: OpenSim cannot read a gap."""

from pathlib import Path

import pandas as pd

from kinegait.analysis import Analysis
from kinegait.conventions import HIP, SIDES
from kinegait.errors import InputError
from kinegait.export.stretches import MARKERS, Stretch, required_height, stretches
from kinegait.files import write_text

KNEE_SIGNS = {"rajagopal": 1, "gait2392": -1}
# Both families put the pelvis between the front iliac spines: this far ahead of and above the hips.
HIPS_TO_PELVIS = (0.037, 0.042)  # body heights


def knee_sign(model: str) -> int:
    """Of knee flexion in that family of models."""
    if model.lower() not in KNEE_SIGNS:
        raise InputError(f"There is no OpenSim model {model!r}. Choose {' or '.join(KNEE_SIGNS)}.")
    return KNEE_SIGNS[model.lower()]


def write_mot(analysis: Analysis, folder: str | Path, model: str = "rajagopal") -> list[Path]:
    """Joint angles for a "rajagopal" or "gait2392" model and, given a height, the pelvis's path."""
    sign = knee_sign(model)
    paths = []
    for stretch in stretches(analysis):
        table = _coordinates(stretch, sign, analysis.settings.height_m)
        rows, columns = table.shape
        header = f"{stretch.name}\nversion=1\nnRows={rows}\nnColumns={columns}\ninDegrees=yes\nendheader\n"
        paths.append(Path(folder, f"{stretch.name}.mot"))
        write_text(paths[-1], header + _tabbed(table, header=True))
    return paths


def write_trc(analysis: Analysis, folder: str | Path) -> list[Path]:
    """Hip, knee, ankle, heel and toe in metres: x forward, y up, z to the walker's right."""
    height_m = required_height(analysis.settings)
    paths = []
    for stretch in stretches(analysis):
        count = len(stretch.points)
        table = pd.DataFrame(height_m * stretch.points.reshape(count, -1))
        table.insert(0, "time", stretch.samples["time_s"])
        table.insert(0, "frame", range(1, count + 1))
        paths.append(Path(folder, f"{stretch.name}.trc"))
        write_text(paths[-1], _trc_header(paths[-1].name, stretch.rate, count) + _tabbed(table, header=False))
    return paths


def _coordinates(stretch: Stretch, sign: int, height_m: float | None) -> pd.DataFrame:
    samples = stretch.samples
    # The outline does not show the pelvis's tilt. Held level, it makes hip flexion the thigh's own angle.
    table = pd.DataFrame({"time": samples["time_s"], "pelvis_tilt": 0.0})
    if height_m:
        table[["pelvis_tx", "pelvis_ty"]] = height_m * (stretch.points[:, 0, HIP, :2] + HIPS_TO_PELVIS)
    for side in SIDES:
        table[f"hip_flexion_{side[0]}"] = samples[f"{side}_hip_deg"]
        table[f"knee_angle_{side[0]}"] = sign * samples[f"{side}_knee_deg"]
        table[f"ankle_angle_{side[0]}"] = samples[f"{side}_ankle_deg"]
    table["lumbar_extension"] = -samples["trunk_lean_deg"]
    return table.dropna(axis="columns")


def _trc_header(name: str, rate: float, count: int) -> str:
    facts = {
        "DataRate": f"{rate:.6f}",
        "CameraRate": f"{rate:.6f}",
        "NumFrames": count,
        "NumMarkers": len(MARKERS),
        "Units": "m",
        "OrigDataRate": f"{rate:.6f}",
        "OrigDataStartFrame": 1,
        "OrigNumFrames": count,
    }
    lines = [
        ["PathFileType", "4", "(X/Y/Z)", name],
        list(facts),
        [str(value) for value in facts.values()],
        ["Frame#", "Time", *(f"{marker}\t\t" for marker in MARKERS)],
        ["", "", *(f"{axis}{number}" for number in range(1, len(MARKERS) + 1) for axis in "XYZ")],
        [],
    ]
    return "".join("\t".join(line) + "\n" for line in lines)


def _tabbed(table: pd.DataFrame, header: bool) -> str:
    return table.to_csv(sep="\t", index=False, header=header, float_format="%.6f", lineterminator="\n")
