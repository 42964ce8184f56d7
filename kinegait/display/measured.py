"""What the display needs of an `Analysis`, which sits above it so that it can show itself."""

from collections.abc import Sequence
from typing import Protocol

import pandas as pd

from kinegait.kinematics.walks import Walk
from kinegait.settings import Settings


class Measured(Protocol):
    @property
    def angles(self) -> pd.DataFrame: ...
    @property
    def events(self) -> pd.DataFrame: ...
    @property
    def walks(self) -> Sequence[Walk]: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def model(self) -> str: ...
    @property
    def uncorrected(self) -> "Measured": ...


def longest_walk(analysis: Measured) -> int:
    """The number of the walk with the most events."""
    return int(analysis.events["walk"].mode().iloc[0])


def heel_strikes(analysis: Measured) -> pd.DataFrame:
    return analysis.events[analysis.events["event"] == "heel_strike"].sort_values("frame")
