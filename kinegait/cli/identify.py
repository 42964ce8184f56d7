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
from kinegait.cli.recognising import write_unless_empty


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
    help="The share of impostors (people not enrolled) who may be accepted, from 0 to 1.",
)
@click.option(
    "--per-recording", is_flag=True, help="Take all walks of an input as one person's, and give one verdict."
)
@fps_option
@jobs_option
def identify(
    gallery_file: Path,
    inputs: tuple[str, ...],
    output: Path,
    top: int,
    false_accept: float,
    per_recording: bool,
    fps: float | None,
    jobs: int,
) -> None:
    """Rank the enrolled people for each walk, and accept the best only if it is unlikely to be an impostor.

    An INPUT is anything that `extract` takes, or a result that it saved.
    """
    from kinegait.batch.settings import prepare_inputs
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
            per_recording=per_recording,
            on_failure=messages.fail,
            on_warning=messages.warn,
            jobs=jobs,
            progress=True,
        )
    write_unless_empty(output, matches, messages)
    probes = f"{(matches['rank'] == 1).sum()} {'recordings' if per_recording else 'walks'}"
    click.echo(f"{matches['accepted'].sum()} of {probes} were accepted. See {output}")
    messages.show()
