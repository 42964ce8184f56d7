"""Recognition measures against cases worked on paper, and against scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score, top_k_accuracy_score

from kinegait.evaluation import Scores, measures

PEOPLE = np.array(list("abc"))


@pytest.fixture
def small():
    """Ranks 1, 2 and 3, a failure, and an impostor."""
    values = [[9, 2, 1], [8, 7, 3], [6, 5, 4], [np.nan] * 3, [0, 0, 0]]
    return Scores(np.array(values), np.array(list("abcaz")), PEOPLE)


@pytest.fixture
def large():
    random = np.random.default_rng(0)
    subjects, people = np.arange(120) % 8, np.arange(8)
    return Scores(random.normal(size=(120, 8)) + 1.5 * (subjects[:, None] == people), subjects, people)


def test_a_failure_is_a_miss_at_every_rank_and_an_impostor_has_none(small):
    assert small.ranks.tolist() == [1, 2, 3, np.inf]
    assert measures.cumulative_match(small).tolist() == [0.25, 0.5, 0.75]


def test_a_person_whose_walks_all_failed_is_missed_and_outranks_nobody():
    scores = Scores(np.array([[np.nan, -5, -9], [np.nan, -5, -9]]), np.array(["a", "b"]), PEOPLE)
    assert scores.ranks.tolist() == [np.inf, 1]
    assert (scores.failures_to_enrol, scores.failures_to_acquire) == (1, 0)


def test_equal_scores_land_at_chance():
    scores = Scores(np.zeros((3, 3)), PEOPLE, PEOPLE)
    assert measures.rank_rate(scores) == pytest.approx(1 / 3)
    assert measures.equal_error_rate(scores) == 0.5


def test_equal_error_rate_counts_a_failure_as_a_false_reject(small):
    # Accepting from 4 up rejects only the failure, 1 of 4, but lets in 3 impostors of 9. Just above 4,
    # false rejects jump to 2 of 4, so the curves cross at 3 of 9.
    assert measures.equal_error_rate(small) == pytest.approx(1 / 3)
    assert measures.roc(small)[1][-1] == 0.75


def test_agrees_with_scikit_learn(large):
    assert measures.rank_rate(large) == accuracy_score(large.subjects, large.values.argmax(axis=1))
    assert measures.rank_rate(large, 3) == top_k_accuracy_score(large.subjects, large.values, k=3)
    false_accepts, true_accepts = measures.roc(large)
    area = roc_auc_score(large.genuine.ravel(), large.values.ravel())
    assert np.trapezoid(true_accepts, false_accepts) == pytest.approx(area)


def test_rate_by_gallery_size_is_the_mean_over_every_smaller_gallery(large):
    for size in (1, 3, 8):
        wins = [
            all(row[subject] > row[other] for other in others)
            for row, subject in zip(large.values, large.subjects, strict=True)
            for others in combinations(set(range(8)) - {subject}, size - 1)
        ]
        assert measures.rate_by_gallery_size(large)[size - 1] == pytest.approx(np.mean(wins))


def test_intervals_widen_when_one_persons_walks_fail_together():
    subjects, people = np.repeat(np.arange(10), 20), np.arange(10)
    genuine = subjects[:, None] == people

    def interval(missed):
        return measures.rank_interval(Scores(genuine * np.where(missed, -1.0, 1)[:, None], subjects, people))

    assert interval(np.arange(200) % 2 == 0) == (0.5, 0.5)
    assert interval(subjects % 2 == 0) == pytest.approx((0.2, 0.8))


def test_equal_error_interval_surrounds_the_rate(large):
    low, high = measures.equal_error_interval(large)
    assert low < measures.equal_error_rate(large) < high < low + 0.15
