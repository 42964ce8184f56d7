"""How signatures vary between people, within one person, and with walking speed."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegait.conventions import Floats, Ints
from kinegait.files import write_text

# The last of the dynamic features, which come first. It stands for speed, and needs no frame rate.
STRIDE = "stride_length"
# In body heights from the usual stride. Few walks lie further out, so the curve goes on straight.
CURVED_RANGE = 0.2
# A walk that strays no more than this share of what is usual gains no further weight by it.
LEAST_STRAYING = 0.3
SIGNIFICANT_DIGITS = 6


@dataclass(frozen=True, eq=False)
class Population:
    """Statistics of full signatures. They hold no person's own.

    speed_effect: [2, feature] the change with the stride's length and with its square.
    between: [feature] the variance of people's means. within: [feature, feature] the covariance of one
        person's walks, from `freedom` degrees of freedom. Both are with the speed effect taken out.
    pair_gaps: by a signature's number of features, as in `Strangers`.
    """

    origin: str
    names: list[str]
    mean: Floats
    speed_effect: Floats
    between: Floats
    within: Floats
    freedom: int
    pair_gaps: dict[str, list[float]]

    @property
    def dynamic_size(self) -> int:
        return self.names.index(STRIDE) + 1

    @property
    def body_names(self) -> list[str]:
        return self.names[self.dynamic_size :]

    def save(self, path: Path) -> None:
        rounded = np.vectorize(lambda value: float(f"{value:.{SIGNIFICANT_DIGITS}g}"))
        content = vars(self) | {"within": self.within[np.tril_indices(len(self.names))]}
        lines = [
            f'"{name}": {json.dumps(rounded(value).tolist() if isinstance(value, np.ndarray) else value)}'
            for name, value in content.items()
        ]
        write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


@cache
def shipped_population() -> Population:
    """Made by benchmarks/recognition.py."""
    content = json.loads((files("kinegait.recognition") / "population.json").read_bytes())
    within = np.zeros((len(content["names"]),) * 2)
    within[np.tril_indices(len(within))] = content["within"]
    arrays = {name: np.array(content[name]) for name in ("mean", "speed_effect", "between")}
    return Population(**content | arrays | {"within": within + np.tril(within, -1).T})


def speed_terms(strides: Floats) -> Floats:
    """[walk, 2] from strides less the usual one."""
    curved = np.clip(strides, -CURVED_RANGE, CURVED_RANGE)
    return np.column_stack([strides, curved * (2 * strides - curved)])


def at_usual_speed(
    signatures: Floats, speed_effect: Floats, usual_stride: float, stride_place: int
) -> Floats:
    """What the signatures would be, had each walk had the usual stride. The stride itself is kept."""
    return signatures - speed_terms(signatures[:, stride_place] - usual_stride) @ speed_effect


def group_means(signatures: Floats, subjects: NDArray[Any]) -> tuple[NDArray[Any], Ints, Floats]:
    """The people, each walk's place among them, and their mean signatures over what was measured."""
    people, person = np.unique(subjects, return_inverse=True)
    return people, person, pd.DataFrame(signatures).groupby(person).mean().to_numpy()


def robust_scatter(residuals: Floats, usual: Floats, dynamic_size: int) -> Floats:
    """The sum of outer products, in which a walk that strays far by the `usual` covariance counts less.

    Motion and shape are weighed apart, since a fit can fail at one alone.
    """
    weighted = residuals.copy()
    for part in (slice(dynamic_size), slice(dynamic_size, None)):
        covariance = usual[part, part] + np.diag(np.diag(usual)[part])
        straying = (residuals[:, part] @ np.linalg.inv(covariance) * residuals[:, part]).sum(axis=1)
        if straying.any():
            relative = straying / np.median(straying[straying > 0])
            weighted[:, part] *= np.sqrt((1 + LEAST_STRAYING) / (relative + LEAST_STRAYING))[:, None]
    return weighted.T @ weighted
