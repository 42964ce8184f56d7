"""The result that users hold, and its form on disk."""

import io
import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import cv2
import pandas as pd

from kinegait.errors import InputError, OutputError
from kinegait.files import recover, replacing, write_csv, write_json
from kinegait.kinematics.cautions import BACKWARDS
from kinegait.kinematics.corrections import at_rate, correct
from kinegait.kinematics.cycles import EVENT_DEFAULTS, alike, split_cycles
from kinegait.kinematics.scale import height_from_floor
from kinegait.kinematics.walks import Walk, summarised
from kinegait.settings import CORRECTIONS, EDITS, Settings
from kinegait.sources import storage
from kinegait.sources.saved import ANGLES, EVENTS, SUMMARY
from kinegait.trajectories import Trajectories

FORMAT = "kinegait result"
FORMAT_VERSION = 2
MODEL_OF_FORMAT_1 = "0.1.0"
# Goes before the names of the tables as they were measured, which a corrected result keeps.
UNCORRECTED = "uncorrected_"
FILES = (SUMMARY, EVENTS, ANGLES, UNCORRECTED + EVENTS, UNCORRECTED + ANGLES)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Everything measured in one recording.

    Attributes
    ----------
    angles : DataFrame
        A row per frame, as angles.csv.
    events : DataFrame
        A row per heel strike and toe-off, as events.csv.
    walks : list of Walk
    settings : Settings
        With the corrections that the tables and the walks follow.
    source : str or None
        The recording's path.
    model : str
        The name of the model that measured it.
    """

    angles: pd.DataFrame
    events: pd.DataFrame
    walks: list[Walk]
    settings: Settings = field(default_factory=Settings)
    source: str | None = None
    model: str = "unknown"
    _uncorrected: "Analysis | None" = None

    @property
    def trajectories(self) -> list[Trajectories]:
        """Each of `walks` as arrays, from its first frame to its last."""
        return [walk.trajectories(self.angles, self.model) for walk in self.walks]

    @property
    def uncorrected(self) -> "Analysis":
        """The result as it was measured, before any correction of its tables."""
        return self if self._uncorrected is None else replace(self._uncorrected, source=self.source)

    def corrected(self, **changes: Any) -> "Analysis":
        """A copy that follows other settings, without measuring again.

        Parameters
        ----------
        **changes
            Any of `fps`, `height_m`, `floor_distance`, `first_strike`, `start`, `end`, `swap_sides`,
            `swap_walks`, `mirrored`, `walks` and `drop_strides`, as for `extract`. Each replaces the value
            that the result has, and None undoes it. The others stay, and nothing measured is lost.

        Examples
        --------
        >>> import kinegait
        >>> from kinegait.simulate import simulate
        >>> analysis = kinegait.extract(simulate().masks, fps=30)
        >>> trimmed = analysis.corrected(start=1.0, swap_sides=True)
        >>> trimmed.walks[0].first_frame
        30
        >>> trimmed.corrected(start=None, swap_sides=None).angles.equals(analysis.angles)
        True
        """
        if unknown := sorted(set(changes) - set(CORRECTIONS)):
            raise InputError(
                f"{unknown[0]} cannot be changed in a result. Choose from {', '.join(CORRECTIONS)}, "
                "or extract the recording again."
            )
        measured = self.uncorrected
        if self.settings.floor_distance and {"height_m", "floor_distance"} & set(changes):
            changes = {"height_m": None, "floor_distance": None} | changes  # the one came from the other
        changes = {name: getattr(Settings, name) if x is None else x for name, x in changes.items()}
        settings = replace(self.settings, **changes)
        settings = replace(settings, fps=settings.fps or measured.settings.fps)
        angles, events = measured.angles, measured.events
        if retimed := settings.fps != measured.settings.fps:
            angles, events = at_rate(angles, events, cast(float, settings.fps))
        if edited := any(name in EDITS for name in settings.given()):
            angles, events, walks = correct(angles, events, measured.walks, settings)
        else:
            walks = measured.walks
        if isinstance(settings.floor_distance, tuple):
            pooled = {walk.walk for walk in alike(split_cycles(angles, events))}
            paths = [walk.trajectories(measured.angles, self.model) for walk in walks if walk.walk in pooled]
            settings = replace(settings, height_m=height_from_floor(paths, settings.floor_distance))
        walks = summarised(walks, angles, events, settings.height_m)
        kept = measured if retimed or edited else None
        return Analysis(angles, events, walks, settings, self.source, self.model, kept)

    def save(self, folder: str | Path) -> None:
        """Write angles.csv, events.csv and summary.json, from which `load` gives back the same numbers.

        Parameters
        ----------
        folder : path
            It is made if need be. An earlier result there is replaced, but no other files of those names.
        """
        folder = Path(folder).expanduser()
        summary = {"format": FORMAT, "format_version": FORMAT_VERSION, "model": self.model}
        summary |= {"versions": versions(), "source": self.source}
        with replacing(folder, last=ANGLES, stale=FILES) as draft:
            in_the_way = [name for name in FILES if (folder / name).exists()]
            if in_the_way and not _holds_result(folder):
                raise OutputError(f"{folder / in_the_way[0]} is not kinegait's. Save to another folder.")
            summary |= self._write_tables(draft, "")
            if self._uncorrected is not None:
                summary["uncorrected"] = self._uncorrected._write_tables(draft, UNCORRECTED)
            write_json(draft / SUMMARY, summary)

    def __repr__(self) -> str:
        heading = f"<Analysis of {len(self.angles)} frames: see .angles, .events and .walks>"
        return "\n".join([heading, *map(repr, self.walks)])

    def _repr_html_(self) -> str:
        from kinegait.display.pages import notebook_html

        return notebook_html(self)

    def _write_tables(self, folder: Path, prefix: str) -> dict[str, Any]:
        """Gives what the summary says of them."""
        tables = {ANGLES: self.angles, EVENTS: self.events}
        for name, table in tables.items():
            write_csv(folder / (prefix + name), table)
        return {
            "settings": asdict(self.settings),
            "walks": [vars(walk) for walk in self.walks],
            "column_types": {
                name: {column: str(kind) for column, kind in table.dtypes.items() if kind != "float64"}
                for name, table in tables.items()
            },
        }


def load(folder: str | Path) -> Analysis:
    """Read what `Analysis.save` or `kinegait extract` wrote, in this release or an earlier one.

    Parameters
    ----------
    folder : path
        The folder that holds angles.csv.

    Examples
    --------
    >>> import kinegait, tempfile
    >>> from kinegait.simulate import simulate
    >>> analysis = kinegait.extract(simulate().masks, fps=30)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     analysis.save(folder)
    ...     kinegait.load(folder).walks == analysis.walks
    True
    """
    folder = Path(folder).expanduser()
    recover(folder, last=ANGLES)
    try:
        summary = json.loads(storage.read_file(folder / SUMMARY))
        if summary["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was saved by a later version of kinegait. Upgrade to read it.")
        analysis = replace(_read_tables(folder, "", summary), source=summary["source"])
        if summary["format_version"] == 1:
            return _from_format_1(analysis)
        if "uncorrected" in summary:
            measured = _read_tables(folder, UNCORRECTED, summary["uncorrected"])
            analysis = replace(analysis, _uncorrected=replace(measured, model=summary["model"]))
        return replace(analysis, model=summary["model"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder} is not a result as kinegait saved it: a file was changed or damaged. "
            "Extract the recording again."
        ) from error


def _read_tables(folder: Path, prefix: str, summary: dict[str, Any]) -> Analysis:
    types = summary["column_types"]
    angles, events = (_read(folder / (prefix + name), types[name]) for name in (ANGLES, EVENTS))
    walks = [_walk(**walk) for walk in summary["walks"]]
    if not {frame for walk in walks for frame in (walk.first_frame, walk.last_frame)} <= set(angles.frame):
        raise ValueError(f"{ANGLES} lacks frames")
    return Analysis(angles, events, walks, Settings(**summary["settings"]))


def _from_format_1(analysis: Analysis) -> Analysis:
    """It said only in a warning that a walk goes backwards."""
    walks = [
        replace(walk, backwards=any(text.startswith(BACKWARDS) for text in walk.warnings))
        for walk in analysis.walks
    ]
    backwards = analysis.events["walk"].isin([walk.walk for walk in walks if walk.backwards])
    unknown = pd.Series(math.nan, backwards.index, object)
    events = analysis.events.assign(**EVENT_DEFAULTS).assign(contact=unknown, backwards=backwards)
    return replace(analysis, events=events, walks=walks, model=MODEL_OF_FORMAT_1)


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
