"""Running methods under a protocol."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kinegait.conventions import Bools
from kinegait.errors import InputError
from kinegait.evaluation import measures
from kinegait.evaluation.measures import Scores
from kinegait.evaluation.methods import METHODS, Method, PaperRecipe, Result, Similarity, as_method
from kinegait.evaluation.protocols import PROTOCOLS, Protocol, usual_protocol
from kinegait.evaluation.report import Evaluation
from kinegait.evaluation.walks import Walks, label_table
from kinegait.recognition.harmonics import CURVES
from kinegait.recognition.measuring import labelled_inputs
from kinegait.recognition.population import shipped_population
from kinegait.sources.manifests import MANIFEST_SUFFIXES


def evaluate(
    data: Any,
    probes: Any = None,
    *,
    protocol: str | None = None,
    methods: Sequence[str] | Mapping[str, Any] = tuple(METHODS),
    jobs: int | None = -1,
    progress: bool = False,
    **settings: Any,
) -> Evaluation:
    """Measure how well each method recognises the people in `data`.

    Parameters
    ----------
    data : path
        A manifest with subjects, or a data set's root. With `probes`, it is the gallery.
    probes : path, optional
        Another such.
    protocol : str, optional
        A key of PROTOCOLS. By default the one that the labels suggest, else leave-one-out.
    methods : list of str, or dict
        Built-in names, or a mapping from any name to a built-in name, a scikit-learn classifier of
        signatures (a pipeline may start with `GaitSignature`), or similarities (see `read_similarity`).
    jobs, progress, **settings
        As for `extract_many`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from kinegait.simulate import simulate
    >>> with tempfile.TemporaryDirectory() as root:
    ...     for person in (1, 2):
    ...         (folder := pathlib.Path(root, f"person{person}")).mkdir()
    ...         for way in ("left", "right"):
    ...             np.save(folder / way, simulate(seed=person, direction=way, size=(480, 240)).masks)
    ...     study = evaluate(root, methods=["full"], jobs=1)
    >>> study.rates[["method", "probes", "rank_1"]]
      method  probes  rank_1
    0   full       4     1.0
    """
    named = methods if isinstance(methods, Mapping) else {name: name for name in methods}
    if not named:
        raise InputError(f"No method is given. Choose from {', '.join(METHODS)}.")
    runners = {name: as_method(method) for name, method in named.items()}

    enrolled = labelled_inputs(data)
    inputs = enrolled + ([] if probes is None else labelled_inputs(probes))
    labels = label_table(inputs)
    if probes is not None:
        labels["is_probe"] = labels.index >= len(enrolled)
    from_folders = not str(data).lower().endswith(tuple(MANIFEST_SUFFIXES))
    protocol = protocol or usual_protocol(labels, from_folders)
    if protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol '{protocol}'. Choose from {', '.join(PROTOCOLS)}.")
    plan = PROTOCOLS[protocol](labels)
    walks = Walks(inputs, np.union1d(plan.gallery, plan.probes), jobs, progress, settings)
    _check(walks, plan)

    # The user's scores go first, so that a mistake in them costs no waiting.
    order = sorted(runners, key=lambda name: not isinstance(runners[name], Similarity))
    done = {name: runners[name](walks, plan) for name in order}
    results = {name: done[name] for name in runners}
    recipe = next((results[name] for name in runners if runners[name] == PaperRecipe()), None)
    failures = [
        (name, inputs[row].written, reason)
        for name, result in results.items()
        for row, reason in (result.refusals | result.failures).items()
    ]
    return Evaluation(
        protocol=protocol,
        scores={name: _by_experiment(result, walks, plan) for name, result in results.items()},
        ranks=pd.concat([_ranks(name, results[name], walks, labels) for name in results], ignore_index=True),
        failures=pd.DataFrame(failures, columns=["method", "path", "reason"]),
        factors=_factor_analysis(walks, plan) if recipe else pd.DataFrame(columns=["curve"]),
        selected=pd.DataFrame(list(recipe.selected.items() if recipe else []), columns=["feature", "share"]),
        notes=_notes(runners),
    )


def _check(walks: Walks, protocol: Protocol) -> None:
    people = set(walks.subjects[protocol.gallery])
    if len(people) < 2 or people.isdisjoint(walks.subjects[protocol.probes]):
        raise InputError(
            "A study needs two enrolled people or more, and probes of some of them. "
            "Check that the subjects are spelt alike: 007 is not 7."
        )
    seen = set()
    for item in (walks.inputs[row] for row in walks.used):
        if item.path:
            if (walk := (item.path.resolve(), item.settings.get("person", 1))) in seen:
                raise InputError(
                    f"{item.written} is listed twice and would be matched with itself. Keep one."
                )
            seen.add(walk)


def _notes(methods: dict[str, Method]) -> list[str]:
    shipped = [name for name, method in methods.items() if method in (METHODS["dynamic"], METHODS["full"])]
    if not shipped:
        return []
    return [
        f"The matcher of {' and '.join(shipped)} has learnt from {shipped_population().origin}. "
        "On those people its figures are too high: docs/recognition.md has them with people left out."
    ]


def _ranks(method: str, result: Result, walks: Walks, labels: pd.DataFrame) -> pd.DataFrame:
    scores = _scores(result, walks)
    table = labels.loc[result.scores.index[scores.enrolled], ["path", "subject", "condition"]]
    table.insert(0, "method", method)
    return table.assign(rank=pd.array(np.where(np.isfinite(scores.ranks), scores.ranks, np.nan), "Int64"))


def _scores(result: Result, walks: Walks) -> Scores:
    table = result.scores
    failed = table.index.isin(result.failures)
    return Scores(table.to_numpy(), walks.subjects[table.index], table.columns.to_numpy(str), failed)


def _by_experiment(result: Result, walks: Walks, protocol: Protocol) -> dict[str, Scores]:
    scores = _scores(result, walks)
    parts: dict[str, Bools] = {name: rows[protocol.probes] for name, rows in protocol.experiments.items()}
    return {name: scores.select(part) for name, part in parts.items() if scores.enrolled[part].any()}


def _factor_analysis(walks: Walks, protocol: Protocol) -> pd.DataFrame:
    """Table 1 of Bouchrika and Nixon: rank 1 by each curve alone under each covariate."""
    rates = {}
    for curve in CURVES:
        experiments = _by_experiment(PaperRecipe(curve)(walks, protocol), walks, protocol)
        rates[curve] = {
            name: measures.rank_rate(scores) if np.isfinite(scores.values).any() else np.nan
            for name, scores in experiments.items()
            if name in protocol.covariates
        }
    table = pd.DataFrame(rates).T
    summary = pd.DataFrame({"mean": table.mean(axis=1), "sd": table.std(axis=1)})
    return pd.concat([table, summary], axis=1).rename_axis("curve").reset_index()
