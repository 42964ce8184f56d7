"""From scores to identification and verification rates. A walk that could not be measured is a miss."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom
from sklearn.metrics import roc_curve

from kinegait.conventions import Bools, Floats

RESAMPLES = 2000
CONFIDENCE = 0.95
# Resampled error curves are evaluated at no more thresholds than this, to bound their memory.
RESAMPLED_THRESHOLDS = 500


@dataclass(frozen=True)
class Scores:
    """How close each probe is to each enrolled person.

    values: [probe, person] higher is closer; NaN where the probe, or every walk of the person, failed.
    subjects: [probe] who each probe really is. One who is not among `people` is an impostor, who
        adds false claims but has no rank.
    people: [person] who is enrolled. Of two equal scores the earlier ranks first, as in `argmax`.
    failed: [probe] whether the probe itself failed. By default, whether it has no score at all.
    """

    values: Floats
    subjects: NDArray[Any]
    people: NDArray[Any]
    failed: Bools | None = None

    def select(self, probes: Bools) -> "Scores":
        return Scores(self.values[probes], self.subjects[probes], self.people, self._failed[probes])

    @property
    def failures_to_acquire(self) -> int:
        """Probes of enrolled people that failed themselves."""
        return int(self._failed[self.enrolled].sum())

    @property
    def failures_to_enrol(self) -> int:
        """Probes that were measured, but whose person has no usable walk in the gallery."""
        return int(np.isinf(self.ranks).sum()) - self.failures_to_acquire

    @cached_property
    def _failed(self) -> Bools:
        return np.asarray(np.isnan(self.values).all(axis=1)) if self.failed is None else self.failed

    @cached_property
    def genuine(self) -> Bools:
        return self.subjects[:, None] == self.people

    @cached_property
    def enrolled(self) -> Bools:
        return np.asarray(self.genuine.any(axis=1))

    @cached_property
    def ranks(self) -> Floats:
        """The true person's place for each probe that is no impostor: from 1, infinite for a failure."""
        order = np.argsort(-self.values, axis=1, kind="stable")
        places = np.nonzero(np.take_along_axis(self.genuine, order, axis=1))[1] + 1.0
        return np.where(np.isnan(self.values[self.genuine]), np.inf, places)


def rank_rate(scores: Scores, rank: int = 1) -> float:
    """The share of probes whose true person is among the `rank` best. Rank 1 is the CCR."""
    return float(np.mean(scores.ranks <= rank))


def cumulative_match(scores: Scores) -> Floats:
    """`rank_rate` at ranks 1 to the number of people."""
    return np.array([rank_rate(scores, rank) for rank in range(1, len(scores.people) + 1)])


def rate_by_gallery_size(scores: Scores) -> Floats:
    """Rank 1 for galleries of 1 to all people: the exact mean over every choice of the other people."""
    others = len(scores.people) - 1
    ranks, counts = np.unique(scores.ranks[np.isfinite(scores.ranks)], return_counts=True)
    if others == 0:
        return np.array([rank_rate(scores)])
    none_better = hypergeom.pmf(0, others, ranks - 1, np.arange(others + 1)[:, None])
    return none_better @ counts / len(scores.ranks)


def roc(scores: Scores) -> tuple[Floats, Floats]:
    """False-accept and true-accept rates of one-to-one claims, as the threshold falls."""
    measured = ~np.isnan(scores.values)
    genuine = scores.genuine[measured]
    if genuine.all() or not genuine.any():
        return np.empty(0), np.empty(0)
    false_accepts, true_accepts, _ = roc_curve(genuine, _as_levels(scores.values[measured]))
    return false_accepts, true_accepts * genuine.sum() / scores.genuine.sum()


def equal_error_rate(scores: Scores) -> float:
    """Where the false-accept rate meets the false-reject rate, between the ROC's points."""
    false_accepts, true_accepts = roc(scores)
    return _crossing(false_accepts, 1 - true_accepts) if len(false_accepts) else np.nan


def rank_interval(scores: Scores, rank: int = 1) -> tuple[float, float]:
    """A 95% interval of `rank_rate`. People are resampled, since one person's walks fail together."""
    weights = _resample_people(scores.subjects[scores.enrolled])
    return _interval(weights @ (scores.ranks <= rank) / weights.sum(axis=1))


def equal_error_interval(scores: Scores) -> tuple[float, float]:
    """A 95% interval of `equal_error_rate`, resampling the probes' people."""
    measured = ~np.isnan(scores.values)
    genuine, impostor = scores.genuine & measured, ~scores.genuine & measured
    if not genuine.any() or not impostor.any():
        return np.nan, np.nan
    levels = np.zeros(scores.values.shape)
    levels[measured] = _as_levels(scores.values[measured])
    marks = np.unique(np.quantile(levels[genuine], np.linspace(1, 0, RESAMPLED_THRESHOLDS), method="nearest"))
    thresholds = np.unique(np.r_[0, marks, marks + 1])[::-1]
    weights = _resample_people(scores.subjects)

    def accepted(claims: Bools, out_of: Bools) -> Floats:
        counts = [
            len(row[mine]) - np.searchsorted(np.sort(row[mine]), thresholds)
            for row, mine in zip(levels, claims, strict=True)
        ]
        return weights @ np.array(counts, float) / np.maximum(weights @ out_of.sum(axis=1), 1)[:, None]

    curves = zip(accepted(impostor, impostor), 1 - accepted(genuine, scores.genuine), strict=True)
    return _interval(np.array([_crossing(*curve) for curve in curves]))


def _as_levels(values: Floats) -> Floats:
    """Scores in the same order but finite, since a classifier may answer minus infinity."""
    return np.unique(values, return_inverse=True)[1].astype(float)


def _crossing(false_accepts: Floats, false_rejects: Floats) -> float:
    return float(np.interp(0, false_accepts - false_rejects, false_accepts))


def _resample_people(subjects: NDArray[Any]) -> Floats:
    """[resample, probe] how often each probe's person was drawn."""
    people, person = np.unique(subjects, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(
        len(people), np.full(len(people), 1 / len(people)), RESAMPLES
    )
    return draws[:, person].astype(float)


def _interval(resampled: Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)
