"""Recognisers in one form: given the walks and a protocol, score every probe against every person."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from kinegait.batch import Outcome
from kinegait.conventions import Floats, Ints
from kinegait.errors import InputError
from kinegait.evaluation.baselines import NormalisedWalk, energy_similarity, humanid_similarity
from kinegait.evaluation.protocols import Protocol, Split
from kinegait.evaluation.similarity_files import read_similarity
from kinegait.evaluation.walks import Walks
from kinegait.recognition import ASFFS, GaitMatcher, GaitSignature, Layout
from kinegait.recognition.features import STRIDE
from kinegait.recognition.harmonics import CURVES
from kinegait.recognition.matching import Matcher
from kinegait.recognition.measuring import fit_to_enrol, stack
from kinegait.recognition.signature import forward

PAPER_LAYOUT = Layout("dynamic", ("magnitude", "phase", "weighted"))
PAPER_NEIGHBOURS = 5


@dataclass(frozen=True)
class Result:
    """scores: [probe's row, person] NaN for a failure. failures: the reason by row.

    selected: of the features that ASFFS chose, the share of training sets in which it did.
    refusals: by row, why a walk was not enrolled, though it may have served as a probe.
    """

    scores: pd.DataFrame
    failures: dict[int, str]
    selected: dict[str, float] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)


Method = Callable[[Walks, Protocol], Result]


@dataclass(frozen=True)
class Classifier:
    """A scikit-learn classifier of signatures, fitted afresh on each trial's gallery."""

    estimator: Any
    layout: Layout = field(default_factory=Layout)

    def __call__(self, walks: Walks, protocol: Protocol) -> Result:
        signatures = _signatures(walks, self.layout)
        estimator = self.estimator
        if not isinstance(estimator[0] if isinstance(estimator, Pipeline) else estimator, GaitMatcher):
            estimator = make_pipeline(SimpleImputer(keep_empty_features=True), estimator)

        def score(split: Split) -> pd.DataFrame:
            model = clone(estimator).fit(signatures[split.gallery], walks.subjects[split.gallery])
            return pd.DataFrame(_class_scores(model, signatures[split.probes]), columns=model.classes_)

        return _run(walks, protocol, _failures(walks.features), score)


@dataclass(frozen=True)
class Identification:
    """As `kinegait enroll` and `kinegait identify --per-recording` do it."""

    features: str

    def __call__(self, walks: Walks, protocol: Protocol) -> Result:
        layout = Layout(self.features, uncertainty=True)
        probes = {
            row: stack(forward(found.value), layout) for row, found in walks.features.items() if found.ok
        }
        judged = {row: fit_to_enrol(walks.features[row]) for row in protocol.gallery.tolist()}
        enrolled = {row: stack(found.value, layout) for row, found in judged.items() if found.ok}

        def gather(signatures: dict[int, Floats], rows: Ints) -> tuple[Floats, Ints]:
            """All walks of these recordings, and each one's place among the `rows`."""
            parts = [signatures[row] for row in rows]
            return np.vstack(parts), np.repeat(np.arange(len(rows)), [len(part) for part in parts])

        def score(split: Split) -> pd.DataFrame:
            gallery = split.gallery[np.isin(split.gallery, list(enrolled))]
            if not len(gallery):
                return pd.DataFrame(index=split.probes)
            signatures, places = gather(enrolled, gallery)
            matcher = Matcher(signatures, walks.subjects[gallery][places])
            return pd.DataFrame(matcher.scores(*gather(probes, split.probes)), columns=matcher.people)

        result = _run(walks, protocol, _failures(walks.features), score)
        return replace(result, refusals=_failures(judged))


@dataclass(frozen=True)
class PaperRecipe:
    """Bouchrika and Nixon's: scaling, ASFFS and k-NN. With a `curve`, all of its features and no others."""

    curve: str = ""

    def __call__(self, walks: Walks, protocol: Protocol) -> Result:
        signatures = _signatures(walks, PAPER_LAYOUT)
        curves = self.curve or CURVES
        wanted = [
            name.startswith(curves) or (name == STRIDE and not self.curve) for name in PAPER_LAYOUT.names
        ]
        used = np.logical_and(wanted, np.isfinite(signatures).any(axis=0))
        names, signatures = np.array(PAPER_LAYOUT.names)[used], signatures[:, used]
        chosen: dict[bytes, Ints] = {}

        def choose(training: Ints) -> Ints:
            subjects = walks.subjects[training]
            if self.curve or len(set(subjects)) == len(
                subjects
            ):  # the criterion needs someone with two walks
                return np.arange(len(names))
            if (key := training.tobytes()) not in chosen:
                scaled = _scaled(signatures, training)[training]
                chosen[key] = ASFFS().fit(scaled, subjects).get_support(indices=True)
            return chosen[key]

        def score(split: Split) -> pd.DataFrame:
            if not used.any():
                return pd.DataFrame(index=split.probes)
            scaled = _scaled(signatures[:, choose(split.training)], split.gallery)
            distances = euclidean_distances(scaled[split.probes], scaled[split.gallery])
            return _votes(distances, walks.subjects[split.gallery])

        result = _run(walks, protocol, _failures(walks.features), score)
        times = Counter(str(name) for features in chosen.values() for name in names[features])
        return replace(result, selected={name: count / len(chosen) for name, count in times.most_common()})


@dataclass(frozen=True)
class Baseline:
    """A similarity of silhouette sequences. A person scores as their closest enrolled walk."""

    similarity: Callable[[Sequence[NormalisedWalk], Sequence[NormalisedWalk], int | None], Floats]

    def __call__(self, walks: Walks, protocol: Protocol) -> Result:
        failures = _failures(walks.silhouettes)
        rows, columns = (np.setdiff1d(part, list(failures)) for part in (protocol.probes, protocol.gallery))
        probes, gallery = ([walks.silhouettes[row].value for row in part] for part in (rows, columns))
        values = self.similarity(probes, gallery, walks.jobs) if probes and gallery else np.nan
        return _run_on_similarity(walks, protocol, failures, pd.DataFrame(values, rows, columns))


@dataclass(frozen=True, eq=False)
class Similarity:
    """The user's own scores between walks, in a form that `read_similarity` takes."""

    scores: Any

    def __call__(self, walks: Walks, protocol: Protocol) -> Result:
        paths = [item.written for item in walks.inputs]
        table = read_similarity(self.scores, paths, protocol.probes, protocol.gallery)
        unscored = table.index[table.isna().all(axis=1)].difference(protocol.gallery.tolist())
        return _run_on_similarity(walks, protocol, dict.fromkeys(unscored, "It has no scores."), table)


METHODS: dict[str, Method] = {
    "paper": PaperRecipe(),
    "dynamic": Identification("dynamic"),
    "full": Identification("full"),
    "humanid": Baseline(humanid_similarity),
    "gei": Baseline(lambda probes, gallery, _: energy_similarity(probes, gallery)),
}


def as_method(given: Any) -> Method:
    """From a built-in method's name, a scikit-learn estimator, or similarities."""
    if isinstance(given, Pipeline) and isinstance(given[0], GaitSignature):
        return Classifier(given[1:], given[0].layout)
    if hasattr(given, "fit"):
        return Classifier(given)
    if callable(given):
        return given
    if isinstance(given, str) and not Path(given).suffix:
        if given not in METHODS:
            raise InputError(f"There is no method '{given}'. Choose from {', '.join(METHODS)}.")
        return METHODS[given]
    return Similarity(given)


def _run(
    walks: Walks, protocol: Protocol, failures: dict[int, str], score: Callable[[Split], pd.DataFrame]
) -> Result:
    """Run every trial without the walks that failed. Their rows, and people left with none, stay NaN."""
    trials = []
    for split in protocol.splits:
        usable = Split(*(rows[~np.isin(rows, list(failures))] for rows in vars(split).values()))
        if len(usable.gallery) and len(usable.probes):
            trials.append(score(usable).set_axis(usable.probes))
    scores = pd.concat(trials) if trials else pd.DataFrame()
    people = np.unique(walks.subjects[protocol.gallery])
    return Result(scores.reindex(index=protocol.probes, columns=people).astype(float), failures)


def _run_on_similarity(
    walks: Walks, protocol: Protocol, failures: dict[int, str], similarity: pd.DataFrame
) -> Result:
    def score(split: Split) -> pd.DataFrame:
        return similarity.loc[split.probes, split.gallery].T.groupby(walks.subjects[split.gallery]).max().T

    return _run(walks, protocol, failures, score)


def _failures(outcomes: dict[int, Outcome]) -> dict[int, str]:
    return {row: outcome.reason for row, outcome in outcomes.items() if outcome.reason is not None}


def _signatures(walks: Walks, layout: Layout) -> Floats:
    signatures = np.full((len(walks.inputs), len(layout.names)), np.nan)
    for row, outcome in walks.features.items():
        if outcome.ok:
            signatures[row] = layout.mean_signature(outcome.value)
    return signatures


def _scaled(features: Floats, training: Ints) -> Floats:
    """Standardised by the `training` rows, whose mean stands in for what was not measured."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(StandardScaler().fit(features[training]).transform(features))


def _class_scores(model: Any, probes: Floats) -> Floats:
    if hasattr(model, "decision_function"):
        scores = model.decision_function(probes)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    if hasattr(model, "predict_proba"):
        return model.predict_proba(probes)
    return (model.predict(probes)[:, None] == model.classes_).astype(float)


def _votes(distances: Floats, subjects: NDArray[Any]) -> pd.DataFrame:
    """k-NN's votes. The nearest walk settles ties, which ranks the people without a vote as well."""
    people, person, counts = np.unique(subjects, return_inverse=True, return_counts=True)
    # With k above a person's number of walks, most of the votes could only be wrong.
    k = min(PAPER_NEIGHBOURS, int(np.median(counts)))
    votes = (person[np.argsort(distances, axis=1)[:, :k], None] == np.arange(len(people))).sum(axis=1)
    nearest = pd.DataFrame(distances.T).groupby(person).min().to_numpy().T
    return pd.DataFrame(votes + 1 / (2 + nearest), columns=people)
