"""ASFFS and its criterion."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from kinegait.recognition import ASFFS
from kinegait.recognition.selection import NeighbourCriterion


def criterion(samples, classes):
    scorer = NeighbourCriterion(np.asarray(samples, float), np.asarray(classes))
    return scorer.score(scorer.distances(frozenset(range(np.shape(samples)[1]))))


def plain_criterion(samples, classes):
    scores = []
    for place, (sample, own) in enumerate(zip(samples, classes, strict=True)):
        size = np.sum(classes == own)
        nearest = [other for other in np.argsort(np.linalg.norm(samples - sample, axis=1)) if other != place]
        weights = [(size - i) ** 2 for i in range(1, size)]
        if weights:
            scores.append(np.average(classes[nearest[: size - 1]] == own, weights=weights))
    return np.mean(scores)


def test_criterion_of_a_case_worked_on_paper():
    # The two nearest weigh 4 and 1. At 3 both are wrong, at 4.5 the first, elsewhere the second.
    expected = (4 / 5 + 4 / 5 + 0 + 1 / 5 + 4 / 5 + 4 / 5) / 6
    assert criterion([[0], [1], [3], [4.5], [9], [11]], [0, 0, 1, 0, 1, 1]) == pytest.approx(expected)


def test_criterion_matches_its_plain_twin_with_uneven_classes():
    classes = np.repeat(np.arange(5), [1, 2, 5, 8, 14])
    samples = np.random.default_rng(0).normal(size=(30, 4)) + classes[:, None] / 2
    assert criterion(samples, classes) == pytest.approx(plain_criterion(samples, classes))


def test_a_constant_feature_earns_nothing_from_the_order_of_rows():
    assert criterion(np.ones((6, 1)), [0, 0, 1, 1, 2, 2]) == 0


def test_finds_the_informative_features_among_noise():
    random = np.random.default_rng(1)
    classes = np.arange(120) % 20
    samples = random.normal(size=(120, 40))
    samples[:, [3, 17, 28]] += 3 * random.normal(size=(20, 3))[classes]
    selector = ASFFS(3).fit(samples / samples.std(axis=0), classes)
    assert selector.get_feature_names_out().tolist() == ["x3", "x17", "x28"]


def test_floats_back_from_the_best_single_feature_to_a_better_pair():
    random = np.random.default_rng(2)
    classes, shared = np.arange(80) % 2, random.normal(0, 0.7, 80)
    # The noise of the first two cancels out when both are known.
    alone = classes + random.normal(0, 0.45, 80)
    samples = np.column_stack([classes + shared, classes - shared, alone, *random.normal(size=(3, 80))])
    selector = ASFFS(2).fit(samples, classes)
    best = max(combinations(range(6), 2), key=lambda pair: plain_criterion(samples[:, pair], classes))
    assert selector.subsets_[1] == [2]
    assert selector.subsets_[2] == list(best) == [0, 1]


def test_one_walk_a_person_is_refused_with_a_way_out():
    with pytest.raises(ValueError, match="GaitMatcher"):
        ASFFS().fit(np.eye(4), list("abcd"))


@parametrize_with_checks([ASFFS()])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)
