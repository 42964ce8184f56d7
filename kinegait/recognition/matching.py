"""The default matcher: how much likelier a probe is as this person's walk than as an impostor's.

A walk's features are the person's own, plus what its session adds, plus the noise of the pass
(probabilistic linear discriminant analysis). Each walk brings its own amount of noise, and the tails are
Student's, so that one wild feature or one changed garment does not outweigh the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from kinegait.conventions import Bools, Floats, Ints
from kinegait.errors import InputError
from kinegait.kinematics.resampling import mean_of_seen
from kinegait.recognition.arrays import group_means, numbered
from kinegait.recognition.features import UNCERTAINTY
from kinegait.recognition.impostors import Impostors
from kinegait.recognition.migration import shipped_migration
from kinegait.recognition.population import Population, shipped_population

# What each part's log likelihood ratio counts. Shape is mostly clothes, in which people change and match.
PART_WEIGHTS = {"gait": 1.0, "trunk": 0.7, "arms": 0.4, "head": 0.1, "torso": 0.05, "legs": 0.1, "shoes": 0.1}
# A coat, a hat or a bag may hide any of these parts, so their log ratios count against nobody beyond this.
CHANGEABLE, LEAST_IF_CHANGED = ("arms", "head", "torso", "legs", "shoes"), -2.0
DEGREES_OF_FREEDOM = 6
# A pass counts less once it strays from its person's median by more than this, in usual variances.
MOST_STRAYING = 1.0
# The axes mix the joints, so one that is this many times noisier than their mean is better left out.
MOST_UNEVEN = 2.5
# In nats. A usual walk has about 20, and one with less than this fits most people.
LEAST_INFORMATION = 3.0
# The score of a person or a probe of whom nothing was measured.
NO_SCORE = float(np.finfo(np.float32).min)
# So many differences are worked on at once, which keeps them in the processor's cache.
CHUNK = 100_000


@dataclass(frozen=True, eq=False)
class Pooled:
    """Walks pooled by person or by recording. Each array is [group, feature].

    means: at the usual speed; NaN where no walk had the feature.
    session, within, migration: the variance of the means, in multiples of the covariances of those names.
    """

    means: Floats
    session: Floats
    within: Floats
    migration: Floats

    @classmethod
    def of(cls, signatures: Floats, groups: Ints, population: Population) -> Self:
        features, uncertainty = split_uncertainty(signatures, population)
        size, features = features.shape[1], population.at_usual_speed(features)
        session, within = (noise[:, :size] for noise in population.noise(uncertainty))
        migration: Floats = np.nan_to_num(uncertainty[:, -1:]) * np.ones(size)
        features[(migration > 0) & np.isin(population.names[:size], shipped_migration().guessed)] = np.nan
        features[session > MOST_UNEVEN * session[:, [population.dynamic_size - 1]]] = np.nan
        if np.array_equal(groups, np.arange(len(groups))):
            return cls(features, session, within, migration)
        weights = 1 / (within * _straying(features, groups, population))
        means, totals = group_means(features, groups, weights)
        session, migration = (group_means(part, groups, weights)[0] for part in (session, migration))
        return cls(means, session, 1 / np.where(totals > 0, totals, 1), migration)

    def select(self, rows: Ints, features: Ints) -> "Pooled":
        return Pooled(*(getattr(self, field.name)[np.ix_(rows, features)] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Axes:
    """Directions in some features along which people and noise both vary independently.

    directions: [feature, axis]. between: [axis] the variance of people.
    session, within, migration: [feature, axis] what each feature's noise adds to the variance of an axis.
    """

    directions: Floats
    between: Floats
    session: Floats
    within: Floats
    migration: Floats

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, population: Population, features: tuple[int, ...]) -> "Axes":
        block = np.ix_(features, features)
        session, within = population.session[block], population.within[block]
        whitening = np.linalg.inv(np.linalg.cholesky(session + within)).T
        between, turn = np.linalg.eigh(whitening.T @ population.between[block] @ whitening)
        directions = whitening @ turn

        def shared_out(covariance: Floats) -> Floats:
            shares = directions**2 * np.diag(within)[:, None]
            return shares / shares.sum(axis=0) * (covariance @ directions * directions).sum(axis=0)

        migration = shipped_migration().residual([population.names[feature] for feature in features])
        return cls(directions, between, *map(shared_out, (session, within, migration)))

    def project(self, pooled: Pooled, centre: Floats) -> tuple[Floats, Floats]:
        """[group, axis] where each lies, and the variance of its noise."""
        noise = (
            pooled.session @ self.session + pooled.within @ self.within + pooled.migration @ self.migration
        )
        return ((pooled.means - centre) @ self.directions).astype(np.float32), noise.astype(np.float32)

    def believe(self, pooled: Pooled, centre: Floats) -> tuple[Floats, Floats]:
        """[group, axis] the mean and variance of the walker's own place, given these walks."""
        places, noise = self.project(pooled, centre)
        credit = (self.between / (self.between + noise)).astype(np.float32)
        return credit * places, credit * noise


class Matcher:
    """Scores probes against people, each enrolled by one walk or more.

    signatures: [walk, feature], dynamic or full, with or without the columns of UNCERTAINTY.
    """

    def __init__(
        self,
        signatures: Floats,
        subjects: ArrayLike,
        population: Population | None = None,
    ) -> None:
        self.population = population or shipped_population()
        self.people: NDArray[Any] = np.unique(subjects)
        self.enrolled = Pooled.of(signatures, numbered(subjects), self.population)
        # A camera shifts everyone's features alike, so an impostor is expected near the enrolled people.
        self.centre = mean_of_seen(self.enrolled.means)
        self._prepared: dict[bytes, list[tuple[Ints, Ints, Axes, tuple[Floats, Floats]]]] = {}

    def scores(self, signatures: Floats, groups: Ints | None = None) -> Floats:
        """[probe, person] log likelihood ratios. Walks with the same number in `groups` are one probe."""
        groups = np.arange(len(signatures)) if groups is None else groups
        probes = Pooled.of(signatures, groups, self.population)
        if probes.means.shape[1] != len(self.centre):
            raise InputError("Dynamic and full signatures cannot be matched with each other.")
        scores = np.zeros((len(probes.means), len(self.people)))
        for part, places in self._parts.items():
            for known, rows in _by_known_features(probes.means, places):
                for members, shared, axes, belief in self._beliefs(known):
                    seen = axes.project(probes.select(rows, shared), self.centre[shared])
                    ratios = _log_ratios(*seen, *belief, axes.between)
                    if part in CHANGEABLE:
                        ratios = np.logaddexp(ratios, LEAST_IF_CHANGED)
                    scores[np.ix_(rows, members)] += PART_WEIGHTS[part] * ratios
        scores[np.isnan(probes.means).all(axis=1)] = NO_SCORE
        scores[:, np.isnan(self.enrolled.means).all(axis=1)] = NO_SCORE
        return scores

    def accepts(self, scores: Floats, false_accept: float) -> Bools:
        """[probe] whether the best of its `scores` is one that only this share of impostors reach."""
        kind = "dynamic" if len(self.centre) == self.population.dynamic_size else "full"
        impostors, relative = Impostors(*self.population.impostors[kind]), scores / self.scales
        best = relative[np.arange(len(scores)), scores.argmax(axis=1)]
        return np.asarray(best > impostors.thresholds(relative, false_accept))

    @cached_property
    def scales(self) -> Floats:
        """[person] about what they would score themselves. Impostors reach higher against sharper walks.

        It is never below the gallery's mean, or a vague walk would let in whoever resembles it by chance.
        """
        own = np.full(len(self.people), LEAST_INFORMATION)
        for part, places in self._parts.items():
            for members, _, axes, (_, doubt) in self._beliefs(places):
                noise = (axes.session + axes.within).sum(axis=0)
                told = np.log((axes.between + noise) / (doubt + noise)).sum(axis=1) / 2
                own[members] += PART_WEIGHTS[part] * told
        return np.maximum(own, own.mean())

    @property
    def _parts(self) -> dict[str, Ints]:
        return {part: places[places < len(self.centre)] for part, places in self.population.parts.items()}

    def _beliefs(self, known: Ints) -> list[tuple[Ints, Ints, Axes, tuple[Floats, Floats]]]:
        """For probes with these features: some people, the features that they have too, and their axes."""
        if (key := known.tobytes()) not in self._prepared:
            found = []
            for shared, members in _by_known_features(self.enrolled.means, known):
                axes = Axes.of(self.population, tuple(shared))
                belief = axes.believe(self.enrolled.select(members, shared), self.centre[shared])
                found.append((members, shared, axes, belief))
            self._prepared[key] = found
        return self._prepared[key]


def _log_ratios(places: Floats, noise: Floats, expected: Floats, doubt: Floats, between: Floats) -> Floats:
    """[probe, person], from the probes' `places` and `noise`, and the people's `expected` and `doubt`.

    The log density of a probe as the person's, with the variance doubt + noise about `expected`, less
    that as an impostor's, with the variance between + noise about 0.
    """

    def log_density(misses: Floats, variances: Floats) -> Floats:
        distance, axes = np.einsum("...k,...k->...", misses, misses / variances), misses.shape[-1]
        spread = np.log(variances) @ np.ones(axes, np.float32)
        return -(spread + (DEGREES_OF_FREEDOM + axes) * np.log1p(distance / DEGREES_OF_FREEDOM)) / 2

    own = np.empty((len(places), len(expected)))
    probes, people = max(1, CHUNK // expected.size), CHUNK // len(between)
    for row in range(0, len(places), probes):
        for column in range(0, len(expected), people):
            these, those = slice(row, row + probes), slice(column, column + people)
            own[these, those] = log_density(
                places[these, None] - expected[those], noise[these, None] + doubt[those]
            )
    return own - log_density(places, between + noise)[:, None]


def too_vague(signatures: Floats, population: Population | None = None) -> Bools:
    """[walk] whether its motion is too uncertain, or too incomplete, to tell people apart."""
    return np.asarray(information(signatures, population or shipped_population()) < LEAST_INFORMATION)


def information(signatures: Floats, population: Population) -> Floats:
    """[walk] in nats, what each walk's motion tells of who is walking."""
    walks = Pooled.of(signatures, np.arange(len(signatures)), population)
    told = np.zeros(len(signatures))
    for known, rows in _by_known_features(walks.means, np.arange(population.dynamic_size)):
        axes = Axes.of(population, tuple(known))
        doubt = axes.believe(walks.select(rows, known), population.mean[known])[1]
        told[rows] = np.log(axes.between / doubt).sum(axis=1) / 2
    return told


def split_uncertainty(signatures: Floats, population: Population) -> tuple[Floats, Floats]:
    """The features, and the columns of UNCERTAINTY: NaN, which stands for the usual, if there are none."""
    sizes, width = (population.dynamic_size, len(population.names)), signatures.shape[1]
    if width in sizes:
        return signatures, np.full((len(signatures), len(UNCERTAINTY)), np.nan)
    if width - len(UNCERTAINTY) in sizes:
        return signatures[:, : -len(UNCERTAINTY)], signatures[:, -len(UNCERTAINTY) :]
    raise InputError(
        f"The matcher takes whole signatures with the default components: {sizes[0]} features (dynamic) "
        f"or {sizes[1]} (full), not {width}."
    )


def _by_known_features(values: Floats, among: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Some features `among` these, and the rows that have just those. Most rows have all."""
    known: Bools = np.isfinite(values[:, among])
    waiting = known.any(axis=1)
    while np.any(waiting):
        pattern = known[np.argmax(waiting)]
        alike = (known == pattern).all(axis=1)
        yield among[pattern], np.flatnonzero(alike)
        waiting &= ~alike


def _straying(features: Floats, groups: Ints, population: Population) -> Floats:
    """[walk, 1] at least 1: how many times too far each walk's motion is from its group's median."""
    size = population.dynamic_size
    motion = pd.DataFrame(features[:, :size])
    usual = np.diag(population.session + population.within)[:size]
    straying = ((motion - motion.groupby(groups).transform("median")) ** 2 / usual).mean(axis=1)
    return np.fmax(straying.to_numpy() / MOST_STRAYING, 1)[:, None]
