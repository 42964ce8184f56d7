"""What a command says of its inputs when it ends."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from kinegait.batch import Outcome

# A data set may give one warning for thousands of walks.
INPUTS_NAMED = 3


class Messages:
    """Collects failures and warnings, by the path as the user wrote it."""

    def __init__(self, outcomes: Iterable["Outcome"] = ()) -> None:
        self.failures: list[tuple[str, str]] = []
        self.warned: dict[str, list[str]] = defaultdict(list)
        for outcome in outcomes:
            if outcome.reason:
                self.fail(outcome.input.written, outcome.reason)
            for warning in outcome.warnings:
                self.warn(outcome.input.written, warning)

    def fail(self, path: str, reason: str) -> None:
        self.failures.append((path, reason))

    def warn(self, path: str, warning: str) -> None:
        self.warned[warning].append(path)

    def show(self) -> None:
        """Print them all and, if an input failed, end with exit status 1."""
        for warning, paths in self.warned.items():
            others = f" and {len(paths) - INPUTS_NAMED} more" if len(paths) > INPUTS_NAMED else ""
            click.echo(f"Warning: {', '.join(paths[:INPUTS_NAMED])}{others}: {warning}", err=True)
        for path, reason in self.failures:
            click.echo(f"{path}: {reason}", err=True)
        if self.failures:
            raise SystemExit(1)
