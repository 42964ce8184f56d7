"""What became of one input."""

from dataclasses import dataclass
from typing import Any

from kinegait.analysis import Analysis
from kinegait.sources import Input


@dataclass(frozen=True)
class Outcome:
    """Either the `value` that the work gave, or the `reason` why it failed."""

    input: Input
    value: Any = None
    reason: str | None = None

    @property
    def ok(self) -> bool:
        return self.reason is None

    @property
    def analysis(self) -> Analysis | None:
        """The value that `extract_many` gives: None if the input failed."""
        return self.value if isinstance(self.value, Analysis) else None
