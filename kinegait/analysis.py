"""The result that users hold."""

from dataclasses import dataclass, field

import pandas as pd

from kinegait.settings import Settings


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


@dataclass(frozen=True, eq=False)
class Analysis:
    """Everything measured in one recording: `angles` has a row per frame, `events` one per event."""

    angles: pd.DataFrame
    events: pd.DataFrame
    walks: list[Walk]
    settings: Settings = field(default_factory=Settings)
    source: str | None = None
