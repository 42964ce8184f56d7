"""`kinegait evaluate`."""

from pathlib import Path
from typing import Any

import click

from kinegait.cli.messages import Messages
from kinegait.cli.options import (
    EXISTING_FILE,
    checking_the_call,
    fps_option,
    jobs_option,
    output_folder_option,
)
from kinegait.cli.overwriting import refuse_to_overwrite


@click.command()
@click.argument("data", metavar="MANIFEST_OR_DATA_SET", type=click.Path(exists=True))
@click.option(
    "--probes", metavar="MANIFEST", type=click.Path(exists=True), help="The rest is then the gallery."
)
@output_folder_option
@click.option(
    "--protocol",
    metavar="NAME",
    help="leave-one-out, gallery-probes, southampton, humanid, casia-a, casia-b or casia-c.  "
    "[default: what the data suggests]",
)
@click.option("--methods", metavar="paper,dynamic,full,humanid,gei", help="Which to run.  [default: all]")
@click.option(
    "--similarity",
    multiple=True,
    type=EXISTING_FILE,
    help="Your own method's scores: a .npy matrix, or a CSV of probe, gallery, score. May be repeated.",
)
@fps_option
@jobs_option
def evaluate(
    data: str,
    probes: str | None,
    output: Path,
    protocol: str | None,
    methods: str | None,
    similarity: tuple[Path, ...],
    fps: float | None,
    jobs: int,
) -> None:
    """Measure recognition rates, side by side, as tables and plots."""
    from kinegait.batch.settings import check_settings
    from kinegait.evaluation import METHODS
    from kinegait.evaluation import evaluate as run_study
    from kinegait.evaluation.report import FILES, SUMMARY

    names = METHODS if methods is None else methods.lower().replace(",", " ").split()
    chosen: dict[str, Any] = {name: name for name in names}
    for file in similarity:
        chosen[str(file) if file.stem in chosen else file.stem] = file
    for name in FILES:
        refuse_to_overwrite(
            output / name, "an evaluation", [data, probes, *similarity], known_by=output / SUMMARY
        )
    with checking_the_call():
        check_settings({"fps": fps})
        evaluation = run_study(
            data, probes, protocol=protocol, methods=chosen, jobs=jobs, progress=True, fps=fps
        )
    click.echo(evaluation)
    evaluation.save(output)
    click.echo(f"\nTables and plots are in {output}")
    messages = Messages()
    for path, reason in evaluation.failures[["path", "reason"]].drop_duplicates().to_numpy():
        messages.fail(path, reason)
    messages.show()
