"""The default matcher: how much likelier a probe is as this person's walk than as a stranger's.

People's mean signatures, and each person's walks about their mean, are taken to be Gaussian (probabilistic
linear discriminant analysis). A coat or a poor fit spoils some features and not others, so the
likelihood ratios of several sets of features are averaged, and the set that agrees best decides.
"""

from dataclasses import dataclass
from itertools import pairwise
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
class Matcher:
    """Plain arrays, so that a gallery's file can hold it.

    speed_effect, usual_stride, stride_place: the arguments of `at_usual_speed`.
    axes: [feature, axis] along which one person's walks vary independently. Each set of features has its
        own, which lie between two `bounds`.
    curvature [axis], slopes [person, axis], offsets [set, person]: a set's log ratio, as a quadratic.
    """

    people: NDArray[Any]
    speed_effect: Floats
    usual_stride: float
    stride_place: int
    centre: Floats
    axes: Floats
    bounds: Ints
    curvature: Floats
    slopes: Floats
    offsets: Floats

    @classmethod
    def fit(cls, signatures: Floats, subjects: NDArray[Any], population: Population | None = None) -> Self:
        """From [walk, feature], dynamic or full. One walk a person is enough.

        A feature that any of the walks lacks is left out, and one that a probe lacks is taken as usual.
        """
        population = population or shipped_population()
        size, stride_place = signatures.shape[1], population.dynamic_size - 1
        if size not in (population.dynamic_size, len(population.names)):
            raise InputError(
                f"The matcher takes whole signatures with the default components: {population.dynamic_size} "
                f"features (dynamic) or {len(population.names)} (full), not {size}."
            )
        _require_strides(signatures, stride_place)
        speed = population.speed_effect[:, :size], population.mean[stride_place], stride_place
        centre, known = population.mean[:size], np.isfinite(signatures).all(axis=0)
        levelled = np.where(known, at_usual_speed(signatures, *speed), centre)
        people, person, means = group_means(levelled, subjects)
        within = _within(population, levelled - means[person], len(levelled) - len(people))

        sets = [
            _whiten(within, population.between[:size], chosen & known)
            for chosen in _feature_sets(population, size)
        ]
        axes, between = (np.concatenate(parts, axis=-1) for parts in zip(*sets, strict=True))
        bounds = np.cumsum([0, *(len(variances) for _, variances in sets)])
        # Along each axis a stranger's walk has the variance `between` + 1 about 0, and this person's has
        # `variance` about `expected`. Their mean counts as one walk, since walks of one day err together.
        credit = between / (between + 1)
        expected, variance = credit * ((means - centre) @ axes), 1 + credit
        constants = np.log((between + 1) / variance) - expected**2 / variance
        return cls(
            people,
            *speed,
            centre,
            axes,
            bounds,
            curvature=(1 / (between + 1) - 1 / variance) / 2,
            slopes=(expected / variance).astype(np.float32),
            offsets=np.add.reduceat(constants, bounds[:-1], axis=1).T.astype(np.float32, order="C") / 2,
        )

    def scores(self, signatures: Floats) -> Floats:
        """[probe, person] log likelihood ratios."""
        ratios = self.scores_by_set(signatures)
        best = ratios.max(axis=0)
        # The floor changes no sum, and spares the processor its slow path for tiny numbers.
        return best + np.log(np.exp(np.maximum(ratios - best, -30)).mean(axis=0), dtype=float)

    def scores_by_set(self, signatures: Floats) -> Floats:
        """[set, probe, person]"""
        _require_strides(signatures, self.stride_place)
        levelled = at_usual_speed(signatures, self.speed_effect, self.usual_stride, self.stride_place)
        probes = np.nan_to_num(levelled - self.centre) @ self.axes
        ratios = np.empty((len(self.offsets), len(probes), len(self.people)), np.float32)
        for ratio, offsets, ends in zip(ratios, self.offsets, pairwise(self.bounds), strict=True):
            part = slice(*ends)
            np.matmul(probes[:, part].astype(np.float32), self.slopes[:, part].T, out=ratio)
            ratio += offsets
            ratio += (probes[:, part] ** 2 @ self.curvature[part])[:, None].astype(np.float32)
        return ratios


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


def _whiten(within: Floats, between: Floats, chosen: Bools) -> tuple[Floats, Floats]:
    """Axes in the `chosen` features with unit variance within a person, and the variances between people."""
    scale = np.sqrt(between[chosen])
    variances, directions = np.linalg.eigh(within[np.ix_(chosen, chosen)] / np.outer(scale, scale))
    axes = np.zeros((len(chosen), len(variances)))
    axes[chosen] = directions / np.outer(scale, np.sqrt(variances))
    return axes, 1 / variances
