"""`kinegait inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kinegait.cli.options import EXISTING_FILE, checking_the_call, fps_option, output_folder_option
from kinegait.cli.overwriting import refuse_to_overwrite

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@click.command()
@click.argument("recording")
@output_folder_option
@fps_option
@click.option("--background", type=EXISTING_FILE, help="As for `extract`.")
@click.option("--template", type=EXISTING_FILE, help="As for `extract`.")
@click.option("--person", default=1, help="As for `extract`.")
def inspect(recording: str, output: Path, **settings: Any) -> None:
    """Draw who was found in one recording, then the silhouettes, votes and fit of each pass."""
    from kinegait.batch.settings import check_settings
    from kinegait.export import overview_figure, stage_figures
    from kinegait.files import atomic_path

    def write(figure: "Figure", name: str) -> None:
        path = output / f"{name}.png"
        refuse_to_overwrite(path, "a picture from inspect", [recording])
        with atomic_path(path) as draft:
            figure.savefig(draft, metadata={"Software": "kinegait"})
        click.echo(f"Wrote {path}")

    with checking_the_call():
        check_settings(settings)
    write(overview_figure(recording, **settings), "overview")
    for number, figure in enumerate(stage_figures(recording, **settings), 1):
        write(figure, f"pass{number}")
