"""What the commands share: options, and how they end."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from kinegait.errors import KinegaitError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
fps_option = click.option(
    "--fps", type=float, help="The true frame rate: for folders and arrays, which have none, and slow motion."
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Inputs to work on at once.  [default: one per core]"
)
output_folder_option = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder to write to.",
)
output_file_option = click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="File to write."
)


@contextmanager
def checking_the_call() -> Iterator[None]:
    """For checks before the work starts: an error in this block is a wrong call, with exit status 2."""
    try:
        yield
    except KinegaitError as error:
        raise click.UsageError(str(error)) from error


def exit_if_failed(failures: Iterable[tuple[str, str]]) -> None:
    """Print each (input, reason) and, if there are any, end with exit status 1."""
    lines = [f"{name}: {reason}" for name, reason in failures]
    if lines:
        click.echo("\n".join(lines), err=True)
        raise SystemExit(1)


def refuse_to_overwrite(output: Path, inputs: Iterable[str | Path]) -> None:
    for given in inputs:
        if output.exists() and Path(given).exists() and output.samefile(given):
            raise click.UsageError(f"{output} is an input, and would be overwritten. Choose another -o.")
