"""What the user can tell kinegait about a recording."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `extract`.

    fps: the true frame rate. Overrides a video's timestamps, as slow motion needs.
    height_m: the walker's height, which turns body heights into metres.
    background: an image or a clip of the empty scene, which a treadmill video needs.
    template: a file from `kinegait template build`, in place of the shipped one.
    first_strike: "left" or "right", the leg of the first reported heel strike.
    person: whom to follow when people overlap in time: 1 is the nearest, 2 the next.
    """

    fps: float | None = None
    height_m: float | None = None
    background: str | Path | None = None
    template: str | Path | None = None
    first_strike: str | None = None
    person: int = 1
