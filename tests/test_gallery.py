"""The gallery's file, and the commands that use it."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from test_matching import crowd, names

import kinegait
from kinegait import InputError, NoWalkError
from kinegait.cli import main
from kinegait.recognition import Gallery, Layout
from kinegait.simulate import simulate


def test_the_file_gives_back_the_same_matches_and_holds_no_pickle(tmp_path):
    enrolled, probes = crowd(5, 2)
    gallery = Gallery().add(["007", "7", "Zoë", "=1+1", "NA"], enrolled)
    gallery.save(tmp_path / "people.gallery")
    assert [path.name for path in tmp_path.iterdir()] == ["people.gallery"]
    assert dict(np.load(tmp_path / "people.gallery", allow_pickle=False))["format_version"] == 2
    pd.testing.assert_frame_equal(
        Gallery.load(tmp_path / "people.gallery").match(probes), gallery.match(probes)
    )


def test_a_removed_person_leaves_no_trace(tmp_path):
    walks, subjects = np.concatenate(crowd(4, 2)), np.array(names(4) * 2)
    everyone = Gallery().add(subjects, walks)
    everyone.save(tmp_path / "all")
    Gallery.load(tmp_path / "all").remove("002").save(tmp_path / "removed")
    Gallery().add(subjects[subjects != "002"], walks[subjects != "002"]).save(tmp_path / "never")
    np.testing.assert_equal(*(dict(np.load(tmp_path / name)) for name in ("removed", "never")))
    with pytest.raises(InputError, match="'2' is not in the gallery"):
        everyone.remove("2")


def test_files_that_are_no_galleries_are_neither_read_nor_replaced(tmp_path):
    gallery, path = Gallery().add(names(2), crowd(2, 1)[0]), tmp_path / "file.npz"
    gallery.save(path)
    whole, content = path.read_bytes(), dict(np.load(path))
    for wrong in (b"path,subject\n", whole[: len(whole) // 2]):
        path.write_bytes(wrong)
        for action in (Gallery.load, gallery.save):
            with pytest.raises(InputError, match="not a gallery"):
                action(path)
        assert path.read_bytes() == wrong
    for change, message in (
        ({"subjects": np.array([{}], object)}, "not a gallery"),
        ({"format_version": 99}, "later version"),
        ({"names": content["names"][::-1]}, "another version"),
        ({"model": "9.0"}, "model 9.0"),
        ({"subjects": ["one"]}, "damaged"),
    ):
        np.savez(path, **content | change)
        with pytest.raises(InputError, match=message):
            Gallery.load(path)


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three people, each once to the right (`a`) and once, faster, to the left (`b`)."""
    folder = tmp_path_factory.mktemp("people")
    for seed in range(3):
        np.save(folder / f"{seed}a", simulate(seed=seed, size=(480, 240)).masks)
        np.save(
            folder / f"{seed}b", simulate(seed=seed, size=(480, 240), direction="left", speed_m_s=1.4).masks
        )
    (folder / "gallery.csv").write_text("path,subject\n0a.npy,007\n1a.npy,=sum\n")
    (folder / "probes.csv").write_text("path\n0b.npy\n./1b.npy\n2b.npy\nmissing.npy\n")
    return folder


def test_enrol_identify_add_and_remove(folder, tmp_path):
    gallery, output = tmp_path / "gallery", tmp_path / "matches.csv"

    def identify():
        result = run("identify", gallery, folder / "probes.csv", "-o", output)
        assert result.exit_code == 1 and "missing.npy" in result.stderr
        matches = pd.read_csv(output, dtype={"subject": str})
        assert matches.columns.tolist() == ["path", "walk", "rank", "subject", "score", "accepted"]
        assert matches.groupby("path")["score"].is_monotonic_decreasing.all()
        return dict(matches[matches["accepted"]][["path", "subject"]].to_numpy())

    for _ in range(2):
        assert "2 walks of 2 people" in run("enroll", folder / "gallery.csv", "-o", gallery).stdout
    assert identify() == {"0b.npy": "007", "./1b.npy": "'=sum"}
    assert (
        run("enroll", folder / "2a.npy", "--subject", "new", "--remove", "007", "-o", gallery).exit_code == 0
    )
    assert identify() == {"./1b.npy": "'=sum", "2b.npy": "new"}


def test_all_passes_of_a_recording_give_one_verdict(folder, tmp_path):
    gallery, output = tmp_path / "gallery", tmp_path / "matches.csv"
    np.save(tmp_path / "both", np.concatenate([np.load(folder / f"0{way}.npy") for way in "ab"]))
    run("enroll", folder / "gallery.csv", "-o", gallery)
    for options, walks in (([], [1, 2]), (["--per-recording"], [0])):
        assert (
            run("identify", gallery, tmp_path / "both.npy", "-o", output, "--top", 1, *options).exit_code == 0
        )
        matches = pd.read_csv(output, dtype={"subject": str})
        assert matches[["walk", "subject", "accepted"]].to_numpy().tolist() == [
            [walk, "007", True] for walk in walks
        ]


def test_a_walk_that_would_fit_anyone_is_not_enrolled(folder):
    analysis = kinegait.extract(folder / "0a.npy")
    analysis.angles[analysis.angles.filter(like="_sd_deg").columns] *= 6
    with pytest.raises(NoWalkError, match="too poorly to tell anyone apart"):
        Gallery().enroll(analysis, "007")


def test_a_failed_command_keeps_the_earlier_table(folder, tmp_path):
    output = tmp_path / "signatures.csv"
    run("signature", folder / "gallery.csv", "-o", output, "--uncertainty")
    before = output.read_bytes()
    assert run("signature", tmp_path / "typo.mp4", "-o", output).exit_code == 1
    assert output.read_bytes() == before
    table = pd.read_csv(output).iloc[:, 4:]
    assert Gallery().add(["a", "b"], table).match(table, top=1)["subject"].tolist() == ["a", "b"]


def test_signature_command(folder, tmp_path):
    output = tmp_path / "signatures.csv"
    assert run("signature", folder / "gallery.csv", "-o", output, "--features", "dynamic").exit_code == 0
    table = pd.read_csv(output, dtype={"subject": str})
    assert table.columns.tolist() == ["path", "walk", "subject", "condition", *Layout("dynamic").names]
    assert table.iloc[0, :3].tolist() == ["0a.npy", 1, "007"]


def test_wrong_calls_change_nothing(folder, tmp_path):
    gallery, manifest = tmp_path / "gallery", folder / "gallery.csv"
    run("enroll", manifest, "-o", gallery)
    before = gallery.read_bytes(), manifest.read_bytes()
    for call in (
        ("enroll", manifest, "-o", manifest),
        ("enroll", manifest, "-o", gallery, "--features", "dynamic"),
        ("enroll", folder / "probes.csv", "-o", gallery),
        ("enroll", "--remove", "nobody", "-o", gallery),
        ("signature", manifest, "-o", manifest),
        ("identify", gallery, manifest, "-o", gallery),
        ("identify", manifest, manifest, "-o", tmp_path / "out.csv"),
        ("identify", gallery, manifest, "-o", tmp_path / "out.csv", "--false-accept", "5"),
    ):
        assert run(*call).exit_code == 2, call
    assert (gallery.read_bytes(), manifest.read_bytes()) == before


def test_real_people_in_both_directions(shared_data):
    folder = shared_data / "casia_a"
    matches = Gallery().enroll(folder / "gallery.csv", jobs=1).identify(folder / "probes.csv", top=1, jobs=1)
    assert (matches["subject"] == matches["path"].str.split("/").str[0]).sum() >= 15
