"""The one form that every kind of input takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from kinegait.conventions import Floats, Ints
from kinegait.sources.stream import Frame
from kinegait.sources.timing import filming_clock, with_repeats


@dataclass(frozen=True)
class Recording:
    """Frames of one size, in order. Each call of `frames` reads them afresh.

    `pixel_aspect` is a pixel's width over its height. Reading may add to `warnings`.
    A frame that only repeats the one before would make the walker stand still and then jump, so `frames`
    leaves it out and notes its time, by its number, in `repeats`.
    """

    frames: Callable[[], Iterator[Frame]]
    shows_masks: bool
    pixel_aspect: float = 1.0
    warnings: list[str] = field(default_factory=list)
    repeats: dict[int, float] = field(default_factory=dict)

    def clock(self, numbers: Ints, times: Floats) -> Floats:
        """When these frames were filmed: in seconds or, if the rate is unknown, in frames."""
        return filming_clock(numbers, times, self.repeats)

    def restore_repeats(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add the repeats to a table that has a row for each of `frames`."""
        return with_repeats(table, self.repeats) if self.repeats else table
