"""`kinegait signature`."""

from pathlib import Path

import click

from kinegait.cli.options import (
    checking_the_call,
    exit_if_failed,
    fps_option,
    inputs_argument,
    jobs_option,
    output_file_option,
    refuse_to_overwrite,
)
from kinegait.cli.recognising import FEATURES, FEATURES_HELP, Failures


@click.command()
@inputs_argument
@output_file_option
@click.option("--features", type=FEATURES, default="full", show_default=True, help=FEATURES_HELP)
@click.option(
    "--components",
    default="real,imaginary",
    show_default=True,
    help="Of each harmonic, any of real, imaginary, magnitude, phase, weighted (phase times magnitude).",
)
@fps_option
@jobs_option
def signature(
    inputs: tuple[str, ...], output: Path, features: str, components: str, fps: float | None, jobs: int | None
) -> None:
    """Write gait signatures as a CSV, a row per walk.

    An INPUT is anything that `extract` takes, or a result that it saved.
    """
    from kinegait.batch import check_settings
    from kinegait.files import write_csv
    from kinegait.recognition import Layout, signature_table
    from kinegait.sources import find_inputs

    refuse_to_overwrite(output, inputs)
    with checking_the_call():
        check_settings({"fps": fps})
        layout = Layout(features, components.lower().replace(",", " ").split())
        found = find_inputs(inputs)
    failures = Failures()
    table = signature_table(found, layout, jobs=jobs, on_failure=failures, progress=True, fps=fps)
    write_csv(output, table)
    click.echo(f"{len(table)} signatures of {len(layout.names)} features are in {output}")
    exit_if_failed(failures)
