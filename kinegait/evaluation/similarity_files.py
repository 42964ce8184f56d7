"""Scores between walks that some other recogniser gave."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kinegait.conventions import Ints
from kinegait.errors import InputError
from kinegait.sources import number_column, read_table


def read_similarity(scores: Any, paths: list[str], probes: Ints, gallery: Ints) -> pd.DataFrame:
    """[probe's row, gallery walk's row] higher is closer, NaN where no score is given.

    scores: a matrix or its .npy file, either probes by gallery walks or all walks by all walks, in the
        order of the manifests; a DataFrame labelled with paths; or a CSV of `probe`, `gallery`, `score`.
    """
    if isinstance(scores, str | Path):
        scores = _read_matrix(scores) if Path(scores).suffix.lower() == ".npy" else _read_pairs(scores)
    if isinstance(scores, pd.DataFrame):
        if unknown := sorted({*scores.index, *scores.columns} - set(paths), key=str):
            raise InputError(f"The scores name '{unknown[0]}'. Write each path as its manifest does.")
        scores = scores.reindex(index=[paths[row] for row in probes], columns=[paths[row] for row in gallery])
    matrix = np.asarray(scores, float)
    if matrix.shape == (len(paths), len(paths)):
        matrix = matrix[np.ix_(probes, gallery)]
    if matrix.shape != (len(probes), len(gallery)):
        raise InputError(
            f"The similarity matrix has the shape {matrix.shape}. It needs {len(probes)} probes by "
            f"{len(gallery)} gallery walks, or all {len(paths)} walks by themselves."
        )
    return pd.DataFrame(matrix, probes, gallery)


def _read_matrix(path: str | Path) -> Any:
    try:
        return np.load(path).astype(float)
    except (AttributeError, EOFError, OSError, ValueError) as error:
        raise InputError(f"{path} is not a matrix of numbers saved by numpy.save.") from error


def _read_pairs(path: str | Path) -> pd.DataFrame:
    table = read_table(path, ["probe", "gallery", "score"])
    if (twice := table.duplicated(["probe", "gallery"])).any():
        raise InputError(f"{path}, line {table.index[twice][0]}, scores a pair again. Keep one score.")
    return table.assign(score=number_column(table, "score")).pivot(
        index="probe", columns="gallery", values="score"
    )
