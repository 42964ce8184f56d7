"""The score that only a given share of strangers reach.

Each enrolled walk is a stranger to everyone else, so the gallery shows how high its own strangers score.
By any one set of features, a stranger's score falls short of a perfect match by a gap whose logarithm is
close to Gaussian. That carries the few strangers whom a gallery shows on to rarer ones.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kinegait.conventions import Floats
from kinegait.recognition.matching import Matcher
from kinegait.recognition.population import Population, group_means, shipped_population

# At most this many enrolled walks are tried. A share is read off them if it holds at least so many.
TRIALS, LEAST_IN_TAIL = 1000, 25
BATCH = 100
# The standard deviation of the log gap between two people: much the same for every set of features.
SPREAD = 0.43


@dataclass(frozen=True, eq=False)
class Strangers:
    """perfect: [set] what a person's mean signature scores against themselves, on average.

    gaps: [set, trial walk] the log gap of its best score among the other people.
    pair_gaps: [set] in the population, the usual log gap between two people.
    """

    perfect: Floats
    gaps: Floats
    pair_gaps: Floats
    enrolled: int

    @classmethod
    def fit(
        cls,
        matcher: Matcher,
        signatures: Floats,
        subjects: NDArray[Any],
        population: Population | None = None,
    ) -> Self:
        _, person, means = group_means(signatures, subjects)
        perfect = perfect_scores(matcher, means)
        trials = np.random.default_rng(0).permutation(len(person))[:TRIALS]
        best = []
        for batch in np.split(trials, range(BATCH, len(trials), BATCH)):
            scores = matcher.scores_by_set(signatures[batch])
            scores[:, np.arange(len(batch)), person[batch]] = -np.inf
            best.append(scores.max(axis=2))
        pair_gaps = (population or shipped_population()).pair_gaps[str(signatures.shape[1])]
        return cls(perfect, log_gaps(perfect, np.hstack(best)), np.array(pair_gaps), len(means))

    def threshold(self, false_accept: float) -> float:
        if not 0 < false_accept < 1:
            return np.inf if false_accept <= 0 else -np.inf
        middle = self.pair_gaps
        if others := self.enrolled - 1:
            share = max(false_accept, min(0.5, LEAST_IN_TAIL / self.gaps.shape[1]))
            own = np.quantile(self.gaps, share, axis=1) - SPREAD * _deviate(share, others)
            # The population counts as one more person, which steadies the smallest galleries.
            middle = (others * own + middle) / self.enrolled
        by_set = self.perfect - np.exp(middle + SPREAD * _deviate(false_accept, self.enrolled))
        # A score is a mean over the sets, of which one outweighs the rest.
        return float(by_set.max() - np.log(len(by_set)))


def perfect_scores(matcher: Matcher, means: Floats) -> Floats:
    """[set], from some of the people's `means`."""
    few = np.arange(0, len(means), len(means) // BATCH + 1)
    return matcher.scores_by_set(means[few])[:, np.arange(len(few)), few].mean(axis=1, dtype=float)


def log_gaps(perfect: Floats, scores: Floats) -> Floats:
    """[set, comparison]"""
    return np.log(np.maximum(perfect[:, None] - scores, 1))


def _deviate(share: float, people: int) -> float:
    """In standard deviations, the gap that `share` of strangers get below with one of so many `people`."""
    return NormalDist().inv_cdf(max(-np.expm1(np.log1p(-share) / people), 1e-300))
