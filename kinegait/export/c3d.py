"""C3D files, one per unbroken walk."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from kinegait.analysis import Analysis
from kinegait.conventions import SIDES
from kinegait.errors import InputError, OutputError
from kinegait.export.stretches import MARKERS, Stretch, required_height, stretches
from kinegait.files import atomic_path

# Plug-in Gait's HipAngles are against the pelvis, which an outline does not show, so ours go by another name.
SEGMENTS = {
    "Thigh": "Thigh from the vertical, forward positive",
    "Knee": "Knee flexion",
    "Ankle": "Ankle dorsiflexion",
}
ANGLES = {f"{side[0].upper()}{name}Angles": meaning for side in SIDES for name, meaning in SEGMENTS.items()}
EVENT_LABELS = {"heel_strike": "Foot Strike", "toe_off": "Foot Off"}
BLOCK_BYTES = 512
MOST_EVENTS = 255  # the format counts them in one byte


def check_c3d() -> None:
    if not find_spec("ezc3d"):
        raise InputError("Writing c3d needs the ezc3d package. Install it with: pip install ezc3d")


def write_c3d(analysis: Analysis, folder: str | Path) -> list[Path]:
    """Write markers in millimetres (x forward, y to the walker's left, z up), joint angles and events.

    Parameters
    ----------
    analysis : Analysis
        With a frame rate and a height. Needs the ezc3d package.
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
    ...     [path.name for path in write_c3d(analysis, folder)]  # doctest: +SKIP
    ['walk1.c3d']
    """
    check_c3d()
    height_m = required_height(analysis.settings)
    paths = []
    for stretch in stretches(analysis):
        paths.append(Path(folder, f"{stretch.name}.c3d"))
        with atomic_path(paths[-1]) as draft:
            _trial(stretch, height_m).write(str(draft))
            if not _is_whole(draft, len(stretch.times)):
                raise OutputError(
                    f"Cannot write {paths[-1]}. Choose a place that you may write to and that has room."
                )
    return paths


def _is_whole(path: Path, frames: int) -> bool:
    """ezc3d raises nothing when it cannot write. Word 9 of the header is the block where the frames start."""
    content = path.read_bytes() if path.exists() else b""
    start = BLOCK_BYTES * (int.from_bytes(content[16:18], "little") - 1)
    floats_per_frame = 4 * (len(MARKERS) + len(ANGLES)) + len(ANGLES)
    return start > BLOCK_BYTES and len(content) >= start + 4 * floats_per_frame * frames


def _trial(stretch: Stretch, height_m: float) -> Any:
    import ezc3d

    forward, up, right = 1000 * height_m * stretch.points.reshape(-1, len(MARKERS), 3).T
    # As gait labs store them, an angle is a point whose first coordinate is the sagittal one.
    # The other two are not measured, and zeros would pass for measured.
    sagittal = stretch.angles_deg.reshape(-1, len(ANGLES)).T
    angles = np.stack([sagittal, np.nan * sagittal, np.nan * sagittal])

    trial = ezc3d.c3d()
    trial["data"]["points"] = np.concatenate([np.stack([forward, -right, up]), angles], axis=1)
    point = trial["parameters"]["POINT"]
    point["RATE"]["value"] = [stretch.rate]
    point["UNITS"]["value"] = ["mm"]
    point["LABELS"]["value"] = [*MARKERS, *ANGLES]
    point["DESCRIPTIONS"]["value"] = [*MARKERS, *ANGLES.values()]
    trial.add_parameter("POINT", "ANGLES", list(ANGLES))
    trial.add_parameter("POINT", "ANGLE_UNITS", ["deg"])
    # Again as channels, for readers that drop a point with a missing coordinate.
    trial["data"]["analogs"] = sagittal[None]
    analog = trial["parameters"]["ANALOG"]
    analog["RATE"]["value"] = [stretch.rate]
    analog["UNITS"]["value"] = ["deg"] * len(ANGLES)
    analog["LABELS"]["value"] = [name.replace("Angles", "Sagittal") for name in ANGLES]
    analog["DESCRIPTIONS"]["value"] = list(ANGLES.values())
    events = stretch.events.head(MOST_EVENTS)
    times = events["time_s"] - stretch.times[0]
    for side, event, time in zip(events["side"], events["event"], times, strict=True):
        trial.add_event(divmod(time, 60), context=side.capitalize(), label=EVENT_LABELS[event])
    return trial
