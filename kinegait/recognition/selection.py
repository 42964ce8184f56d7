"""Adaptive Sequential Forward Floating Selection (Somol et al. 1999) with Bouchrika and Nixon's criterion."""

from itertools import combinations
from math import isqrt
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kinegait.conventions import Bools, Floats, Ints

Subset = frozenset[int]

# Without a wanted size, the search aims this far past its best so far, but no further than a size beyond
# which galleries are too small to tell subsets apart.
PATIENCE, AUTOMATIC_SIZE = 3, 20
# Groups are drawn from this many of the best single moves: all pairs of 100 features cost 40 times more.
SHORTLIST = 16


class NeighbourCriterion:
    """Equations 3 to 5: the share of its nearest neighbours' weight that a sample's own class holds.

    In a class of N, the i-th nearest neighbour (i < N) weighs (N - i)^2. The only sample of a class is
    not scored, but still stands in the way of others. A tie in distance counts against the sample.
    """

    def __init__(self, samples: Floats, classes: Ints) -> None:
        sizes = np.bincount(classes)[classes]
        self._scored = np.flatnonzero(sizes > 1)
        centred = samples - samples.mean(axis=0)
        self._columns = np.ascontiguousarray(centred.T / (np.abs(centred).max() or 1), dtype=np.float32)
        self._own_class = (classes[self._scored, None] == classes).astype(np.uint32)
        weights = np.maximum(sizes[self._scored, None] - np.arange(1, sizes.max()), 0) ** 2
        self._weights = weights / weights.sum(axis=1, keepdims=True) / len(self._scored)

    def distances(self, features: Subset, start: Floats | None = None) -> Floats:
        """Squared distances [scored sample, sample]. They add per feature, on top of `start`."""
        if start is None:
            start = np.zeros(self._own_class.shape, np.float32)
            start[np.arange(len(self._scored)), self._scored] = np.inf
        for feature in sorted(features):
            column = self._columns[feature]
            term = column[self._scored, None] - column
            term *= term
            start = np.add(term, start, out=term)
        return start

    def score(self, distances: Floats) -> float:
        # Positive floats sort as their bits do, so the last bit can carry the class through one fast sort.
        keys = distances.view(np.uint32) & ~np.uint32(1)
        keys |= self._own_class
        neighbours = self._weights.shape[1]
        keys.partition(neighbours, axis=1)
        hits = np.sort(keys[:, :neighbours], axis=1) & 1
        return round(float(np.vdot(hits, self._weights)), 12)


class FloatingSearch:
    """The best subset found so far of every size, and the moves that improve on them."""

    def __init__(self, criterion: NeighbourCriterion, features: list[int]) -> None:
        """`features` is in order of preference, which settles ties."""
        self.best: dict[int, tuple[float, Subset]] = {}
        self._criterion = criterion
        self._features = features
        self._scores: dict[Subset, float] = {}

    @property
    def best_size(self) -> int:
        """The smallest of the sizes that share the highest score."""
        return max(sorted(self.best), key=lambda size: self.best[size][0], default=0)

    def grow(self, subset: Subset, largest_group: int) -> Subset:
        outside = [feature for feature in self._features if feature not in subset]
        return (
            self._improve(subset, outside, min(largest_group, len(outside))) or self.best[len(subset) + 1][1]
        )

    def shrink(self, subset: Subset, largest_group: int) -> Subset | None:
        inside = [feature for feature in reversed(self._features) if feature in subset]
        return self._improve(subset, inside, min(largest_group, len(inside) - 1))

    def _improve(self, subset: Subset, movable: list[int], largest_group: int) -> Subset | None:
        """Move one feature in or out, or failing that a group, to beat the record for the new size."""
        for group_size in range(1, largest_group + 1):
            moves = [subset ^ set(group) for group in combinations(movable, group_size)]
            scores = self._score_moves(subset, moves)
            score, winner = float(scores.max()), moves[scores.argmax()]
            if len(winner) not in self.best or score > self.best[len(winner)][0]:
                self.best[len(winner)] = score, winner
                return winner
            if group_size == 1:
                shortlist = np.argsort(-scores, kind="stable")[: max(SHORTLIST, largest_group)]
                movable = [movable[index] for index in shortlist]
        return None

    def _score_moves(self, subset: Subset, moves: list[Subset]) -> Floats:
        # Neighbouring moves share most of their features, whose distances are summed once per batch.
        batch = len(moves) if moves[0] > subset else isqrt(len(subset)) + 1
        for first in range(0, len(moves), batch):
            if new := [move for move in moves[first : first + batch] if move not in self._scores]:
                shared = frozenset.intersection(*new)
                start = self._criterion.distances(shared)
                for move in new:
                    self._scores[move] = self._criterion.score(
                        self._criterion.distances(move - shared, start)
                    )
        return np.array([self._scores[move] for move in moves])


class ASFFS(SelectorMixin, BaseEstimator):
    """Select the features under which samples lie nearest to their own class. Scale them first.

    Parameters
    ----------
    n_features_to_select : int, optional
        By default, the smallest size that a few more do not improve on, up to about 20.
    r_max : int, default 2
        The most features added or removed at once. Raising it searches harder and slower.
    b : int, default 2
        How near to the wanted size the search must be for `r_max` to apply in full.
    delta : int, default 2
        How far past the wanted size to go, for the chance of floating back with a better subset.

    Attributes
    ----------
    support_ : [feature]
        Marks the chosen features.
    score_ : float
        Their criterion, from 0 to 1.
    subsets_, scores_ : dict
        The best subset found of every size, and its criterion.

    Examples
    --------
    >>> people = np.arange(5).repeat(4)
    >>> features = np.random.default_rng(0).normal(size=(20, 6))
    >>> features[:, 3] += 10 * people
    >>> ASFFS(1).fit(features, people).get_support(indices=True).tolist()
    [3]
    """

    def __init__(
        self, n_features_to_select: int | None = None, *, r_max: int = 2, b: int = 2, delta: int = 2
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.r_max = r_max
        self.b = b
        self.delta = delta

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        samples, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        classes = np.unique(labels, return_inverse=True)[1]
        if np.bincount(classes).max() < 2:
            raise ValueError(
                "ASFFS needs two samples of at least one class. With one walk a person, use GaitMatcher."
            )
        self._check_parameters()
        search = FloatingSearch(
            NeighbourCriterion(samples, classes), _most_separating_first(samples, classes)
        )
        subset: Subset = frozenset()
        while len(subset) < min((wanted := self._wanted_size(search)) + self.delta, self.n_features_in_):
            subset = search.grow(subset, self._largest_group(len(subset), wanted))
            while smaller := search.shrink(subset, self._largest_group(len(subset), wanted)):
                subset = smaller

        records = sorted(search.best.items())
        self.scores_ = {size: score for size, (score, _) in records}
        self.subsets_ = {size: sorted(features) for size, (_, features) in records}
        size = self.n_features_to_select or search.best_size
        self.score_ = self.scores_[size]
        self.support_ = np.isin(np.arange(self.n_features_in_), self.subsets_[size])
        return self

    def _check_parameters(self) -> None:
        for name, least in (("r_max", 1), ("b", 0), ("delta", 0)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        if (size := self.n_features_to_select) is not None:
            check_scalar(size, "n_features_to_select", Integral, min_val=1, max_val=self.n_features_in_)

    def _wanted_size(self, search: FloatingSearch) -> int:
        return self.n_features_to_select or min(search.best_size + PATIENCE, AUTOMATIC_SIZE)

    def _largest_group(self, size: int, wanted: int) -> int:
        return max(1, min(self.r_max, self.r_max + self.b - abs(size - wanted)))

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _most_separating_first(samples: Floats, classes: Ints) -> list[int]:
    """Features by the share of their variance that lies within classes. Small galleries tie often."""
    means = np.array([samples[classes == label].mean(axis=0) for label in range(classes.max() + 1)])
    within, total = (samples - means[classes]).var(axis=0), samples.var(axis=0)
    share = np.divide(within, total, out=np.ones_like(total), where=total > 0)
    return np.argsort(share, kind="stable").tolist()
