"""The options that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from kinegait.errors import KinegaitError

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FEATURES = click.Choice(["dynamic", "full"], case_sensitive=False)
FEATURES_HELP = "dynamic: joint angles and trunk displacement alone. full: the body's shape as well."


def _not_zero(context: click.Context, option: click.Parameter, jobs: int) -> int:
    if jobs == 0:
        raise click.BadParameter("Give 1 or more, or leave it out to use every core.")
    return jobs


inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
fps_option = click.option(
    "--fps",
    type=float,
    help="The frame rate of inputs that have none. If all have one, it replaces theirs (slow motion).",
)
jobs_option = click.option(
    "-j",
    "--jobs",
    default=-1,
    callback=_not_zero,
    help="Inputs to work on at once; -2 is all cores but one.  [default: one per core]",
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
