"""The default matcher: how much likelier a probe is as this person's walk than as a stranger's.

People's mean signatures, and each person's walks about their mean, are taken to be Gaussian (probabilistic
linear discriminant analysis). A coat or a poor fit spoils some features and not others, so the
likelihood ratios of several sets of features are averaged, and the set that agrees best decides.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kinegait.conventions import Bools, Floats, Ints
from kinegait.errors import InputError
from kinegait.recognition.population import (
    Population,
    at_usual_speed,
    group_means,
    robust_scatter,
    shipped_population,
)

# How far correlations are trusted. The joints move under tight constraints that a few hundred walks
# pin down; the shape has many more features, and its errors are less regular.
MOTION_TRUST, SHAPE_TRUST, TRUST_ACROSS_KINDS = 0.99, 0.7, 0.5
# The gallery's own walks teach at most this share of how a person varies: they are often all of one day.
MOST_FROM_GALLERY = 0.5
# How the names of features start: those that a bag or a coat changes, and those not from the fitted model.
UNDER_A_COAT = ("trunk_outline", "torso_")
PROFILES = ("torso_", "head_")


@dataclass(frozen=True, eq=False)
class Comparison:
    """The log likelihood ratio of some people by some features, as a quadratic in the probe.

    axes: [feature, axis] along which one person's walks vary independently.
    curvature: [axis]. slopes: [axis, person]. offsets: [person]
    """

    axes: Floats
    curvature: Floats
    slopes: Floats
    offsets: Floats

    @classmethod
    def of(cls, means: Floats, within: Floats, between: Floats, chosen: Bools) -> Self:
        scale = np.sqrt(between[chosen])
        shares, directions = np.linalg.eigh(within[np.ix_(chosen, chosen)] / np.outer(scale, scale))
        axes = np.zeros((len(chosen), len(shares)), np.float32)
        axes[chosen] = directions / np.outer(scale, np.sqrt(shares))
        # Along each axis a stranger's walk has the variance `total` about 0, and this person's has
        # `variance` about `expected`. Their mean counts as one walk, since walks of one day err together.
        total, credit = (1 + 1 / shares).astype(np.float32), (1 / (1 + shares)).astype(np.float32)
        expected, variance = means @ (axes * credit), 1 + credit
        offsets = (np.log(total / variance).sum() - expected**2 @ (1 / variance)) / 2
        return cls(axes, (1 / total - 1 / variance) / 2, (expected / variance).T, offsets)

    def log_ratios(self, probes: Floats) -> Floats:
        along = probes @ self.axes
        return (along**2 @ self.curvature)[:, None] + along @ self.slopes + self.offsets


@dataclass(frozen=True, eq=False)
class Matcher:
    """Plain arrays, so that a gallery's file can hold it.

    speed_effect, usual_stride, stride_place: the arguments of `at_usual_speed`.
    centre, between, within: as in `Population`. sets: [set, feature]
    means: [person, feature] at the usual speed, less the centre; NaN where no walk had the feature.
    """

    people: NDArray[Any]
    speed_effect: Floats
    usual_stride: float
    stride_place: int
    centre: Floats
    between: Floats
    within: Floats
    sets: Bools
    means: Floats

    @classmethod
    def fit(cls, signatures: Floats, subjects: NDArray[Any], population: Population | None = None) -> Self:
        """From [walk, feature], dynamic or full. One walk a person is enough."""
        population = population or shipped_population()
        size, stride_place = signatures.shape[1], population.dynamic_size - 1
        if size not in (population.dynamic_size, len(population.names)):
            raise InputError(
                f"The matcher takes whole signatures with the default components: {population.dynamic_size} "
                f"features (dynamic) or {len(population.names)} (full), not {size}."
            )
        _require_strides(signatures, stride_place)
        speed = population.speed_effect[:, :size], population.mean[stride_place], stride_place
        centre, between = population.mean[:size], population.between[:size]
        centred = at_usual_speed(signatures, *speed) - centre
        people, person, means = group_means(centred, subjects)
        within = _within(population, np.nan_to_num(centred - means[person]), len(centred) - len(people))
        sets = np.array(_feature_sets(population, size))
        return cls(people, *speed, centre, between, within, sets, means.astype(np.float32))

    def scores(self, signatures: Floats) -> Floats:
        """[probe, person] log likelihood ratios."""
        ratios = self.scores_by_set(signatures)
        best = ratios.max(axis=0)
        # The floor changes no sum, and spares the processor its slow path for tiny numbers.
        return best + np.log(np.exp(np.maximum(ratios - best, -30)).mean(axis=0), dtype=float)

    def scores_by_set(self, signatures: Floats) -> Floats:
        """[set, probe, person], each by the features that both of them have."""
        _require_strides(signatures, self.stride_place)
        levelled = at_usual_speed(signatures, self.speed_effect, self.usual_stride, self.stride_place)
        probes = np.nan_to_num(levelled - self.centre).astype(np.float32)
        ratios = np.empty((len(self.sets), len(probes), len(self.people)), np.float32)
        for known, rows in _by_known_features(signatures):
            for place, members, comparison in self._comparisons(known):
                ratios[place][np.ix_(rows, members)] = comparison.log_ratios(probes[rows])
        return ratios

    def _comparisons(self, known: Bools) -> list[tuple[int, Ints, Comparison]]:
        """For probes with these features: each set's place, some of the people, and how to score them."""
        if (key := known.tobytes()) not in self._prepared:
            means = np.where(np.isnan(self.means), 0, self.means)
            self._prepared[key] = [
                (place, rows, Comparison.of(means[rows], self.within, self.between, chosen & known & theirs))
                for theirs, rows in _by_known_features(self.means)
                for place, chosen in enumerate(self.sets)
            ]
        return self._prepared[key]

    @cached_property
    def _prepared(self) -> dict[bytes, list[tuple[int, Ints, Comparison]]]:
        return {}


def _by_known_features(signatures: Floats) -> Iterator[tuple[Bools, Ints]]:
    """Rows that lack the same features, such as the trunk's or the ankle's. Most lack none."""
    known, waiting = np.isfinite(signatures), np.ones(len(signatures), bool)
    while waiting.any():
        pattern = known[waiting.argmax()]
        alike = (known == pattern).all(axis=1)
        yield pattern, np.flatnonzero(alike)
        waiting &= ~alike


def _require_strides(signatures: Floats, stride_place: int) -> None:
    if np.isnan(signatures[:, stride_place]).any():
        raise InputError("A signature is empty: its walk could not be measured. Leave its row out.")


def _within(population: Population, residuals: Floats, freedom: int) -> Floats:
    """The covariance of one person's walks: the population's, and the gallery's where it has repeats."""
    size = residuals.shape[1]
    within = population.within[:size, :size]
    if freedom and residuals.any():
        share = min(freedom / (freedom + population.freedom), MOST_FROM_GALLERY)
        own = robust_scatter(residuals, within, population.dynamic_size) / freedom
        within = (1 - share) * within + share * own
    moving = np.arange(size) < population.dynamic_size
    kinds = np.where(moving, 0, 1 + _named(population, size, PROFILES))
    each = np.sqrt(np.where(moving, MOTION_TRUST, SHAPE_TRUST))
    trust = np.outer(each, each) * np.where(kinds[:, None] == kinds, 1, TRUST_ACROSS_KINDS)
    np.fill_diagonal(trust, 1)
    return within * trust


def _feature_sets(population: Population, size: int) -> list[Bools]:
    """Everything; what a coat leaves; motion alone."""
    moving = np.arange(size) < population.dynamic_size
    if moving.all():
        return [moving]
    return [np.ones(size, bool), ~_named(population, size, UNDER_A_COAT), moving]


def _named(population: Population, size: int, starts: tuple[str, ...]) -> Bools:
    return np.array([name.startswith(starts) for name in population.names[:size]])
