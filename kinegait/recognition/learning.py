"""Learning a `Population` from many people's walks, and a `Migration` from walks measured twice."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from kinegait.conventions import JOINTS, Bools, Floats, Ints
from kinegait.errors import InputError
from kinegait.recognition.arrays import group_means, numbered, shrunk
from kinegait.recognition.features import STRIDE, UNCERTAINTY
from kinegait.recognition.impostors import GALLERY_SIZES, Impostors
from kinegait.recognition.matching import Matcher
from kinegait.recognition.migration import Migration, same_kind
from kinegait.recognition.population import Population, same_part, speed_terms

# The share of each correlation that is believed. There are many passes, fewer sessions and few people.
WITHIN_TRUST, SESSION_TRUST, BETWEEN_TRUST = 0.9, 0.85, 0.55
# A walk's weight halves where it strays this many times as far, in variance, as is usual.
HALVING_STRAYING = 1.0
# No feature repeats more closely than this share of its variance, whatever one data set may suggest.
LEAST_NOISE_SHARE = 0.01
# Variance goes at least with the square of an uncertainty. It may go faster, as part of that is constant.
NOISE_POWERS = (2.0, 6.0)
FOLDS, GALLERIES, LEAST_PEOPLE = 4, 6, 8
# The impostors' Gaussian is drawn through these quantiles: only the closest people matter.
TAIL = (0.75, 0.98)
# Other people may be more alike than those learnt from, by this many of its standard deviations.
ALIKE = 0.25
# The ridge penalties tried, in walks, and the share of its variance that a feature's map must explain.
PENALTIES, LEAST_EXPLAINED = (10, 30, 100, 300), 0.3


@dataclass(frozen=True)
class Sample:
    """signatures: [walk, feature], then UNCERTAINTY. The rest number each walk's person, session, set."""

    signatures: Floats
    people: Ints
    sessions: Ints
    sources: Ints

    def __getitem__(self, rows: Bools) -> "Sample":
        labels = (self.people, self.sessions, self.sources)
        return Sample(self.signatures[rows], *(numbered(label[rows]) for label in labels))


def learn_population(
    signatures: ArrayLike,
    subjects: ArrayLike,
    names: Sequence[str],
    origin: str,
    *,
    sessions: ArrayLike | None = None,
    sources: ArrayLike | None = None,
) -> Population:
    """Learn the matcher's statistics from your own people, for ``GaitMatcher(population)``.

    Parameters
    ----------
    signatures : [walk, feature]
        Full signatures of twenty people or more, each at several speeds, best with their uncertainty.
        Rows with an empty feature are left out.
    subjects : [walk]
    names : sequence of str
        The columns' names.
    origin : str
        Whose walks these are.
    sessions : [walk], optional
        One label for a person's walks of one day, dress, camera and pace. Without them, half of what
        varies within a person is put down to the session.
    sources : [walk], optional
        The data set of each walk. What all people of one set have in common is put down to its camera.

    Returns
    -------
    Population

    Examples
    --------
    >>> from kinegait.recognition import Layout
    >>> random, names = np.random.default_rng(0), Layout().names
    >>> people = random.normal(size=(20, len(names))).repeat(4, axis=0)
    >>> walks = people + random.normal(0, 0.3, people.shape)
    >>> learn_population(walks, np.arange(20).repeat(4), names, "made up").origin
    'made up'
    """
    table = pd.DataFrame(np.asarray(signatures, float), columns=list(names))
    names = [name for name in names if name not in UNCERTAINTY]
    people = numbered(subjects)
    visits = np.arange(len(people)) if sessions is None else numbered(sessions)
    sample = Sample(
        table.reindex(columns=[*names, *UNCERTAINTY]).to_numpy(),
        people,
        people * len(people) + visits,
        np.zeros_like(people) if sources is None else numbered(sources),
    )[table[names].notna().all(axis=1).to_numpy()]
    if np.count_nonzero(np.bincount(_first(sample.people, sample.sessions)) > 1) < LEAST_PEOPLE:
        raise InputError(
            f"Learning needs whole signatures of {LEAST_PEOPLE} people or more, from two sessions each."
        )
    population = _moments(sample, names, origin)
    # People whom the statistics have seen lie further apart, so each fold is tried on those of the others.
    folds = [sample.people % FOLDS == fold for fold in range(FOLDS)]
    trials = [(unseen, _moments(sample[~unseen], names, origin)) for unseen in folds]
    sizes = {"dynamic": population.dynamic_size, "full": len(names)}
    impostors = {kind: list(astuple(_impostors(sample, trials, size))) for kind, size in sizes.items()}
    return replace(population, impostors=impostors)


def learn_migration(old: pd.DataFrame, new: pd.DataFrame, subjects: ArrayLike, origin: str) -> Migration:
    """From the features of the same walks by both models. Its errors are those on people left out."""
    whole = (old.notna().all(axis=1) & new.notna().all(axis=1)).to_numpy()
    old, new, people = old[whole], new[whole], numbered(subjects)[whole]
    before, after = (((table - table.mean()) / table.std()).to_numpy() for table in (old, new))
    # The ridge pulls toward leaving a feature of the same name as it is.
    weights = np.equal.outer(old.columns.to_numpy(), new.columns.to_numpy()) * (before.T @ after / len(old))
    change, errors = after - before @ weights, np.empty_like(after)
    related = same_kind(list(old.columns), list(new.columns))
    for inputs in np.unique(related, axis=1).T:
        outputs = related[inputs].all(axis=0)
        task = before[:, inputs], change[:, outputs]
        misses = {
            penalty: task[1] - cross_val_predict(Ridge(penalty), *task, groups=people, cv=GroupKFold(FOLDS))
            for penalty in PENALTIES
        }
        best = min(misses, key=lambda penalty: misses[penalty].var())
        weights[np.ix_(inputs, outputs)] += Ridge(best).fit(*task).coef_.T
        errors[:, outputs] = misses[best]
    scale, parts = new.std().to_numpy(), same_part(list(new.columns))
    return Migration(
        origin,
        old_names=list(old.columns),
        new_names=list(new.columns),
        guessed=list(new.columns[errors.var(axis=0) > 1 - LEAST_EXPLAINED]),
        old_mean=old.mean().to_numpy(),
        new_mean=new.mean().to_numpy(),
        weights=weights * scale / old.std().to_numpy()[:, None],
        errors=shrunk(_scatter(errors * scale, np.zeros_like(people), parts), WITHIN_TRUST * parts),
    )


def _moments(sample: Sample, names: list[str], origin: str) -> Population:
    features, uncertainty = np.hsplit(sample.signatures, [len(names)])
    stride, related = names.index(STRIDE), same_part(names)
    deviations = pd.DataFrame(uncertainty[:, : len(JOINTS)])
    usual_sd = deviations.median().fillna(1).to_numpy()
    own = features - group_means(features, sample.people)[0][sample.people]
    power = _noise_power(own[:, :stride], np.log(deviations / usual_sd).mean(axis=1).fillna(0).to_numpy())
    blank = np.zeros(related.shape)
    population = Population(
        origin, names, features.mean(axis=0), blank[:2], blank, blank, blank, usual_sd, power, {}
    )
    lasting, passing = (noise[:, [stride]] for noise in population.noise(uncertainty))

    # Within each person, so that what long-striding people have in common is not put down to speed.
    terms = speed_terms(features[:, stride])
    terms -= group_means(terms, sample.people)[0][sample.people]
    speed_effect = np.linalg.lstsq(terms / lasting**0.5, own / lasting**0.5)[0]
    speed_effect[:, stride] = 0
    walks = replace(population, speed_effect=speed_effect).at_usual_speed(features)
    sessions = group_means(walks, sample.sessions, 1 / passing)[0]
    whose, sources = (_first(label, sample.sessions) for label in (sample.people, sample.sources))
    people, where = group_means(sessions, whose)[0], _first(sources, whose)

    session = _scatter(sessions, whose, related, 1 / group_means(lasting, sample.sessions)[0])
    if len(walks) - len(sessions) >= len(people):
        within = _scatter(walks, sample.sessions, related, 1 / passing)
    else:
        within = session = session / 2
    between = _scatter(people, where, related)
    floor = LEAST_NOISE_SHARE * np.diag(np.diag(between)) + 1e-12 * np.eye(len(names))
    return replace(
        population,
        mean=group_means(people, where)[0].mean(axis=0),
        speed_effect=speed_effect,
        between=shrunk(between, BETWEEN_TRUST * related) + floor,
        session=shrunk(session, SESSION_TRUST * related) + floor,
        within=shrunk(within, WITHIN_TRUST * related) + floor,
    )


def _first(labels: Ints, groups: Ints) -> Ints:
    """[group] the label of each group's first row."""
    return labels[np.unique(groups, return_index=True)[1]]


def _noise_power(residuals: Floats, log_uncertainty: Floats) -> float:
    """How steeply walks stray from their person's mean as their uncertainty grows."""
    straying = (residuals**2 / residuals.var(axis=0)).mean(axis=1)
    repeated = straying > 1e-9
    if not log_uncertainty[repeated].any():
        return 0.0
    slope = np.polyfit(log_uncertainty[repeated], np.log(straying[repeated]), 1)[0]
    return round(float(np.clip(slope, *NOISE_POWERS)), 2)


def _scatter(values: Floats, groups: Ints, related: Bools, precision: Any = 1.0) -> Floats:
    """The covariance about the groups' means, for a `precision` of 1. Rows that stray far count less."""
    sizes = np.bincount(groups)[groups]
    freedom, rows = 1 - 1 / sizes, sizes > 1
    residuals = (values - group_means(values, groups, precision)[0][groups]) * np.sqrt(precision)
    residuals, freedom = residuals[rows] / np.sqrt(freedom[rows, None]), freedom[rows]
    # Part by part, since a bag changes the torso alone.
    squares = residuals**2 / (np.average(residuals**2, axis=0, weights=freedom) + 1e-20) @ related
    relative = squares / (np.median(squares, axis=0) + 1e-20)
    residuals *= np.sqrt((1 + HALVING_STRAYING) / (relative + HALVING_STRAYING))
    return (residuals.T * freedom) @ residuals / freedom.sum()


def _impostors(sample: Sample, trials: list[tuple[Bools, Population]], size: int) -> Impostors:
    signatures = np.delete(sample.signatures, np.s_[size : -len(UNCERTAINTY)], axis=1)
    sample, deviates = replace(sample, signatures=signatures), [NormalDist().inv_cdf(share) for share in TAIL]
    sources = [sample.sources == source for source in np.unique(sample.sources)]
    counts = [len(np.unique(sample.people[inside])) for inside in sources]
    middles, spreads = [], []
    for enrolled in GALLERY_SIZES:
        scores = [_impostor_scores(sample, inside, trials, enrolled) for inside in sources]
        tails = np.array([np.quantile(found or [0], TAIL) for found in scores])
        low, high = np.average(tails, axis=0, weights=np.multiply(counts, list(map(bool, scores))))
        spreads.append((high - low) / (deviates[1] - deviates[0]))
        middles.append(high + (ALIKE - deviates[1]) * spreads[-1])
    return Impostors(np.round(middles, 4).tolist(), np.round(spreads, 4).tolist())


def _impostor_scores(
    sample: Sample, inside: Bools, trials: list[tuple[Bools, Population]], enrolled: int
) -> list[float]:
    """Galleries of so many people of one set, a session each, against the sessions of unseen others."""
    random, scores = np.random.default_rng(0), []
    first = np.isin(sample.sessions, _first(sample.sessions, sample.people))
    people = np.unique(sample.people[inside])
    for unseen, population in trials:
        for chosen in np.array_split(random.permutation(people), max(2, len(people) // enrolled))[:GALLERIES]:
            known = np.isin(sample.people, chosen[:enrolled])
            if known.any() and (probes := inside & unseen & ~known).any():
                matcher = Matcher(sample.signatures[known & first], sample.people[known & first], population)
                found = matcher.scores(sample.signatures[probes], numbered(sample.sessions[probes]))
                scores += (found / matcher.scales).ravel().tolist()
    return scores
