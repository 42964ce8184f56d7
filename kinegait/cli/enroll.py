"""`kinegait enroll`."""

from pathlib import Path

import click

from kinegait.cli.options import (
    checking_the_call,
    exit_if_failed,
    fps_option,
    jobs_option,
    output_file_option,
)
from kinegait.cli.recognising import FEATURES, FEATURES_HELP, Failures


@click.command()
@click.argument("inputs", nargs=-1, metavar="MANIFEST...")
@output_file_option
@click.option("--features", type=FEATURES, help=f"{FEATURES_HELP}  [default: the gallery's own, else full]")
@click.option("--subject", help="Whose walks these are, for inputs that no manifest names.")
@click.option("--remove", multiple=True, metavar="SUBJECT", help="Forget this person first. May be repeated.")
@fps_option
@jobs_option
def enroll(
    inputs: tuple[str, ...],
    output: Path,
    features: str | None,
    subject: str | None,
    remove: tuple[str, ...],
    fps: float | None,
    jobs: int | None,
) -> None:
    """Add people to a gallery, which is made if it does not exist, or remove them.

    A MANIFEST is a CSV with the columns path and subject. One walk a person is enough; more are better.
    A gait signature is biometric data: enrol only people who have agreed to it.
    """
    from kinegait.batch import check_settings
    from kinegait.recognition import Gallery
    from kinegait.recognition.measuring import labelled_inputs

    if not inputs and not remove:
        raise click.UsageError("Give a manifest of people to add, or --remove SUBJECT.")
    with checking_the_call():
        check_settings({"fps": fps})
        found = labelled_inputs(inputs, subject)
        # A trial, so that a wrong name or file is found before the measuring.
        features = Gallery.load_or_new(output, features).remove(*remove).layout.features
    failures = Failures()
    new = Gallery(features).enroll(found, on_failure=failures, jobs=jobs, progress=True, fps=fps)
    if remove and failures:
        failures(str(output), "Left as it was: nobody is removed unless every input can be measured.")
        exit_if_failed(failures)
    if new.people or remove:
        with Gallery.editing(output, features) as gallery:
            gallery.remove(*remove).add(new.subjects.tolist(), new.signatures)
        click.echo(f"{output} holds {len(gallery.subjects)} walks of {len(gallery.people)} people.")
    for missing in sorted({str(item.subject) for item in found} - set(new.people)):
        failures(missing, "Nothing was enrolled: none of these walks could be measured.")
    exit_if_failed(failures)
