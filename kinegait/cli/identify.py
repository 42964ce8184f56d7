"""`kinegait identify`."""

from pathlib import Path

import click

from kinegait.cli.options import (
    EXISTING_FILE,
    checking_the_call,
    exit_if_failed,
    fps_option,
    inputs_argument,
    jobs_option,
    output_file_option,
    refuse_to_overwrite,
)
from kinegait.cli.recognising import Failures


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
    jobs: int | None,
) -> None:
    """Rank the enrolled people for each walk, and accept the best only if it is unlikely to be a stranger.

    An INPUT is anything that `extract` takes, or a result that it saved.
    """
    from kinegait.batch import check_settings
    from kinegait.files import write_csv
    from kinegait.recognition import Gallery
    from kinegait.sources import find_inputs

    refuse_to_overwrite(output, [gallery_file, *inputs])
    failures = Failures()
    with checking_the_call():
        check_settings({"fps": fps})
        matches = Gallery.load(gallery_file).identify(
            find_inputs(inputs), top, false_accept, on_failure=failures, jobs=jobs, progress=True, fps=fps
        )
    write_csv(output, matches)
    click.echo(
        f"{matches['accepted'].sum()} of {(matches['rank'] == 1).sum()} walks were accepted. See {output}"
    )
    exit_if_failed(failures)
