"""What became of one input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kinegait.analysis import Analysis
from kinegait.sources import Input


@dataclass(frozen=True)
class Outcome:
    """Either the `value` that the work gave, with its `warnings`, or the `reason` why it failed.

    cause: the reason as a short fixed word, for programs.
    """

    input: Input
    value: Any = None
    reason: str | None = None
    cause: str | None = None
    warnings: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return self.reason is None

    @property
    def analysis(self) -> Analysis | None:
        """The value that `extract_many` gives: None if the input failed."""
        return self.value if isinstance(self.value, Analysis) else None


def warnings_of(analysis: Analysis) -> list[str]:
    """Those of all its walks, each once."""
    return list(dict.fromkeys(warning for walk in analysis.walks for warning in walk.warnings))
