"""`kinegait demo`."""

from pathlib import Path

import click

VIDEO, PLOT = "simulated_walk.mp4", "recovered_angles.png"


@click.command()
@click.option(
    "-o",
    "--output",
    default="kinegait-demo",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder to write to.",
)
def demo(output: Path) -> None:
    """Render a walker with a stiff left knee, analyse the video, and hold the result against the truth."""
    import kinegait
    from kinegait import export, files
    from kinegait.conventions import JOINTS, SIDES
    from kinegait.display.figures import recovery_figure
    from kinegait.export.pictures import stride_strip
    from kinegait.simulate import simulate

    if any(output.glob("[!.]*")) and not (output / VIDEO).exists():
        raise click.UsageError(
            f"{output} holds other files, which the demo might replace. Name a new folder."
        )

    click.echo("Rendering a walker with a stiff left knee ...")
    clip = simulate(stiff_knee="left", size=(854, 480))
    export.write_video(output / VIDEO, clip.frames(), clip.scenario.fps)
    files.write_csv(output / "true_angles.csv", clip.angles)

    click.echo("Analysing the video (the first run also compiles, which takes a while) ...")
    analysis = kinegait.extract(output / VIDEO, height_m=clip.scenario.height_m)
    analysis.save(output)

    click.echo("Drawing the plot, the report and the overlay ...")
    figure = recovery_figure(analysis, clip.angles, list(stride_strip(analysis, None).values()))
    with files.atomic_path(output / PLOT) as draft:
        figure.savefig(draft, dpi=110)
    export.write_extras(analysis, output, report=True, overlay=True)

    click.echo("\nMean error in degrees")
    for joint in JOINTS:
        columns = [f"{side}_{joint}_deg" for side in SIDES]
        errors = analysis.angles.set_index("frame")[columns] - clip.angles[columns]
        click.echo(f"{joint:<8}{errors.abs().mean().mean():.1f}")
    click.echo(f"\nSee {PLOT}, report.html, overlay.webm and angles.csv in {output}")
