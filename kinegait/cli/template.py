"""kinegait template"""

from pathlib import Path

import click

from kinegait.cli.options import EXISTING_FILE, output_file_option
from kinegait.cli.overwriting import refuse_to_overwrite


@click.group()
def template() -> None:
    """Make motion templates from your own joint paths."""


@template.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@output_file_option
def build(files: tuple[Path, ...], output: Path) -> None:
    """Learn a template for `extract --template` from CSV files of joint paths, one walk each.

    The columns are time_s and {left,right}_{hip,knee,ankle,heel,toe}_{x,y}, in any one unit, with x
    along the walk and y vertical. Each person counts once: files are grouped by a subject column
    or else by their name up to the first underscore.
    """
    from kinegait.files import write_text
    from kinegait.search.learning import learn_template, read_joint_paths

    refuse_to_overwrite(output, "a template", files)
    learnt = learn_template(map(read_joint_paths, files))
    write_text(output, learnt.to_json())
    click.echo(f"Wrote {output}, from {learnt.cycles} cycles of {learnt.people} people.")
