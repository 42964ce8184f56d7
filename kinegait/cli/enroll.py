"""`kinegait enroll`."""

from pathlib import Path

import click

from kinegait.cli.messages import Messages
from kinegait.cli.options import (
    FEATURES,
    FEATURES_HELP,
    checking_the_call,
    fps_option,
    jobs_option,
    output_file_option,
)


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
    jobs: int,
) -> None:
    """Add people to a gallery, which is made if it does not exist, or remove them.

    A MANIFEST is a CSV with the columns path and subject. One walk a person is enough; more are better.
    A gait signature is biometric data: enrol only people who have agreed to it.
    """
    from kinegait.batch.settings import check_settings
    from kinegait.recognition import Gallery
    from kinegait.recognition.measuring import labelled_inputs

    if not inputs and not remove:
        raise click.UsageError("Give a manifest of people to add, or --remove SUBJECT.")
    if not inputs and (subject or fps):
        raise click.UsageError("--subject and --fps are for inputs to add, and none is given.")
    with checking_the_call():
        check_settings({"fps": fps})
        found = labelled_inputs(inputs, subject)
        # A trial, so that a wrong name or file is found before the measuring.
        features = Gallery.load_or_new(output, features).remove(*remove).layout.features
    messages = Messages()
    new = Gallery(features).enroll(
        found, on_failure=messages.fail, on_warning=messages.warn, jobs=jobs, progress=True, fps=fps
    )
    if remove and messages.failures:
        messages.fail(str(output), "Left as it was: nobody is removed unless every input can be measured.")
        messages.show()
    if new.people or remove:
        with Gallery.editing(output, features) as gallery:
            gallery.remove(*remove).add(new.subjects.tolist(), new.rows)
        click.echo(f"{output} holds {len(gallery.subjects)} walks of {len(gallery.people)} people.")
    for missing in sorted({str(item.subject) for item in found} - set(new.people)):
        messages.fail(missing, "Nothing was enrolled: none of these walks gave a usable signature.")
    messages.show()
