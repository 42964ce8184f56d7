"""What the display needs of an `Analysis`, which sits above it so that it can show itself."""

from collections.abc import Sequence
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


def longest_walk(analysis: Measured) -> int:
    """The number of the walk with the most heel strikes."""
    return int(heel_strikes(analysis)["walk"].mode().iloc[0])


def heel_strikes(analysis: Measured) -> pd.DataFrame:
    return analysis.events[analysis.events["event"] == "heel_strike"].sort_values("frame")
