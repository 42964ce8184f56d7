"""`kinegait identify`."""

from pathlib import Path

import click

from kinegait.cli.messages import Messages
from kinegait.cli.options import (
    EXISTING_FILE,
    checking_the_call,
    fps_option,
    inputs_argument,
    jobs_option,
    output_file_option,
)
from kinegait.cli.overwriting import refuse_to_overwrite


@click.command()
@click.argument("gallery_file", metavar="GALLERY", type=EXISTING_FILE)
@inputs_argument
@output_file_option
@click.option("--top", default=5, show_default=True, metavar="K", help="People to list for each walk.")
@click.option(
    "--false-accept",
    default=0.01,
    show_default=True,
    metavar="RATE",
    help="The share of strangers' walks that may be accepted, from 0 to 1.",
)
@fps_option
@jobs_option
def identify(
    gallery_file: Path,
    inputs: tuple[str, ...],
    output: Path,
    top: int,
    false_accept: float,
    fps: float | None,
    jobs: int,
) -> None:
    """Rank the enrolled people for each walk, and accept the best only if it is unlikely to be a stranger.

    An INPUT is anything that `extract` takes, or a result that it saved.
    """
    from kinegait.batch import prepare_inputs
    from kinegait.files import write_csv
    from kinegait.recognition import Gallery

    messages = Messages()
    with checking_the_call():
        found = prepare_inputs(inputs, {"fps": fps})
        refuse_to_overwrite(
            output, "a table of matches", [gallery_file, *inputs, *(item.path for item in found)]
        )
        matches = Gallery.load(gallery_file).identify(
            found,
            top,
            false_accept,
            on_failure=messages.fail,
            on_warning=messages.warn,
            jobs=jobs,
            progress=True,
        )
    write_csv(output, matches)
    click.echo(
        f"{matches['accepted'].sum()} of {(matches['rank'] == 1).sum()} walks were accepted. See {output}"
    )
    messages.show()
