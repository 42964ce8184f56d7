"""The matcher and its learning, on people drawn from the shipped statistics."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.model_selection import cross_val_score

from kinegait.recognition import GaitMatcher, Gallery, Layout, learn_population, matching
from kinegait.recognition.features import UNCERTAINTY
from kinegait.recognition.matching import Matcher
from kinegait.recognition.population import shipped_population, speed_terms

POPULATION = shipped_population()
DYNAMIC = POPULATION.dynamic_size


def draw(random, covariance, *shape):
    return random.normal(size=(*shape, len(covariance))) @ np.linalg.cholesky(covariance).T


def crowd(people, sessions, seed=0):
    """[session, person, feature], a walk a session."""
    random = np.random.default_rng(seed)
    drawn = draw(random, POPULATION.between, people) + draw(
        random, POPULATION.session + POPULATION.within, sessions, people
    )
    drawn += POPULATION.mean
    return drawn + (speed_terms(drawn[..., DYNAMIC - 1].ravel()) @ POPULATION.speed_effect).reshape(
        drawn.shape
    )


def names(count):
    return [f"{number:03}" for number in range(count)]


def with_uncertainty(signatures, times=(1, 1, 1)):
    columns = np.broadcast_to([*(POPULATION.usual_sd_deg * times), 2, 0], (len(signatures), len(UNCERTAINTY)))
    return np.hstack([signatures, columns])


def rank_one(matcher, probes, groups=None):
    return np.mean(matcher.scores(probes, groups).argmax(axis=1) == np.arange(len(matcher.people)))


def test_with_gaussian_tails_a_score_is_the_log_likelihood_ratio(monkeypatch):
    monkeypatch.setattr(matching, "DEGREES_OF_FREEDOM", 1e7)
    monkeypatch.setitem(matching.PART_WEIGHTS, "trunk", 1)
    enrolled, probes = crowd(3, 2)[..., :DYNAMIC]
    between = POPULATION.between[:DYNAMIC, :DYNAMIC]
    total = between + (POPULATION.session + POPULATION.within)[:DYNAMIC, :DYNAMIC]
    centre = POPULATION.at_usual_speed(enrolled).mean(axis=0)
    pair = (POPULATION.at_usual_speed(np.array([enrolled[0], probes[0]])) - centre).ravel()
    units = np.tile(np.sqrt(np.diag(between)), 2)
    same, different = (
        multivariate_normal.logpdf(
            pair / units, cov=np.block([[total, shared], [shared, total]]) / np.outer(units, units)
        )
        for shared in (between, 0 * between)
    )
    assert Matcher(enrolled, names(3)).scores(probes)[0, 0] == pytest.approx(same - different, rel=1e-3)


def test_other_clothes_do_not_make_full_worse_than_dynamic():
    enrolled, probes = crowd(300, 2)
    clothes = np.concatenate([POPULATION.parts[part] for part in ("head", "torso", "legs", "shoes")])
    probes[:, clothes] = np.roll(probes[:, clothes], 1, axis=0)  # and of someone else who is enrolled
    full = rank_one(Matcher(enrolled, names(300)), probes)
    assert full >= rank_one(Matcher(enrolled[:, :DYNAMIC], names(300)), probes[:, :DYNAMIC]) > 0.5


def test_missing_features_cost_only_the_walks_that_lack_them():
    enrolled, probes = crowd(100, 2)[..., :DYNAMIC]
    whole = Matcher(enrolled, names(100)).scores(probes)
    ankle = np.char.startswith(POPULATION.names[:DYNAMIC], "ankle_")
    enrolled[:20, ankle] = probes[10:30, ankle] = np.nan
    scores = Matcher(enrolled, names(100)).scores(probes)
    assert scores[30:, 20:] == pytest.approx(whole[30:, 20:], abs=1)
    assert np.mean(scores[:30].argmax(axis=1) == np.arange(30)) >= 0.5


def test_an_uncertain_joint_counts_less():
    enrolled, probes = crowd(200, 2)[..., :DYNAMIC]
    ankle = np.char.startswith(POPULATION.names[:DYNAMIC], "ankle_")
    probes[:, ankle] += 4 * draw(np.random.default_rng(1), POPULATION.session, 200)[:, :DYNAMIC][:, ankle]
    matcher = Matcher(enrolled, names(200))
    assert rank_one(matcher, with_uncertainty(probes, (1, 1, 2))) > rank_one(matcher, probes) + 0.03


def test_passes_together_beat_one_even_if_another_is_wild():
    enrolled, *passes = crowd(200, 5)[..., :DYNAMIC]
    passes[0] = POPULATION.mean[:DYNAMIC] + 5 * (passes[0][::-1] - POPULATION.mean[:DYNAMIC])
    matcher = Matcher(enrolled, names(200))
    assert rank_one(matcher, np.vstack(passes), np.tile(np.arange(200), 4)) > rank_one(matcher, passes[1])


def test_learning_recovers_the_statistics_that_made_the_walks():
    learnt = learn_population(np.concatenate(crowd(60, 6)), np.tile(names(60), 6), POPULATION.names, "drawn")
    noise = np.diag(POPULATION.session + POPULATION.within)
    assert np.median(np.diag(learnt.between) / (np.diag(POPULATION.between) + noise / 6)) == pytest.approx(
        1, abs=0.15
    )
    assert np.median(np.diag(learnt.session + learnt.within) / noise) == pytest.approx(1, abs=0.15)
    assert learnt.speed_effect[0, 4] == pytest.approx(POPULATION.speed_effect[0, 4], rel=0.25)
    assert learnt.impostors.keys() == {"dynamic", "full"}


@pytest.mark.parametrize("features", ["dynamic", "full"])
@pytest.mark.parametrize(("people", "walks"), [(1, 1), (6, 1), (60, 3), (1000, 1)])
@pytest.mark.parametrize("camera", [0, 1])
def test_impostors_are_accepted_at_no_more_than_twice_the_rate_asked_for(features, people, walks, camera):
    """With `camera`, everyone is shifted alike, by as much as a session shifts one person."""
    size, shift = len(Layout(features).names), camera * draw(np.random.default_rng(2), POPULATION.session)
    gallery = Gallery(features).add(
        names(people) * walks, (np.concatenate(crowd(people, walks)) + shift)[:, :size]
    )
    impostors = (crowd(400, 1, seed=1)[0] + shift)[:, :size]
    shares = [gallery.match(impostors, 1, rate)["accepted"].mean() for rate in (0.02, 0.3)]
    assert shares[0] <= 0.04 and shares[1] <= 0.6


def test_the_enrolled_get_in_unless_no_false_accept_is_allowed():
    enrolled, probes = crowd(30, 2)
    gallery = Gallery().add(names(30), enrolled)
    shares = [gallery.match(probes, 1, rate)["accepted"].mean() for rate in (0, 0.01, 1)]
    assert shares[0] == 0 and shares[1] > 0.5 and shares[2] == 1


def test_shuffled_columns_are_refused():
    table = pd.DataFrame(crowd(3, 1)[0], columns=POPULATION.names)
    assert GaitMatcher().fit(table, names(3)).predict(table).tolist() == names(3)
    with pytest.raises(ValueError, match="where the feature hip_mean belongs"):
        GaitMatcher().fit(table.iloc[:, ::-1], names(3))
    with pytest.raises(ValueError, match="same order"):
        GaitMatcher().fit(table, names(3)).predict(table.iloc[:, ::-1])


@pytest.mark.parametrize("subjects", [names(4), [0, 1, 2, 3], [-1, 0, 1, 2], np.array(names(4), object)])
def test_an_empty_row_is_one_miss_in_a_cross_validation(subjects):
    walks = np.tile(crowd(4, 1)[0], (3, 1))
    walks[0] = np.nan
    assert cross_val_score(GaitMatcher(), walks, np.tile(subjects, 3), cv=3).tolist() == [0.75, 1, 1]
