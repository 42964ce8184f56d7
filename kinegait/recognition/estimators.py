"""Signatures and the default matcher as scikit-learn estimators."""

import os
from collections.abc import Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kinegait.analysis import Analysis
from kinegait.conventions import Floats
from kinegait.errors import InputError
from kinegait.recognition.features import UNCERTAINTY
from kinegait.recognition.matching import NO_SCORE, Matcher
from kinegait.recognition.measuring import measure, raise_failure
from kinegait.recognition.population import Population, shipped_population
from kinegait.recognition.signature import DEFAULT_COMPONENTS, Layout, WalkFeatures
from kinegait.sources import Input, find_inputs


class GaitSignature(TransformerMixin, BaseEstimator):
    """Paths, arrays, analyses or saved results in; a row per input out, the mean of its walks.

    A folder of one person's recordings is one input. A manifest or a data set that is given on its own,
    not in a list, has a row for each recording. Nothing is learnt, and a process extracts a recording
    once, whatever the folds and parameters.

    Parameters
    ----------
    features, components, uncertainty
        As for `Layout`. Ask for the uncertainty if `GaitMatcher` is the next step.
    on_error : {"raise", "nan"}
        For an input that gives no signature: raise an error that names it, or leave its row empty.
    n_jobs : int, optional
        Inputs to extract at once. None is one, -1 is one per core, -2 all cores but one.
    fps : float, optional
        As for `extract`.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> rows = GaitSignature("dynamic", on_error="nan").transform([simulate().masks, "missing.mp4"])
    >>> rows.shape, np.isnan(rows).all(axis=1).tolist()
    ((2, 38), [False, True])
    """

    def __init__(
        self,
        features: str = "full",
        *,
        components: Sequence[str] = DEFAULT_COMPONENTS,
        uncertainty: bool = False,
        on_error: str = "raise",
        n_jobs: int | None = None,
        fps: float | None = None,
    ) -> None:
        self.features = features
        self.components = components
        self.uncertainty = uncertainty
        self.on_error = on_error
        self.n_jobs = n_jobs
        self.fps = fps

    @property
    def layout(self) -> Layout:
        return Layout(self.features, self.components, self.uncertainty)

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Floats:
        if self.on_error not in ("raise", "nan"):
            raise ValueError(f"on_error is {self.on_error!r}. Give 'raise' or 'nan'.")
        layout, rows = self.layout, _recordings_by_row(X)
        outcomes = iter(measure([item for row in rows for item in row], self.n_jobs, fps=self.fps))
        signatures = np.full((len(rows), len(layout.names)), np.nan)
        for signature, row in zip(signatures, rows, strict=True):
            walks: list[WalkFeatures] = []
            for outcome in islice(outcomes, len(row)):
                if outcome.reason is not None and self.on_error == "raise":
                    raise_failure(outcome.input.written, outcome.reason)
                walks += outcome.value or []
            if walks:
                signature[:] = layout.mean_signature(walks)
        return signatures

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(self.layout.names, object)

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags


class GaitMatcher(ClassifierMixin, BaseEstimator):
    """The matcher of ``kinegait identify``, for unscaled signatures with the default components.

    One walk a person is enough to fit it. An empty row teaches nothing, and is predicted as nobody: "" or,
    where the classes are numbers, a negative one that is none of them. It therefore scores as a miss.

    Parameters
    ----------
    population : Population, optional
        Statistics from `learn_population`, in place of the shipped ones.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from kinegait.simulate import simulate
    >>> model = make_pipeline(GaitSignature(uncertainty=True, on_error="nan"), GaitMatcher())
    >>> _ = model.fit([simulate(seed=1).masks, simulate(seed=2).masks], ["ana", "ben"])
    >>> model.predict([simulate(seed=2, direction="left").masks, "missing.mp4"]).tolist()
    ['ben', '']
    """

    def __init__(self, population: Population | None = None) -> None:
        self.population = population

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        signatures, subjects = validate_data(self, X, y, ensure_all_finite="allow-nan", dtype=float)
        check_classification_targets(subjects)
        if hasattr(self, "feature_names_in_"):
            _check_names(list(self.feature_names_in_), self.population or shipped_population())
        self.matcher_ = Matcher(signatures, subjects, self.population)
        self.classes_ = self.matcher_.people
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """[walk, person] higher is closer. For two people, as scikit-learn asks, the second's lead."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        scores = self._scores(X)
        unmatched = scores.max(axis=1) == NO_SCORE
        labels = self.classes_
        if unmatched.any():
            labels = np.append(labels, "" if isinstance(labels[0], str) else min(int(labels[0]), 0) - 1)
        return labels[np.where(unmatched, -1, scores.argmax(axis=1))]

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        signatures = validate_data(self, X, reset=False, ensure_all_finite="allow-nan", dtype=float)
        return self.matcher_.scores(signatures)

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _check_names(names: list[str], population: Population) -> None:
    size = len(population.names) if len(names) >= len(population.names) else population.dynamic_size
    for found, expected in zip(names, [*population.names[:size], *UNCERTAINTY], strict=False):
        # A ColumnTransformer puts its step's name in front.
        if found.rpartition("__")[2] != expected:
            raise ValueError(
                f"The column {found} stands where the feature {expected} belongs. Keep the order."
            )


def _recordings_by_row(X: Any) -> list[list[Input]]:
    """A ColumnTransformer hands over a table of one column, and a splitter may stack clips of one shape."""
    dimensions = getattr(X, "ndim", 1)
    if dimensions == 2:
        if X.shape[1] != 1:
            raise ValueError(f"GaitSignature takes one column of inputs, not {X.shape[1]}.")
        X = np.asarray(X, object)[:, 0]
    elif (
        isinstance(X, str | os.PathLike | Analysis)
        or dimensions == 3
        or (dimensions == 4 and X.shape[-1] <= 4)
    ):
        return [[item] for item in find_inputs(X)]
    rows = [find_inputs([given]) for given in X]
    for given, row in zip(X, rows, strict=True):
        if len({item.subject for item in row}) > 1:
            raise InputError(f"{given} holds several people's walks, but is one row. List them one by one.")
    return rows
