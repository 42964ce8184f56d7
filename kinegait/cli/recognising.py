"""What the recognition commands share."""

from collections.abc import Iterable
from pathlib import Path

import click

FEATURES = click.Choice(["dynamic", "full"], case_sensitive=False)
FEATURES_HELP = "dynamic: joint angles and trunk displacement alone. full: the body's shape as well."


class Failures(list[tuple[str, str]]):
    """Collects what `on_failure` is told, for `exit_if_failed`."""

    def __call__(self, path: str, reason: str) -> None:
        self.append((path, reason))


def refuse_to_overwrite(output: Path, inputs: Iterable[str | Path]) -> None:
    for given in inputs:
        if output.exists() and Path(given).exists() and output.samefile(given):
            raise click.UsageError(f"{output} is an input, and would be overwritten. Choose another -o.")
