"""OpenSim's motion (.mot) and marker (.trc) files, one per unbroken walk: OpenSim cannot read a gap."""

import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd

from kinegait.analysis import Analysis
from kinegait.conventions import HIP, SIDES
from kinegait.errors import InputError
from kinegait.export.stretches import MARKERS, Stretch, required_height, stretches
from kinegait.files import write_text
from kinegait.sources import storage

KNEE_SIGNS = {"rajagopal": 1, "gait2392": -1}
OVERSTRETCH_DEG = {"rajagopal": 0, "gait2392": 10}  # how far past straight their knees go
KNEE_SLACK_DEG = 2  # less than this is within the error of measuring
# Both families put the pelvis between the front iliac spines: this far ahead of and above the hips.
HIPS_TO_PELVIS = (0.037, 0.042)  # body heights
# And both hold it within this distance of the origin.
PELVIS_REACH_M = 5.0
# A coordinate's name, all up to its limits, and those. XML parsers stumble over OpenSim's tags with "::".
COORDINATE = re.compile(r'(<Coordinate name="(\w+)">(?:(?!</Coordinate>).)*?<range>)([^<]*)', re.DOTALL)


def knee_sign(model: str | Path) -> int:
    """Of knee flexion, in a family of models or in a model's file."""
    if not _is_file(model):
        if str(model).lower() not in KNEE_SIGNS:
            raise InputError(
                f"There is no OpenSim model {model!r}. Choose {' or '.join(KNEE_SIGNS)}, or an .osim file."
            )
        return KNEE_SIGNS[str(model).lower()]
    for _, name, limits in COORDINATE.findall(_read_model(model)):
        if name == "knee_angle_r":  # which bends much further than it overstretches
            return 1 if sum(map(float, limits.split())) > 0 else -1
    raise InputError(
        f"{model} has no coordinate knee_angle_r. Give a model of the Rajagopal or gait2392 family."
    )


def write_mot(analysis: Analysis, folder: str | Path, model: str | Path = "rajagopal") -> list[Path]:
    """Write joint angles for an OpenSim model and, given a height, the pelvis's path.

    Parameters
    ----------
    analysis : Analysis
        With a frame rate.
    folder : path
    model : {"rajagopal", "gait2392"} or path
        The model's family, or its .osim file. The file is copied to ``model.osim`` in the folder, with its
        joints' ranges widened as far as the walks need: OpenSim cuts off what lies beyond them.

    Returns
    -------
    list of Path
        A file for each stretch without a gap.

    Examples
    --------
    >>> import tempfile, kinegait
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate().masks, fps=30, height_m=1.75)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in write_mot(analysis, folder)]
    ['walk1.mot']
    """
    sign = knee_sign(model)
    tables = {
        Path(folder, f"{stretch.name}.mot"): _coordinates(stretch, sign, analysis.settings.height_m)
        for stretch in stretches(analysis)
    }
    if _is_file(model):
        copy = Path(folder, "model.osim")
        if copy.exists() and copy.samefile(model):
            raise InputError(
                f"{copy} would be replaced. Give the original model, or write to another folder."
            )
        write_text(copy, _widened(_read_model(model), pd.concat(tables.values())))
    for path, table in tables.items():
        if "pelvis_tx" in table and not _is_file(model):
            table["pelvis_tx"] = _within_reach(table["time"], table["pelvis_tx"])
        rows, columns = table.shape
        header = f"{path.stem}\nversion=1\nnRows={rows}\nnColumns={columns}\ninDegrees=yes\nendheader\n"
        write_text(path, header + _tabbed(table, header=True))
    overstretch = -min(np.min(sign * table.filter(like="knee").to_numpy()) for table in tables.values())
    if overstretch > KNEE_SLACK_DEG + OVERSTRETCH_DEG.get(str(model).lower(), np.inf):
        logging.getLogger(__name__).warning(
            "A knee goes %.0f degrees past straight, which a %s model shows as less. To see it, give "
            "your model's .osim file as --opensim-model.",
            overstretch,
            model,
        )
    return list(tables)


def write_trc(analysis: Analysis, folder: str | Path) -> list[Path]:
    """Write hip, knee, ankle, heel and toe in metres: x forward, y up, z to the walker's right.

    Parameters
    ----------
    analysis : Analysis
        With a frame rate and a height.
    folder : path

    Returns
    -------
    list of Path
        A file for each stretch without a gap.

    Examples
    --------
    >>> import tempfile, kinegait
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate().masks, fps=30, height_m=1.75)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in write_trc(analysis, folder)]
    ['walk1.trc']
    """
    height_m = required_height(analysis.settings)
    paths = []
    for stretch in stretches(analysis):
        count = len(stretch.points)
        table = pd.DataFrame(height_m * stretch.points.reshape(count, -1))
        table.insert(0, "time", stretch.times)
        table.insert(0, "frame", range(1, count + 1))
        paths.append(Path(folder, f"{stretch.name}.trc"))
        write_text(paths[-1], _trc_header(paths[-1].name, stretch.rate, count) + _tabbed(table, header=False))
    return paths


def _coordinates(stretch: Stretch, sign: int, height_m: float | None) -> pd.DataFrame:
    # The outline does not show the pelvis's tilt. Held level, it makes hip flexion the thigh's own angle.
    table = pd.DataFrame({"time": stretch.times, "pelvis_tilt": 0.0})
    if height_m:
        table[["pelvis_tx", "pelvis_ty"]] = height_m * (stretch.points[:, 0, HIP, :2] + HIPS_TO_PELVIS)
    for side, angles in zip(SIDES, stretch.angles_deg.swapaxes(0, 1), strict=True):
        table[[f"{name}_{side[0]}" for name in ("hip_flexion", "knee_angle", "ankle_angle")]] = angles * (
            1,
            sign,
            1,
        )
    table["lumbar_extension"] = -stretch.lean_deg
    return table.dropna(axis="columns")


def _within_reach(times: pd.Series, x: pd.Series) -> pd.Series:
    """The same motion from another start or, if it is too long for that, as if on a treadmill."""
    if x.abs().max() < PELVIS_REACH_M:
        return x
    if x.max() - x.min() >= 2 * PELVIS_REACH_M:
        # The belt's speed may change, so it is set anew every few metres.
        marks = np.unique(
            np.linspace(0, len(x) - 1, round(x.diff().abs().sum() / PELVIS_REACH_M) + 1).astype(int)
        )
        x = x - np.interp(times, times[marks], x[marks])
    return x - (x.max() + x.min()) / 2


def _is_file(model: str | Path) -> bool:
    return Path(model).suffix.lower() == ".osim"


def _read_model(path: str | Path) -> str:
    return storage.read_file(Path(path).expanduser()).decode(errors="replace")


def _widened(model: str, motion: pd.DataFrame) -> str:
    def widen(found: re.Match[str]) -> str:
        before, name, limits = found.groups()
        if name not in motion:
            return found[0]
        values = motion[name] if name in ("pelvis_tx", "pelvis_ty") else np.radians(motion[name])
        low, high = map(float, limits.split())
        return f"{before}{min(low, values.min() - 1e-6)} {max(high, values.max() + 1e-6)}"

    return COORDINATE.sub(widen, model)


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
