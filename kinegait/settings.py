"""What the user can tell kinegait about a recording."""

import os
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


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `extract`.

    fps: the true frame rate. Overrides a video's timestamps, as slow motion needs.
    height_m: the walker's height, which turns body heights into metres.
    background: an image or a clip of the empty scene, which a treadmill video needs.
    template: a file from `kinegait template build`, in place of the shipped one.
    first_strike: "left" or "right", the leg of the first reported heel strike.
    person: whom to follow when people overlap in time: 1 is the nearest, 2 the next.
    mirrored: the picture is a mirror image, as from a selfie camera, so left and right are the other way.
    shows_masks, interlaced, keep_repeats: overrule what is guessed from the pictures; see `open_recording`.
    """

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

    def for_reading(self) -> dict[str, Any]:
        """The keywords of `open_recording`."""
        return {name: getattr(self, name) for name in ("fps", *READING_FLAGS)}

    def given(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        return {name: value for name, value in asdict(self).items() if value != getattr(Settings, name)}
