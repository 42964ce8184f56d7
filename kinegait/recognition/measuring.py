"""From inputs to what their signatures are made of, extracting each recording only once."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import joblib
import numpy as np
import pandas as pd

from kinegait.analysis import Analysis
from kinegait.batch import Outcome, map_inputs
from kinegait.batch.fingerprints import fingerprint
from kinegait.batch.settings import prepare_inputs
from kinegait.conventions import Floats
from kinegait.errors import InputError, KinegaitError, NoWalkError
from kinegait.recognition.matching import too_vague
from kinegait.recognition.signature import Layout, WalkFeatures
from kinegait.sources import Input, find_inputs

Report = Callable[[str, str], Any]

TOO_VAGUE = (
    "It is measured too poorly to tell anyone apart, so it is not enrolled. "
    "Film more steps, closer, and with the legs clear against the background."
)

# scikit-learn clones an estimator for every fold, so this cannot live in one. An entry takes about 20 kB.
REMEMBERED_INPUTS = 50_000
_remembered: OrderedDict[str | int, Outcome] = OrderedDict()


def raise_failure(path: str, reason: str) -> None:
    raise NoWalkError(f"{path} gives no signature. {reason}")


def measure(inputs: Any, jobs: int | None = -1, *, progress: bool = False, **settings: Any) -> list[Outcome]:
    """For each input, a list of `WalkFeatures` as the value, or the reason for having none."""
    found = prepare_inputs(inputs, settings)
    keys = [_key(item) for item in found]
    new = {key: item for key, item in zip(keys, found, strict=True) if key not in _remembered}
    described = map_inputs(_describe, list(new.values()), jobs, progress=progress)
    fresh = {key: _keeping(outcome, outcome.value) for key, outcome in zip(new, described, strict=True)}
    outcomes = [
        replace(fresh.get(key) or _remembered[key], input=item) for key, item in zip(keys, found, strict=True)
    ]
    for key, outcome in fresh.items():
        if isinstance(key, str) and outcome.cause not in ("worker_died", "no_memory"):
            _remembered[key] = replace(outcome, input=replace(outcome.input, data=None))
    while len(_remembered) > REMEMBERED_INPUTS:
        _remembered.popitem(last=False)
    return outcomes


def fit_to_enrol(outcome: Outcome) -> Outcome:
    """Without the walks that would fit almost anyone."""
    if not outcome.ok:
        return outcome
    vague = too_vague(stack(outcome.value, Layout("dynamic", uncertainty=True)))
    refusal = NoWalkError(TOO_VAGUE, cause="too_vague")
    return _keeping(
        outcome,
        {walk.walk: refusal if poor else walk for walk, poor in zip(outcome.value, vague, strict=True)},
    )


def signature_table(
    inputs: Any,
    layout: Layout | str = "full",
    *,
    on_failure: Report = raise_failure,
    on_warning: Report | None = None,
    jobs: int | None = -1,
    progress: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """The signatures of many recordings, as ``kinegait signature`` writes them.

    Parameters
    ----------
    inputs
        As for `extract_many`.
    layout : Layout, "full" or "dynamic"
    on_failure : callable, optional
        Called with the path and the reason for each input that gives no row. By default it raises.
    on_warning : callable, optional
        Called with the path and each warning, such as that one of its passes gave no signature.
    jobs, progress, **settings
        As for `extract_many`.

    Returns
    -------
    DataFrame
        A row per walk: `path`, `walk`, `subject`, `condition`, then the features.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> signature_table(simulate().masks, "dynamic").columns[:6].tolist()
    ['path', 'walk', 'subject', 'condition', 'hip_mean', 'knee_mean']
    """
    layout = Layout(layout) if isinstance(layout, str) else layout
    outcomes = reported(measure(inputs, jobs, progress=progress, **settings), on_failure, on_warning)
    walks = [(outcome.input, walk) for outcome in outcomes for walk in outcome.value]
    labels = pd.DataFrame(
        [(item.written, walk.walk, item.subject, item.condition) for item, walk in walks],
        columns=["path", "walk", "subject", "condition"],
    )
    return labels.join(pd.DataFrame(stack([walk for _, walk in walks], layout), columns=layout.names))


def reported(outcomes: list[Outcome], on_failure: Report, on_warning: Report | None) -> list[Outcome]:
    """Those that have walks, once the others' reasons and all warnings have been passed on."""
    for outcome in outcomes:
        if outcome.reason is not None:
            on_failure(outcome.input.written, outcome.reason)
        if on_warning:
            for warning in outcome.warnings:
                on_warning(outcome.input.written, warning)
    return [outcome for outcome in outcomes if outcome.ok]


def stack(walks: list[WalkFeatures], layout: Layout) -> Floats:
    """[walk, feature]"""
    return np.array([layout.signature(walk) for walk in walks]).reshape(-1, len(layout.names))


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


def _describe(analysis: Analysis) -> dict[int, WalkFeatures | NoWalkError]:
    """By the walk's number, its features or why it has none."""
    described: dict[int, WalkFeatures | NoWalkError] = {}
    for walk, trajectories in zip(analysis.walks, analysis.trajectories, strict=True):
        try:
            described[walk.walk] = WalkFeatures.of(trajectories, walk.walk)
        except NoWalkError as error:
            described[walk.walk] = error.with_traceback(None)
    return described


def _keeping(outcome: Outcome, walks: dict[int, WalkFeatures | NoWalkError]) -> Outcome:
    """With those of the `walks` that are no errors. The others become warnings, or the failure if all are."""
    if not outcome.ok:
        return outcome
    errors = {number: walk for number, walk in walks.items() if isinstance(walk, NoWalkError)}
    if len(errors) == len(walks):
        error = next(iter(errors.values()), NoWalkError("It holds no walk."))
        return replace(outcome, value=None, reason=str(error), cause=error.cause)
    warnings = [
        *outcome.warnings,
        *(f"Walk {number} is left out. {error}" for number, error in errors.items()),
    ]
    return replace(
        outcome, value=[walk for number, walk in walks.items() if number not in errors], warnings=warnings
    )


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
