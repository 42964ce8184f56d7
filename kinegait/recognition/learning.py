"""Learning a `Population` from many people's walks."""

from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinegait.conventions import Floats
from kinegait.recognition.matching import Matcher
from kinegait.recognition.population import (
    STRIDE,
    Population,
    at_usual_speed,
    group_means,
    robust_scatter,
    speed_terms,
)
from kinegait.recognition.strangers import SPREAD, log_gaps, perfect_scores

# In body heights. No outline repeats more closely than this, whatever one data set may suggest.
LEAST_SHAPE_SD = 0.0005
# Other people can be this much more alike than those learnt from, as a log gap, and most of all in shape
# (CASIA-A's against CASIA-C's). A gallery of one or two cannot show it, so it is assumed.
ALIKE_IN_MOTION, ALIKE_IN_SHAPE = 0.2, 0.6
# Only the closest pairs of people matter for a false accept.
CLOSE_PAIRS = 0.05
FOLDS = 4


def learn_population(signatures: Floats, subjects: NDArray[Any], names: list[str], origin: str) -> Population:
    """From full signatures [walk, feature] of twenty people or more, each at several speeds."""
    whole = np.isfinite(signatures).all(axis=1)
    signatures, subjects = signatures[whole], subjects[whole]
    population = _moments(signatures, subjects, names, origin)
    # People whom the statistics have seen lie further apart, so each fold is tried on those of the others.
    fold = np.unique(subjects, return_inverse=True)[1] % FOLDS
    gaps: dict[int, list[Floats]] = {population.dynamic_size: [], len(names): []}
    for unseen in fold == np.arange(FOLDS)[:, None]:
        learnt = _moments(signatures[~unseen], subjects[~unseen], names, origin)
        for size, found in gaps.items():
            found.append(_pair_gaps(signatures[unseen, :size], subjects[unseen], learnt))
    pair_gaps = {}
    for size, found in gaps.items():
        middle = np.quantile(np.hstack(found), CLOSE_PAIRS, axis=1) - SPREAD * NormalDist().inv_cdf(
            CLOSE_PAIRS
        )
        margin = ALIKE_IN_MOTION if size == population.dynamic_size else ALIKE_IN_SHAPE
        pair_gaps[str(size)] = np.round(middle - margin, 3).tolist()
    return replace(population, pair_gaps=pair_gaps)


def _pair_gaps(signatures: Floats, subjects: NDArray[Any], population: Population) -> Floats:
    """[set, pair] of every walk against every other person, enrolled by their first walk."""
    people, first = np.unique(subjects, return_index=True)
    matcher = Matcher.fit(signatures[first], people, population)
    scores = matcher.scores_by_set(signatures)[:, subjects[:, None] != people]
    return log_gaps(perfect_scores(matcher, signatures[first]), scores)


def _moments(signatures: Floats, subjects: NDArray[Any], names: list[str], origin: str) -> Population:
    place = names.index(STRIDE)
    usual_stride = signatures[:, place].mean()

    def about_own_mean(values: Floats) -> Floats:
        _, person, means = group_means(values, subjects)
        return values - means[person]

    # Within each person, so that what long-striding people have in common is not put down to speed.
    terms = speed_terms(signatures[:, place] - usual_stride)
    speed_effect = np.linalg.lstsq(about_own_mean(terms), about_own_mean(signatures))[0]
    speed_effect[:, place] = 0
    levelled = at_usual_speed(signatures, speed_effect, usual_stride, place)
    means, residuals = group_means(levelled, subjects)[2], about_own_mean(levelled)
    freedom = len(signatures) - len(means)
    floor = np.where(np.arange(len(names)) > place, LEAST_SHAPE_SD**2, 0)
    within = residuals.T @ residuals / freedom + np.diag(floor)
    for _ in range(2):
        within = robust_scatter(residuals, within, place + 1) / freedom + np.diag(floor)
    between = means.var(axis=0, ddof=1) + floor
    return Population(origin, names, levelled.mean(axis=0), speed_effect, between, within, freedom, {})
