"""A gallery on disk: one NumPy archive with the subjects and their signatures."""

import hashlib
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinegait.conventions import MODEL, Floats
from kinegait.errors import InputError
from kinegait.files import atomic_path
from kinegait.recognition.features import in_order
from kinegait.recognition.migration import OLD_MODEL, shipped_migration
from kinegait.recognition.signature import Layout
from kinegait.sources import storage

FORMAT = "kinegait gallery"
# Version 1 did not name its model, and held no uncertainty.
FORMAT_VERSION = 2


def write_gallery(path: Path, layout: Layout, subjects: NDArray[Any], rows: Floats) -> None:
    with atomic_path(path, private=True) as draft, draft.open("wb") as file:
        np.savez(
            file,
            format=FORMAT,
            format_version=FORMAT_VERSION,
            model=MODEL,
            features=layout.features,
            names=layout.names,
            subjects=subjects,
            signatures=rows,
        )


def read_gallery(path: Path) -> tuple[str, NDArray[Any], Floats]:
    """Its kind of features, the subjects, and their signatures with uncertainty, as of the current model."""
    content = open_gallery(path)
    try:
        if content["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a later version of kinegait. Upgrade to read it.")
        model = OLD_MODEL if content["format_version"] == 1 else str(content["model"])
        layout, names = Layout(str(content["features"]), uncertainty=True), content["names"].tolist()
        subjects, rows = content["subjects"], content["signatures"]
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}. Enrol again, into a new file.") from None
    if rows.shape != (len(subjects), len(names)):
        raise InputError(
            f"{path} is damaged: its signatures and subjects differ. Enrol again, into a new file."
        )
    if model == OLD_MODEL and names and names == shipped_migration().old_names[: len(names)]:
        converted = (shipped_migration().apply(dict(zip(names, row, strict=True))) for row in rows)
        rows = np.reshape(
            [in_order(features, layout.names) for features in converted], (-1, len(layout.names))
        )
    elif (model, names) != (MODEL, layout.names):
        raise InputError(f"{path} holds another version's signatures (model {model}). Upgrade to read it.")
    return layout.features, subjects, rows.astype(np.float32)


def open_gallery(path: Path) -> dict[str, Any]:
    """Its arrays. Raises if the file is something else."""
    try:
        with path.open("rb") as file:
            content = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (EOFError, NotImplementedError, OSError, ValueError, zipfile.BadZipFile):
        content = {}
    if str(content.get("format")) != FORMAT:
        raise InputError(
            f"{path} is not a gallery, or is damaged. Name one from `kinegait enroll`, or a new file."
        )
    return content


def digest(path: Path) -> bytes:
    """Empty where there is no file, or an empty one."""
    with storage.reading(path):
        if not (path.is_file() and path.stat().st_size):
            return b""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
