"""`kinegait extract`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from kinegait.cli.corrections import PAGE_OPTIONS, correction_options, page_options
from kinegait.cli.messages import Messages
from kinegait.cli.options import (
    EXISTING_FILE,
    checking_the_call,
    fps_option,
    inputs_argument,
    jobs_option,
    output_folder_option,
)


@click.command()
@inputs_argument
@output_folder_option
@fps_option
@click.option("--height-m", type=float, help="The walker's height in metres, for lengths and speeds.")
@click.option(
    "--background", type=EXISTING_FILE, help="A picture or clip of the empty scene, if you have one."
)
@click.option("--template", type=EXISTING_FILE, help="A motion template from `kinegait template build`.")
@click.option(
    "--first-strike",
    type=click.Choice(["left", "right"], case_sensitive=False),
    help="The leg of the first reported heel strike, where you know better than the picture.",
)
@click.option("--person", default=1, help="Whom to follow of several at once: 1 is the nearest, 2 the next.")
@click.option("--mirrored", is_flag=True, help="The picture is a mirror image, as from a selfie camera.")
@click.option(
    "--masks/--scene", "shows_masks", default=None, help="What the pictures show.  [default: guessed]"
)
@click.option("--interlaced/--progressive", default=None, help="How it was filmed.  [default: guessed]")
@click.option("--keep-repeats", is_flag=True, help="Also fit frames that look like the one before.")
@correction_options
@click.option("--reset", is_flag=True, help="First undo the corrections that a saved result has.")
@click.option("--report", is_flag=True, help="Also write report.html.")
@page_options
@click.option("--overlay", is_flag=True, help="Also write overlay.webm: the fitted legs over the input.")
@click.option(
    "--export", "formats", multiple=True, metavar="csv,mot,trc,c3d", help="Also write these formats."
)
@click.option(
    "--opensim-model",
    metavar="rajagopal|gait2392|FILE.osim",
    help="The model for .mot files. A file is copied, with its joints' ranges widened to fit the walks."
    "  [default: rajagopal]",
)
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
def extract(
    inputs: tuple[str, ...],
    output: Path,
    reset: bool,
    report: bool,
    overlay: bool,
    formats: tuple[str, ...],
    opensim_model: str | None,
    jobs: int,
    scheduler: str | None,
    **settings: Any,
) -> None:
    """Measure joint angles, heel strikes and gait parameters.

    An INPUT is a video, a folder or archive of frames or silhouettes, an array file, a data set's root
    folder, or a manifest (CSV). Inputs whose results are up to date are skipped. A saved result that lies
    in the output folder is corrected in place.
    """
    # As they load, NumPy and OpenCV each start threads for BLAS, which spin for a while and are never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from kinegait.batch.extras import check_exports
    from kinegait.batch.output import OutputFolder
    from kinegait.batch.settings import prepare_inputs
    from kinegait.batch.workers import connect

    chosen = sorted({name for names in formats for name in names.lower().replace(",", " ").split()})
    page = {name: value for name in PAGE_OPTIONS if (value := settings.pop(name)) is not None}
    extras = {"report": report or bool(page), "overlay": overlay, "formats": chosen} | page
    if opensim_model and "mot" not in chosen:
        raise click.UsageError("--opensim-model is for .mot files. Add --export mot.")
    model = opensim_model or "rajagopal"
    if "mot" in chosen:
        extras["opensim_model"] = str(Path(model).absolute()) if Path(model).is_file() else model
    with ExitStack() as stack:
        with checking_the_call():
            found = prepare_inputs(inputs, settings)
            check_exports(found, chosen, model)
            if scheduler:
                connect(scheduler).close()
            folder = stack.enter_context(OutputFolder.open(output, found))
        outcomes = folder.fill(extras, reset=reset, jobs=jobs, scheduler=scheduler)

    measured = sum(outcome.ok for outcome in outcomes)
    click.echo(f"{measured} of {len(outcomes)} inputs gave a result. See {output / 'index.csv'}")
    Messages(outcomes).show()
