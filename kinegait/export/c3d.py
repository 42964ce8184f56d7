"""C3D files, one per unbroken walk."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from kinegait.analysis import Analysis
from kinegait.conventions import JOINTS, SIDES
from kinegait.errors import InputError, OutputError
from kinegait.export.stretches import MARKERS, Stretch, required_height, stretches
from kinegait.files import atomic_path

ANGLES = {f"{s[0].upper()}{joint.capitalize()}Angles": f"{s}_{joint}_deg" for s in SIDES for joint in JOINTS}
EVENT_LABELS = {"heel_strike": "Foot Strike", "toe_off": "Foot Off"}
MOST_EVENTS = 255  # the format counts them in one byte


def check_c3d() -> None:
    if not find_spec("ezc3d"):
        raise InputError("Writing c3d needs the ezc3d package. Install it with: pip install ezc3d")


def write_c3d(analysis: Analysis, folder: str | Path) -> list[Path]:
    """Markers in millimetres (x forward, y to the walker's left, z up), joint angles and events."""
    check_c3d()
    height_m = required_height(analysis.settings)
    paths = []
    for stretch in stretches(analysis):
        paths.append(Path(folder, f"{stretch.name}.c3d"))
        with atomic_path(paths[-1]) as draft:
            _trial(stretch, height_m).write(str(draft))
            if not draft.exists():  # ezc3d raises nothing
                raise OutputError(f"Cannot write {paths[-1]}. Choose a place that you may write to.")
    return paths


def _trial(stretch: Stretch, height_m: float) -> Any:
    import ezc3d

    forward, up, right = 1000 * height_m * stretch.points.reshape(-1, len(MARKERS), 3).T
    # As gait labs store them, an angle is a point whose first coordinate is the sagittal one.
    sagittal = stretch.samples[list(ANGLES.values())].to_numpy().T
    angles = np.stack([sagittal, 0 * sagittal, 0 * sagittal])

    trial = ezc3d.c3d()
    trial["data"]["points"] = np.concatenate([np.stack([forward, -right, up]), angles], axis=1)
    point = trial["parameters"]["POINT"]
    point["RATE"]["value"] = [stretch.rate]
    point["UNITS"]["value"] = ["mm"]
    point["LABELS"]["value"] = [*MARKERS, *ANGLES]
    trial.add_parameter("POINT", "ANGLES", list(ANGLES))
    trial.add_parameter("POINT", "ANGLE_UNITS", ["deg"])
    events = stretch.events.head(MOST_EVENTS)
    times = events["time_s"] - stretch.samples["time_s"].iloc[0]
    for side, event, time in zip(events["side"], events["event"], times, strict=True):
        trial.add_event(divmod(time, 60), context=side.capitalize(), label=EVENT_LABELS[event])
    return trial
