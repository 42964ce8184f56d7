"""What the README, docs and examples of release 0.1.0 show still works, and what it stored still opens."""

import inspect
import pkgutil
import shutil

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.cli import main
from kinegait.recognition import Gallery

# The arguments that were shown by position, in order, and after the star those shown by name alone.
CALLS = {
    "extract": "source * fps",
    "extract_many": "inputs * jobs fps scheduler progress",
    "load": "folder",
    "batch.map_inputs": "function inputs",
    "display.plot_angles": "analysis joint ax",
    "display.plot_comparison": "before after joint side ax",
    "display.plot_cycle": "analysis joint ax",
    "display.plot_footprints": "analysis walk ax",
    "evaluation.evaluate": "data * methods",
    "evaluation.Evaluation.save": "self folder",
    "export.compare": "before after",
    "export.walk_table": "analyses",
    "export.write_c3d": "analysis folder",
    "export.write_comparison": "before after path names",
    "export.write_mot": "analysis folder",
    "export.write_overlay": "analysis path source",
    "export.write_report": "analysis path name source",
    "export.write_trc": "analysis folder",
    "files.write_csv": "path table",
    "kinematics.gait_cycles": "angles events",
    "kinematics.gait_parameters": "angles events * height_m",
    "kinematics.mean_cycle": "angles events",
    "kinematics.stride_table": "angles events",
    "recognition.ASFFS": "* n_features_to_select",
    "recognition.GaitMatcher": "population",
    "recognition.GaitSignature": "features * components on_error n_jobs",
    "recognition.Gallery": "features",
    "recognition.Gallery.add": "self subjects signatures",
    "recognition.Gallery.enroll": "self inputs subject * on_failure",
    "recognition.Gallery.identify": "self inputs * top false_accept on_failure",
    "recognition.Gallery.load": "path",
    "recognition.Gallery.match": "self signatures",
    "recognition.Gallery.remove": "self subjects",
    "recognition.Gallery.save": "self path",
    "recognition.learn_population": "",
    "silhouettes.find_passes": "recording",
    "silhouettes.Pass.resegment": "self body",
    "simulate.simulate": "* seed speed_m_s direction start_phase",
}
NAMES = [
    "NoWalkError",
    "evaluation.Scores",
    "evaluation.measures",
    "evaluation.plots",
    "simulate.hardships",
]
OPTIONS = {
    "demo": "",
    "extract": "-o --background --export --first-strike --fps --height-m --jobs --opensim-model --overlay "
    "--person --report --scheduler --template",
    "compare": "-o --height-m",
    "inspect": "-o",
    "template build": "-o",
    "signature": "-o --components --features",
    "enroll": "-o --features --remove --subject",
    "identify": "-o --false-accept --top",
    "evaluate": "-o --methods --probes --protocol --similarity",
}


@pytest.mark.parametrize(("name", "shown"), CALLS.items())
def test_a_call_takes_the_same_arguments(name, shown):
    placed, named = (part.split() for part in shown.partition("*")[::2])
    signature = inspect.signature(pkgutil.resolve_name(f"kinegait.{name}"))
    assert list(signature.parameters)[: len(placed)] == placed
    (signature.bind if shown else signature.bind_partial)(*placed, **dict.fromkeys(named))


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_where_it_was(name):
    assert pkgutil.resolve_name(f"kinegait.{name}").__name__.endswith(name.split(".")[-1])


@pytest.mark.parametrize(("words", "options"), OPTIONS.items())
def test_a_command_takes_the_same_options(words, options):
    command = main
    for word in words.split():
        command = command.get_command(click.Context(command), word)
    assert set(options.split()) <= {name for parameter in command.params for name in parameter.opts}


def test_a_result_has_every_column_and_parameter_that_it_had(shared_data, clip):
    old = shared_data / "stored_v1/results/visit"
    stored = kinegait.load(old)
    new = kinegait.extract(clip.masks, fps=30, height_m=stored.settings.height_m)
    assert set(pd.read_csv(old / "angles.csv")) <= set(new.angles)
    assert set(pd.read_csv(old / "events.csv")) <= set(new.events)
    assert set(stored.walks[0].parameters) <= set(new.walks[0].parameters)


def test_what_was_stored_serves_in_the_commands(shared_data, clip_video, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shared_data / "stored_v1", tmp_path / "stored"))
    for command in (
        "extract results -o copy --report --export csv",
        f"extract {clip_video} -o new --template walking.template.json",
        "identify casia_c.gallery results -o matches.csv",
    ):
        result = CliRunner().invoke(main, [*command.split(), "--jobs", "1"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    before, after = pd.read_csv("results/visit/angles.csv"), pd.read_csv("copy/visit/angles.csv")
    pd.testing.assert_frame_equal(after[before.columns], before)
    assert len(set(Gallery.load("casia_c.gallery").subjects)) == 28
    assert list(pd.read_csv("matches.csv")["rank"][:5]) == [1, 2, 3, 4, 5]
