"""`kinegait inspect`."""

from pathlib import Path
from typing import Any

import click

from kinegait.cli.options import EXISTING_FILE, checking_the_call, fps_option, output_folder_option
from kinegait.cli.overwriting import refuse_to_overwrite


@click.command()
@click.argument("recording")
@output_folder_option
@fps_option
@click.option("--background", type=EXISTING_FILE, help="As for `extract`.")
@click.option("--template", type=EXISTING_FILE, help="As for `extract`.")
@click.option("--person", default=1, help="As for `extract`.")
def inspect(recording: str, output: Path, **settings: Any) -> None:
    """Draw the silhouettes, corners and votes of each pass in one recording, also of refused ones."""
    from kinegait.batch import check_settings
    from kinegait.export import stage_figures
    from kinegait.files import atomic_path

    with checking_the_call():
        check_settings(settings)
    for number, figure in enumerate(stage_figures(recording, **settings), 1):
        path = output / f"pass{number}.png"
        refuse_to_overwrite(path, "a picture from inspect", [recording])
        with atomic_path(path) as draft:
            figure.savefig(draft, metadata={"Software": "kinegait"})
        click.echo(f"Wrote {path}")
