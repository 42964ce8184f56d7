"""The result that users hold, and its form on disk."""

import io
import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import pandas as pd

from kinegait.errors import InputError, OutputError
from kinegait.files import write_csv, write_json, writing
from kinegait.kinematics import cautions
from kinegait.kinematics.tables import read_angle_table
from kinegait.settings import Settings
from kinegait.sources import storage
from kinegait.sources.saved import ANGLES, EVENTS, SUMMARY
from kinegait.trajectories import Trajectories

FORMAT = "kinegait result"
FORMAT_VERSION = 2
MODEL_OF_FORMAT_1 = "0.1.0"


@dataclass(frozen=True)
class Walk:
    """One straight pass across the picture.

    facing: "left" or "right", in the picture.
    side_confidence: 0 to 1, that left and right are not exchanged.
    parameters: cadence, stride time and the like, named with their units.
    body: the walker's build, in body heights.
    """

    walk: int
    first_frame: int
    last_frame: int
    facing: str
    side_confidence: float
    warnings: list[str]
    parameters: dict[str, float | None]
    body: dict[str, float]
    gait: str = "walking"
    backwards: bool = False


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything measured in one recording: `angles` has a row per frame, `events` one per event."""

    angles: pd.DataFrame
    events: pd.DataFrame
    walks: list[Walk]
    settings: Settings = field(default_factory=Settings)
    source: str | None = None
    model: str = "unknown"

    @property
    def trajectories(self) -> list[Trajectories]:
        """Each of `walks` as arrays, from its first frame to its last."""
        return [self._trajectories(walk) for walk in self.walks]

    def _trajectories(self, walk: Walk) -> Trajectories:
        rows = self.angles[self.angles["frame"].between(walk.first_frame, walk.last_frame)]
        facts = {
            name: getattr(walk, name) for name in ("facing", "backwards", "gait", "side_confidence", "body")
        }
        warnings = [text for text in walk.warnings if not text.startswith(cautions.OPENINGS)]
        own = rows["walk"].fillna(walk.walk) == walk.walk
        return read_angle_table(rows[own], **facts, model=self.model, warnings=warnings)

    def save(self, folder: str | Path) -> None:
        """Write angles.csv, events.csv and summary.json, from which `load` gives back the same numbers.

        They replace an earlier result, but no other files of those names.
        """
        folder = Path(folder).expanduser()
        with writing(folder):
            in_the_way = [name for name in (SUMMARY, EVENTS, ANGLES) if (folder / name).exists()]
            if in_the_way and not _holds_result(folder):
                raise OutputError(f"{folder / in_the_way[0]} is not kinegait's. Save to another folder.")
            # The angles go first and come last, so that a folder that has them holds one whole result.
            (folder / ANGLES).unlink(missing_ok=True)
        write_json(folder / SUMMARY, self._summary())
        write_csv(folder / EVENTS, self.events)
        write_csv(folder / ANGLES, self.angles)

    def _repr_html_(self) -> str:
        from kinegait.display.pages import notebook_html  # matplotlib is slow to import

        return notebook_html(self)

    def _summary(self) -> dict[str, Any]:
        tables = {ANGLES: self.angles, EVENTS: self.events}
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "model": self.model,
            "versions": versions(),
            "source": self.source,
            "settings": asdict(self.settings),
            "walks": [vars(walk) for walk in self.walks],
            "column_types": {
                name: {column: str(kind) for column, kind in table.dtypes.items() if kind != "float64"}
                for name, table in tables.items()
            },
        }


def load(folder: str | Path) -> Analysis:
    """Read what `Analysis.save` or `kinegait extract` wrote."""
    folder = Path(folder).expanduser()
    try:
        summary = json.loads(storage.read_file(folder / SUMMARY))
        if summary["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was saved by a later version of kinegait. Upgrade to read it.")
        angles, events = (_read(folder / name, summary["column_types"][name]) for name in (ANGLES, EVENTS))
        if summary["format_version"] == 1:
            summary, events = _from_format_1(summary, events)
        walks = [_walk(**walk) for walk in summary["walks"]]
        if not {frame for walk in walks for frame in (walk.first_frame, walk.last_frame)} <= set(
            angles.frame
        ):
            raise ValueError(f"{ANGLES} lacks frames")
        return Analysis(
            angles, events, walks, Settings(**summary["settings"]), summary["source"], summary["model"]
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder} is not a result as kinegait saved it: a file was changed or damaged. "
            "Extract the recording again."
        ) from error


def _from_format_1(summary: dict[str, Any], events: pd.DataFrame) -> tuple[dict[str, Any], pd.DataFrame]:
    """It said only in a warning that a walk goes backwards."""
    for walk in summary["walks"]:
        walk["backwards"] = any(text.startswith(cautions.BACKWARDS) for text in walk["warnings"])
    backwards = [walk["walk"] for walk in summary["walks"] if walk["backwards"]]
    events = events.assign(
        contact=pd.Series(math.nan, events.index, object),
        gait="walking",
        backwards=events["walk"].isin(backwards),
    )
    return summary | {"model": MODEL_OF_FORMAT_1}, events


@cache
def versions() -> dict[str, str]:
    """Of what the numbers depend on."""
    return {name: version(name) for name in ("kinegait", "numpy", "scipy", "numba")} | {
        "opencv": cv2.__version__
    }


def _read(path: Path, types: dict[str, str]) -> pd.DataFrame:
    # Floats are read as text, because not every version of pandas parses the last digit right.
    table = pd.read_csv(io.BytesIO(storage.read_file(path)), dtype=defaultdict(lambda: "object", types))
    return table.astype(dict.fromkeys(table.columns, "float64") | types)


def _walk(body: dict[str, float | None], **rest: Any) -> Walk:
    return Walk(body={name: math.nan if value is None else value for name, value in body.items()}, **rest)


def _holds_result(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / SUMMARY).read_bytes())["format"] == FORMAT)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return False
