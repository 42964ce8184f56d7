"""Signatures and the default matcher as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kinegait.conventions import Floats
from kinegait.recognition.matching import Matcher
from kinegait.recognition.measuring import measure, raise_failure
from kinegait.recognition.population import Population
from kinegait.recognition.signature import DEFAULT_COMPONENTS, Layout


class GaitSignature(TransformerMixin, BaseEstimator):
    """Paths, arrays, analyses or saved results in; a row per input out, the mean of its walks.

    features: "dynamic" or "full".
    components: of each harmonic, any of "real", "imaginary", "magnitude", "phase" and "weighted"
        (phase-weighted magnitude).
    on_error: for an input that cannot be measured, "raise", or "nan" for an empty row.
    n_jobs: inputs to extract at once. None is one, -1 is one per core, -2 all cores but one.
    fps: as for `extract`.

    Nothing is learnt. A process extracts a recording once, whatever the folds and parameters.
    """

    def __init__(
        self,
        features: str = "full",
        *,
        components: Sequence[str] = DEFAULT_COMPONENTS,
        on_error: str = "raise",
        n_jobs: int | None = None,
        fps: float | None = None,
    ) -> None:
        self.features = features
        self.components = components
        self.on_error = on_error
        self.n_jobs = n_jobs
        self.fps = fps

    @property
    def layout(self) -> Layout:
        return Layout(self.features, self.components)

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Floats:
        if self.on_error not in ("raise", "nan"):
            raise ValueError(f"on_error is {self.on_error!r}. Give 'raise' or 'nan'.")
        layout = self.layout
        outcomes = measure(_one_per_row(X), self.n_jobs, fps=self.fps)
        signatures = np.full((len(outcomes), len(layout.names)), np.nan)
        for row, outcome in zip(signatures, outcomes, strict=True):
            if outcome.reason is None:
                row[:] = layout.mean_signature(outcome.value)
            elif self.on_error == "raise":
                raise_failure(outcome.input.written, outcome.reason)
        return signatures

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array(self.layout.names, object)

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags


class GaitMatcher(ClassifierMixin, BaseEstimator):
    """The matcher of `kinegait identify`, for unscaled signatures with the default components.

    One walk a person is enough to fit it.

    population: statistics from `learn_population`, in place of the shipped ones.
    """

    def __init__(self, population: Population | None = None) -> None:
        self.population = population

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        signatures, subjects = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(subjects)
        self.matcher_ = Matcher.fit(signatures, subjects, self.population)
        self.classes_ = self.matcher_.people
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """[walk, person] higher is closer. For two people, as scikit-learn asks, the second's lead."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.matcher_.scores(validate_data(self, X, reset=False, ensure_all_finite="allow-nan"))

    def __sklearn_tags__(self) -> Tags:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _one_per_row(X: Any) -> Any:
    """A ColumnTransformer hands over a table of one column, and a splitter may stack clips of one shape."""
    if getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise ValueError(f"GaitSignature takes one column of inputs, not {X.shape[1]}.")
        return np.asarray(X, object)[:, 0]
    return list(X) if getattr(X, "ndim", 1) == 4 and X.shape[-1] > 4 else X
