"""The one form that every kind of input takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from kinegait.conventions import Image


@dataclass(frozen=True)
class Frame:
    """An upright picture: uint8, either [row, column, BGR] of a scene or [row, column] of a mask.

    A mask is 255 on the walker, 0 off it, and in between along a soft edge.
    `time_s` is NaN when the frame rate is unknown.
    """

    number: int
    time_s: float
    image: Image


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

    def restore_repeats(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with a row per `frame`, in which each repeated frame has the values of its original."""
        if not self.repeats:
            return table
        shown = table[~table["frame"].isin(self.repeats)]
        repeats = pd.DataFrame({"frame": list(self.repeats), "time_s": list(self.repeats.values())})
        copies = pd.merge_asof(
            repeats.astype(table.dtypes[["frame"]]), shown.drop(columns="time_s"), on="frame"
        )
        return pd.concat([shown, copies]).sort_values("frame", ignore_index=True)
