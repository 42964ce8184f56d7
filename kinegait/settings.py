"""What the user can tell kinegait about a recording."""

import math
import os
import re
from dataclasses import asdict, dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from kinegait.conventions import SIDES
from kinegait.errors import InputError

# Wide enough for anyone and any camera, and narrow enough to catch another unit.
RANGES = {
    "fps": (1, 10_000, "the frames per second"),
    "height_m": (0.4, 2.8, "the walker's height in metres, such as 1.72"),
}
FILE_SETTINGS = ("background", "template")
READING_FLAGS = ("shows_masks", "interlaced", "keep_repeats")
# What changes a result's tables, and then all that can be applied to a result without measuring again.
EDITS = ("mirrored", "first_strike", "start", "end", "swap_sides", "swap_walks", "walks", "drop_strides")
CORRECTIONS = ("fps", "height_m", "floor_distance", *EDITS)
# The least that each list of whole numbers may hold.
LISTS = {"swap_walks": 1, "walks": 1, "drop_strides": 0}


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `extract`, which describes them, checked and in one form."""

    fps: float | None = None
    height_m: float | None = None
    background: str | Path | None = None
    template: str | Path | None = None
    first_strike: str | None = None
    person: int = 1
    mirrored: bool = False
    shows_masks: bool | None = None
    interlaced: bool | None = None
    keep_repeats: bool = False
    floor_distance: tuple[float, ...] | str | None = None
    start: float | None = None
    end: float | None = None
    swap_sides: bool = False
    swap_walks: tuple[int, ...] | str | None = None
    walks: tuple[int, ...] | str | None = None
    drop_strides: tuple[int, ...] | str | None = None

    def __post_init__(self) -> None:
        for name, (low, high, meaning) in RANGES.items():
            if (value := getattr(self, name)) is not None:
                if not (isinstance(value, Real) and low <= float(value) <= high):
                    raise InputError(f"{name} is {value!r}. Give {meaning}, from {low} to {high}.")
                object.__setattr__(self, name, float(value))
        for name in FILE_SETTINGS:
            if (value := getattr(self, name)) is not None:
                if not isinstance(value, str | os.PathLike):
                    raise InputError(f"{name} must be the path of a file, not a {type(value).__name__}.")
                object.__setattr__(self, name, str(Path(value).expanduser()))
        for name in ("mirrored", *READING_FLAGS):
            if (value := getattr(self, name)) not in (True, False, getattr(Settings, name)):
                raise InputError(f"{name} is {value!r}. Give True or False.")
        if self.first_strike not in (None, *SIDES):
            raise InputError(f"first_strike is {self.first_strike!r}. Give 'left' or 'right'.")
        if not (isinstance(self.person, Real) and self.person >= 1 and self.person % 1 == 0):
            raise InputError(f"person is {self.person!r}. Give 1 for the nearest person, 2 for the next.")
        object.__setattr__(self, "person", int(self.person))
        self._check_corrections()

    def _check_corrections(self) -> None:
        for name in ("start", "end"):
            if (value := getattr(self, name)) is not None:
                if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                    raise InputError(f"{name} is {value!r}. Give seconds since the recording began.")
                object.__setattr__(self, name, float(value))
        if self.end is not None and self.end <= (self.start or 0):
            raise InputError(f"end ({self.end:g} s) must come after start ({self.start or 0:g} s).")
        if self.swap_sides not in (None, True, False):
            raise InputError(f"swap_sides is {self.swap_sides!r}. Give True, or name walks in swap_walks.")
        object.__setattr__(self, "swap_sides", bool(self.swap_sides))
        for name, least in LISTS.items():
            numbers = _numbers(value := getattr(self, name))
            if not all(number >= least and number % 1 == 0 for number in numbers):
                raise InputError(f"{name} is {value!r}. Give whole numbers from {least} up, such as 1,3.")
            object.__setattr__(self, name, tuple(sorted(set(map(int, numbers)))) or None)
        if self.floor_distance is not None:
            numbers = _numbers(self.floor_distance)
            if len(numbers) != 5 or not all(map(math.isfinite, numbers)):
                raise InputError(
                    f"floor_distance is {self.floor_distance!r}. Give five numbers: x1,y1,x2,y2 of two marks "
                    "in pixels and their distance in metres, such as 112,410,845,414,4.5."
                )
            object.__setattr__(self, "floor_distance", numbers)

    def for_reading(self) -> dict[str, Any]:
        """The keywords of `open_recording`."""
        return {name: getattr(self, name) for name in ("fps", *READING_FLAGS)}

    def given(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        return {name: value for name, value in asdict(self).items() if value != getattr(Settings, name)}


def _numbers(given: Any) -> tuple[float, ...]:
    """From a number, a sequence or text such as "1,3". NaN stands for anything else."""
    parts = re.findall(r"[^\s,;]+", given) if isinstance(given, str) else given
    try:
        return () if given is None else tuple(map(float, [parts] if isinstance(parts, Real) else parts))
    except (TypeError, ValueError):
        return (math.nan,)
