"""The labelled walks of a study, measured when a method first asks and then only once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegait.analysis import Analysis, load
from kinegait.batch import Outcome
from kinegait.batch.workers import run
from kinegait.conventions import Ints
from kinegait.errors import InputError
from kinegait.evaluation.baselines import NormalisedWalk, normalise_walk
from kinegait.recognition.measuring import measure
from kinegait.settings import Settings
from kinegait.sources import Input, open_recording


@dataclass(frozen=True)
class Walks:
    """used: the rows that the protocol needs. The others, other views for instance, are never read."""

    inputs: list[Input]
    used: Ints
    jobs: int | None = -1
    progress: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def subjects(self) -> NDArray[Any]:
        return np.array([item.subject for item in self.inputs])

    @cached_property
    def features(self) -> dict[int, Outcome]:
        return self._by_row(
            lambda inputs: measure(inputs, self.jobs, progress=self.progress, **self.settings)
        )

    @cached_property
    def silhouettes(self) -> dict[int, Outcome]:
        return self._by_row(lambda inputs: run(_silhouettes_of, inputs, self.jobs, None, self.progress))

    def _by_row(self, work: Callable[[list[Input]], list[Outcome]]) -> dict[int, Outcome]:
        rows = self.used.tolist()
        return dict(zip(rows, work([self.inputs[row] for row in rows]), strict=True))


def label_table(inputs: list[Input]) -> pd.DataFrame:
    """What protocols read: a row per input, all text."""
    rows = [
        item.columns | {"path": item.written, "subject": item.subject, "condition": item.condition}
        for item in inputs
    ]
    return pd.DataFrame(rows).drop(columns="is_probe", errors="ignore").fillna("").astype(str)


def _silhouettes_of(item: Input) -> NormalisedWalk:
    source = load(item.path) if item.is_saved and item.path else item.path or item.data
    settings = Settings(**item.settings)
    if isinstance(source, Analysis):
        if source.source is None:
            raise InputError("A result holds no silhouettes, and this one does not name its recording.")
        settings, source = source.settings, source.source
    return normalise_walk(open_recording(source, **settings.for_reading()))
