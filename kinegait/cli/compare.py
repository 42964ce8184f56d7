"""`kinegait compare`."""

from pathlib import Path
from typing import Any

import click

from kinegait.cli.messages import Messages
from kinegait.cli.options import (
    checking_the_call,
    fps_option,
    jobs_option,
    output_file_option,
)
from kinegait.cli.overwriting import refuse_to_overwrite


@click.command()
@click.argument("visits", nargs=-1, required=True, metavar="BEFORE AFTER [LATER]...")
@output_file_option
@fps_option
@click.option("--height-m", type=float, help="The walker's height in metres, for lengths and speeds.")
@jobs_option
def compare(visits: tuple[str, ...], output: Path, jobs: int, **settings: Any) -> None:
    """Compare visits of one person, as a page (.html) or a table (.csv).

    Each visit is one recording, or a result folder that `extract` wrote. Give the earliest first.
    """
    from kinegait import export, files
    from kinegait.batch import extract_many
    from kinegait.batch.settings import check_settings
    from kinegait.sources import find_inputs

    if len(visits) < 2:
        raise click.UsageError("Give two visits or more.")
    if output.suffix.lower() not in (".html", ".csv"):
        raise click.UsageError(f"{output} must end in .html or .csv.")
    with checking_the_call():
        check_settings(settings)
        found = [find_inputs([written]) for written in visits]
    for written, inputs in zip(visits, found, strict=True):
        if len(inputs) != 1:
            raise click.UsageError(f"{written} holds {len(inputs)} recordings. Name one of them.")
    refuse_to_overwrite(output, "a comparison", [*visits, *(inputs[0].path for inputs in found)])

    outcomes = extract_many([inputs[0] for inputs in found], jobs=jobs, **settings)
    Messages(outcomes).show()
    analyses = [outcome.value for outcome in outcomes]
    if output.suffix.lower() == ".csv":
        files.write_csv(output, export.compare(*analyses).reset_index())
    else:
        export.write_visits(analyses, output, [outcome.input.name for outcome in outcomes])
    click.echo(f"Wrote {output}")
