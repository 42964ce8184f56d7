"""From what the user names to a list of single recordings."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from kinegait.errors import InputError
from kinegait.files import recover
from kinegait.sources import storage
from kinegait.sources.arrays import ARRAY_SUFFIXES
from kinegait.sources.images import has_pages, is_image
from kinegait.sources.layouts import labels_of
from kinegait.sources.manifests import MANIFEST_SUFFIXES, read_manifest
from kinegait.sources.saved import ANGLES, SUMMARY, read_receipt
from kinegait.sources.video import VIDEO_SUFFIXES

# A folder of frames may hold a preview or a subfolder too; a folder of videos, a thumbnail or two of each.
FRAMES_PER_OTHER_ENTRY = 8
# CASIA-B's clips of the empty scene, and our own overlays.
NOT_A_WALK = re.compile(r"\d{3}-bkgrd-\d{3}\.|overlay\.webm$")


@dataclass(frozen=True, eq=False)
class Input:
    """One recording or saved result, and what is known about it.

    path: absolute; None for an array or an Analysis, which is then in `data`.
    written: the path as the user wrote it.
    settings: what its manifest row sets, which goes before the settings of the whole batch.
    columns: the row's other cells, or a data set's `view` and `sequence`.
    """

    path: Path | None
    written: str
    name: str
    subject: str | None = None
    condition: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    is_saved: bool = False
    data: Any = field(default=None, repr=False)


def find_inputs(inputs: Any) -> list[Input]:
    r"""Every recording in one or many of: a path, a manifest, a data set's root, an array, an Analysis.

    Only a faulty manifest raises. Whatever else is wrong with an input shows when it is opened.

    Parameters
    ----------
    inputs : path, array, Analysis, or a list of them

    Returns
    -------
    list of Input

    Examples
    --------
    >>> _ = Path("people.csv").write_text("path,subject,Height (m)\nana.mp4,007,1.68")
    >>> [(item.name, item.subject, item.settings) for item in find_inputs(["people.csv", "bo.mov"])]
    [('ana', '007', {'height_m': 1.68}), ('bo', None, {})]
    """
    found: list[Input] = []
    for place, given in enumerate(inputs if _is_many(inputs) else [inputs]):
        if isinstance(given, Input):
            found.append(given)
        elif not isinstance(given, str | os.PathLike):
            name = f"input_{place}"
            found.append(Input(None, getattr(given, "source", None) or name, name, data=given))
        elif Path(given).suffix.lower() in MANIFEST_SUFFIXES:
            found += _listed_in(Path(given).expanduser())
        else:
            found += _under(Path(given).expanduser(), os.fspath(given))
    return found


def _is_many(inputs: Any) -> bool:
    if isinstance(inputs, np.ndarray):
        return inputs.dtype.kind in "OU"
    return isinstance(inputs, Iterable) and not isinstance(inputs, str)


def _listed_in(manifest: Path) -> Iterator[Input]:
    for row in read_manifest(manifest):
        found = _under(row.path, row.written)
        name, subject, condition = (row.cells.pop(label, "") for label in ("name", "subject", "condition"))
        for item in found:
            yield replace(
                item,
                name=item.name if not name else name if len(found) == 1 else f"{name}/{item.name}",
                written=row.written if len(found) == 1 else item.written,
                subject=subject or item.subject,
                condition=condition or item.condition,
                settings=row.settings,
                columns=item.columns | row.cells,
            )


def _under(root: Path, written: str) -> list[Input]:
    root = Path(os.path.abspath(root))  # noqa: PTH100 - resolving links would change the names
    found = list(_search(root, frozenset())) or [(root, False)]
    # Results that were written among the recordings are not further walks.
    found = [(path, is_saved) for path, is_saved in found if not is_saved] or found
    if len(found) == 1 and storage.ARCHIVE.search(root.name):
        return [replace(_input(*found[0], root, written), name=storage.stem(root), written=written)]
    return [_input(path, is_saved, root, written) for path, is_saved in found]


def _search(path: Path, above: frozenset[str]) -> Iterator[tuple[Path, bool]]:
    """Each recording or saved result in a folder, and whether it is the latter."""
    if (real := os.path.realpath(path)) in above:
        return
    try:
        if not storage.is_folder(path):
            return
        recover(path, last=ANGLES)
        names = storage.list_folder(path)
    except InputError:
        yield path, False
        return
    is_saved = SUMMARY in names and ANGLES in names
    images = [name for name in names if is_image(name)]
    others = [path / name for name in names if not is_image(name) and not NOT_A_WALK.match(name)]
    if images and has_pages(path / images[0]):
        yield from ((path / name, False) for name in images)
    else:
        rivals = is_saved + sum(_is_recording_file(other) or not other.suffix for other in others)
        if len(images) > max(1, FRAMES_PER_OTHER_ENTRY * rivals):
            yield path, False
            return
    if is_saved:
        yield path, True
    for other in others:
        yield from [(other, False)] if _is_recording_file(other) else _search(other, above | {real})


def _is_recording_file(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES | ARRAY_SUFFIXES


def _input(path: Path, is_saved: bool, root: Path, written: str) -> Input:
    below = path.relative_to(root).parts
    folders = [storage.ARCHIVE.sub("", part) for part in below[:-1]]
    labels = (read_receipt(path).get("labels") if is_saved else None) or labels_of(path)
    if not labels and folders:
        labels = {"subject": folders[0]}
    return Input(
        path,
        written=Path(written, *below).as_posix() if below else written,
        name="/".join([*folders, storage.stem(path)]),
        subject=labels.pop("subject", None),
        condition=labels.pop("condition", None),
        columns=labels,
        is_saved=is_saved,
    )
