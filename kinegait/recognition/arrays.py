"""Learnt arrays as JSON files, and the sums that learning them and matching by them share."""

import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from kinegait.conventions import Floats, Ints
from kinegait.files import write_text

SIGNIFICANT_DIGITS = 5


def write_arrays(path: str | Path, content: Mapping[str, Any]) -> None:
    """An entry a line."""

    def rounded(values: Floats) -> Any:
        return np.vectorize(lambda value: float(f"{value:.{SIGNIFICANT_DIGITS}g}"))(values).tolist()

    lines = [f'"{name}": {json.dumps(value, default=rounded)}' for name, value in content.items()]
    write_text(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")


def read_shipped(name: str) -> dict[str, Any]:
    """A file that benchmarks/learn_recognition.py made."""
    return dict(json.loads((files("kinegait.recognition") / name).read_bytes()))


def numbered(labels: ArrayLike) -> Ints:
    """Each label's place among the different ones, in sorted order."""
    return np.unique(labels, return_inverse=True)[1]


def group_means(values: Floats, groups: Ints, weights: Any = 1.0) -> tuple[Floats, Floats]:
    """[group, feature] the weighted means of what is not NaN, and the sums of the weights."""
    weights = np.isfinite(values) * weights
    members = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    sums, totals = members @ np.nan_to_num(values * weights), members @ weights
    with np.errstate(invalid="ignore"):
        return sums / totals, totals


def shrunk(covariance: Floats, trust: float | Floats) -> Floats:
    """With the same variances, and only this share of each correlation."""
    return np.where(np.eye(len(covariance), dtype=bool), covariance, covariance * trust)
