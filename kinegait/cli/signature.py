"""`kinegait signature`."""

from pathlib import Path

import click

from kinegait.cli.messages import Messages
from kinegait.cli.options import (
    FEATURES,
    FEATURES_HELP,
    checking_the_call,
    fps_option,
    inputs_argument,
    jobs_option,
    output_file_option,
)
from kinegait.cli.overwriting import refuse_to_overwrite
from kinegait.cli.recognising import write_unless_empty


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
@click.option(
    "--uncertainty", is_flag=True, help="Add five columns that say how well each walk was measured."
)
@fps_option
@jobs_option
def signature(
    inputs: tuple[str, ...],
    output: Path,
    features: str,
    components: str,
    uncertainty: bool,
    fps: float | None,
    jobs: int,
) -> None:
    """Write gait signatures as a CSV, a row per walk.

    An INPUT is anything that `extract` takes, or a result that it saved.
    """
    from kinegait.batch.settings import prepare_inputs
    from kinegait.recognition import Layout, signature_table

    with checking_the_call():
        layout = Layout(features, components.lower().replace(",", " ").split(), uncertainty)
        found = prepare_inputs(inputs, {"fps": fps})
    refuse_to_overwrite(output, "a table of signatures", [*inputs, *(item.path for item in found)])
    messages = Messages()
    table = signature_table(
        found, layout, jobs=jobs, on_failure=messages.fail, on_warning=messages.warn, progress=True
    )
    write_unless_empty(output, table, messages)
    click.echo(f"{len(table)} signatures of {len(layout.names)} columns are in {output}")
    messages.show()
