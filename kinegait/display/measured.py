"""What the display needs of an `Analysis`, which sits above it so that it can show itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from kinegait.settings import Settings


class Measured(Protocol):
    @property
    def angles(self) -> pd.DataFrame: ...
    @property
    def events(self) -> pd.DataFrame: ...
    @property
    def walks(self) -> Sequence[Any]: ...
    @property
    def settings(self) -> Settings: ...


@dataclass(frozen=True)
class _Excerpt:
    angles: pd.DataFrame
    events: pd.DataFrame
    walks: Sequence[Any]
    settings: Settings


def first_steps(analysis: Measured, walk: int, steps: int) -> Measured:
    """One walk, cut short if it has more heel strikes than `steps`."""
    end = heel_strikes(analysis).query("walk == @walk")["frame"].iloc[steps:].min()
    angles, events = (
        table[table["walk"].isin([walk]) & ~(table["frame"] >= end)]
        for table in (analysis.angles, analysis.events)
    )
    return _Excerpt(angles, events, [one for one in analysis.walks if one.walk == walk], analysis.settings)


def longest_walk(analysis: Measured) -> int:
    """The number of the walk with the most heel strikes."""
    return int(heel_strikes(analysis)["walk"].mode().iloc[0])


def heel_strikes(analysis: Measured) -> pd.DataFrame:
    return analysis.events[analysis.events["event"] == "heel_strike"].sort_values("frame")
