"""The matcher, strangers, the gallery's file, and the commands that use them."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import multivariate_normal

from kinegait import InputError
from kinegait.cli import main
from kinegait.recognition import Gallery, Layout, learn_population, matching
from kinegait.recognition.matching import Matcher
from kinegait.recognition.population import shipped_population, speed_terms
from kinegait.simulate import simulate

POPULATION = shipped_population()
DYNAMIC = POPULATION.dynamic_size


def crowd(people, walks, seed=0):
    """[walk, person, feature] drawn from the shipped statistics."""
    random = np.random.default_rng(seed)
    means = random.normal(POPULATION.mean, np.sqrt(POPULATION.between), (people, len(POPULATION.mean)))
    drawn = means + random.multivariate_normal(0 * POPULATION.mean, POPULATION.within, (walks, people))
    strides = drawn[..., DYNAMIC - 1].ravel() - POPULATION.mean[DYNAMIC - 1]
    return drawn + (speed_terms(strides) @ POPULATION.speed_effect).reshape(drawn.shape)


def names(count):
    return [f"{number:03}" for number in range(count)]


def test_a_score_is_the_log_likelihood_ratio(monkeypatch):
    monkeypatch.setattr(matching, "MOTION_TRUST", 1)
    mean, within = POPULATION.mean[:DYNAMIC], POPULATION.within[:DYNAMIC, :DYNAMIC]
    between = np.diag(POPULATION.between[:DYNAMIC])
    enrolled, probe = crowd(1, 2)[:, 0, :DYNAMIC]
    enrolled[-1] = probe[-1] = mean[-1]
    scale = np.sqrt(np.diag(between))

    def log_density(covariance):
        units = np.r_[scale, scale]
        pair = np.r_[enrolled - mean, probe - mean] / units
        return multivariate_normal.logpdf(pair, cov=covariance / np.outer(units, units))

    total = between + within
    same, different = (np.block([[total, shared], [shared, total]]) for shared in (between, 0 * between))
    score = Matcher.fit(enrolled[None], np.array(["a"])).scores(probe[None])[0, 0]
    assert score == pytest.approx(log_density(same) - log_density(different), rel=1e-3)


def test_a_coat_does_not_hide_anyone():
    enrolled, probes = crowd(200, 2)
    probes += 0.05 * np.char.startswith(POPULATION.names, "torso_")
    matches = Gallery().add(names(200), enrolled).match(probes, top=1)
    assert matches["subject"].tolist() == names(200)


def test_missing_features_cost_only_the_walks_that_lack_them():
    enrolled, probes = crowd(100, 2)[..., :DYNAMIC]
    whole = Matcher.fit(enrolled, np.arange(100)).scores(probes)
    ankle = np.char.startswith(POPULATION.names[:DYNAMIC], "ankle_")
    enrolled[:20, ankle] = probes[10:30, ankle] = np.nan
    scores = Matcher.fit(enrolled, np.arange(100)).scores(probes)
    assert scores[30:, 20:] == pytest.approx(whole[30:, 20:], abs=0.01)
    assert np.mean(scores[:30].argmax(axis=1) == np.arange(30)) >= 0.9


def test_learning_recovers_the_statistics_that_made_the_walks():
    walks = crowd(120, 6)
    learnt = learn_population(np.concatenate(walks), np.tile(names(120), 6), POPULATION.names, "drawn")
    assert np.median(learnt.between / POPULATION.between) == pytest.approx(1, abs=0.15)
    assert np.median(np.diag(learnt.within) / np.diag(POPULATION.within)) == pytest.approx(1, abs=0.15)
    assert learnt.speed_effect[0, 3] == pytest.approx(POPULATION.speed_effect[0, 3], rel=0.2)


@pytest.mark.parametrize("features", ["dynamic", "full"])
@pytest.mark.parametrize(("people", "walks"), [(60, 1), (60, 3), (1500, 1)])
def test_strangers_are_accepted_at_about_the_rate_asked_for(features, people, walks):
    size = len(Layout(features).names)
    gallery = Gallery(features).add(names(people) * walks, np.concatenate(crowd(people, walks))[:, :size])
    strangers = crowd(2000, 1, seed=1)[0, :, :size]
    shares = [gallery.match(strangers, 1, rate)["accepted"].mean() for rate in (0, 0.05, 0.3, 1)]
    assert shares[0] == 0 and shares[1] < 0.09 and 0.15 < shares[2] < 0.45 and shares[3] == 1


def test_one_person_with_one_walk_is_a_gallery():
    enrolled, probes = crowd(100, 2)
    accepted = Gallery().add(["007"], enrolled[:1]).match(probes)["accepted"]
    assert accepted.tolist() == [True] + [False] * 99


def test_the_file_gives_back_the_same_matches_and_holds_no_pickle(tmp_path):
    enrolled, probes = crowd(5, 2)
    gallery = Gallery().add(["007", "7", "Zoë", "=1+1", "NA"], enrolled)
    gallery.save(tmp_path / "people.gallery")
    assert [path.name for path in tmp_path.iterdir()] == ["people.gallery"]
    assert dict(np.load(tmp_path / "people.gallery", allow_pickle=False))["format_version"] == 1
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
        ({"names": ["other"]}, "another version"),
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


def test_real_people_whom_the_statistics_have_not_seen(shared_data):
    folder = shared_data / "casia_a"
    matches = Gallery().enroll(folder / "gallery.csv", jobs=1).identify(folder / "probes.csv", top=1, jobs=1)
    assert (matches["subject"] == matches["path"].str.split("/").str[0]).sum() >= 15
