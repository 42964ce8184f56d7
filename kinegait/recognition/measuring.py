"""From inputs to what their signatures are made of, extracting each recording only once."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import pandas as pd

from kinegait.analysis import Analysis
from kinegait.batch import Outcome, fingerprint, map_inputs, prepare_inputs
from kinegait.conventions import Floats
from kinegait.errors import InputError, KinegaitError, NoWalkError
from kinegait.recognition.signature import Layout, measure_walks
from kinegait.sources import Input, find_inputs

OnFailure = Callable[[str, str], Any]

# scikit-learn clones an estimator for every fold, so this cannot live in one. An entry takes about 10 kB.
REMEMBERED_INPUTS = 50_000
_remembered: OrderedDict[str | int, Outcome] = OrderedDict()


def raise_failure(path: str, reason: str) -> None:
    raise NoWalkError(f"{path} could not be measured. {reason}")


def measure(inputs: Any, jobs: int | None = -1, *, progress: bool = False, **settings: Any) -> list[Outcome]:
    """For each input, its walks' `Measurement`s as the value, or the reason for having none."""
    found = prepare_inputs(inputs, settings)
    keys = [_key(item) for item in found]
    new = {key: item for key, item in zip(keys, found, strict=True) if key not in _remembered}
    fresh = dict(
        zip(new, map_inputs(measure_walks, list(new.values()), jobs, progress=progress), strict=True)
    )
    outcomes = [
        replace(fresh.get(key) or _remembered[key], input=item) for key, item in zip(keys, found, strict=True)
    ]
    for key, outcome in fresh.items():
        if isinstance(key, str) and outcome.cause not in ("worker_died", "no_memory"):
            _remembered[key] = replace(outcome, input=replace(outcome.input, data=None))
    while len(_remembered) > REMEMBERED_INPUTS:
        _remembered.popitem(last=False)
    return outcomes


def signature_table(inputs: Any, layout: Layout | str = "full", **options: Any) -> pd.DataFrame:
    """A row per walk: `path`, `walk`, `subject`, `condition`, then the features.

    options: `on_failure`, which is called with the path and the reason for each input that gives no row
        and by default raises; `on_warning`, which is called with the path and each warning; `jobs` and
        `progress` as for `extract_many`; the settings of `extract`.
    """
    layout = Layout(layout) if isinstance(layout, str) else layout
    labels, signatures = walk_signatures(inputs, layout, **options)
    return pd.concat([pd.DataFrame(labels), pd.DataFrame(signatures, columns=layout.names)], axis=1)


def walk_signatures(
    inputs: Any,
    layout: Layout,
    on_failure: OnFailure = raise_failure,
    on_warning: OnFailure = lambda path, warning: None,
    **options: Any,
) -> tuple[dict[str, list[Any]], Floats]:
    """The label columns of `signature_table`, and its features as [walk, feature]."""
    walks = []
    for outcome in measure(inputs, **options):
        if outcome.reason is not None:
            on_failure(outcome.input.written, outcome.reason)
        for warning in outcome.warnings:
            on_warning(outcome.input.written, warning)
        walks += [(outcome.input, walk) for walk in outcome.value or []]
    labels: dict[str, list[Any]] = {
        "path": [item.written for item, _ in walks],
        "walk": [walk.walk for _, walk in walks],
        "subject": [item.subject for item, _ in walks],
        "condition": [item.condition for item, _ in walks],
    }
    return labels, np.array([layout.signature(walk) for _, walk in walks]).reshape(-1, len(layout.names))


def labelled_inputs(inputs: Any, subject: str | None = None) -> list[Input]:
    """Inputs that all have a subject: the one given, or else their own."""
    found = find_inputs(inputs)
    if subject is not None:
        found = [replace(item, subject=str(subject).strip()) for item in found]
    if nameless := next((item for item in found if not item.subject), None):
        raise InputError(
            f"{nameless.written} has no subject. List it in a manifest with the columns path and subject."
        )
    return found


def _key(item: Input) -> str | int:
    """Text that changes when the input does or, for what is not worth remembering, a number of its own."""
    if isinstance(item.data, Analysis):
        return id(item)
    if item.path is None:
        return str(joblib.hash((item.data, item.settings)))
    try:
        return f"{item.path} {fingerprint(item)}"
    except KinegaitError:
        return id(item)
