"""Which folder each input's result goes in."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kinegait.sources import Input, storage
from kinegait.sources.saved import RECEIPT, read_receipt

FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f]")
MAX_NAME_BYTES = 200


def choose_names(inputs: list[Input], output: Path, reserved: tuple[str, ...]) -> list[str]:
    """A different folder below `output` for each input, never one that holds anything but its own result.

    An input keeps the folder that it had before. Names that clash get parent folders in front, else
    their file type or a number behind.
    """
    options = [list(_options(item)) for item in inputs]
    names: dict[int, str] = {}
    taken: set[str] = set()

    def take(place: int, name: str) -> bool:
        folder = output / name
        if name.casefold() in taken or not (
            _is_own(folder, inputs[place]) or _is_free(output, name, reserved)
        ):
            return False
        names[place] = name
        taken.add(name.casefold())
        return True

    for place, item in enumerate(inputs):
        for name in options[place]:
            if _is_own(output / name, item) and take(place, name):
                break
    for rank in range(max(map(len, options), default=0)):
        wishes = {
            place: own[rank] for place, own in enumerate(options) if place not in names and rank < len(own)
        }
        rivals = defaultdict(set)
        for place, name in wishes.items():
            rivals[name.casefold()].add(inputs[place].path)
        for place, name in wishes.items():
            if len(rivals[name.casefold()]) == 1:
                take(place, name)
    for place in range(len(inputs)):
        numbers = itertools.count(2)
        while place not in names:
            take(place, f"{options[place][0].replace('/', '_')}-{next(numbers)}")
    return [names[place] for place in range(len(inputs))]


def whereabouts(item: Input, folder: Path) -> list[str]:
    """By which a result knows its input: the full path and, should both be moved, the way from `folder`."""
    paths = [str(item.path)]
    with suppress(ValueError):  # on another drive
        paths.append(os.path.relpath(paths[0], folder))
    return paths


def _options(item: Input) -> Iterator[str]:
    name = _safe(re.split(r"[/\\]", item.name)) or ["result"]
    yield "/".join(name)
    if item.path:
        parents = _safe([storage.ARCHIVE.sub("", part) for part in item.path.parent.parts[1:]])
        # A name that is a path below a root has some of the parents in it already.
        if len(name) > 1 and parents[1 - len(name) :] == name[:-1]:
            parents = parents[: 1 - len(name)]
        for count in range(1, len(parents) + 1):
            yield "/".join(parents[-count:] + name)
        if kind := _safe([item.path.suffix]):
            yield f"{'/'.join(name)}_{kind[0]}"


def _safe(parts: list[str]) -> list[str]:
    """Folder names that lead nowhere but down, and that are not hidden."""
    trimmed = (FORBIDDEN.sub("_", part).strip(". ") for part in parts)
    return [
        part.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore") for part in trimmed if part
    ]


def _is_own(folder: Path, item: Input) -> bool:
    return any(path in whereabouts(item, folder) for path in read_receipt(folder).get("input", []))


def _is_free(output: Path, name: str, reserved: tuple[str, ...]) -> bool:
    """Whether no file is there or on the way there. Subfolders may be: they can be other inputs' results."""
    top, folder = name.split("/")[0], output / name
    if top.casefold() in reserved or (output / top).is_file() or folder.is_file():
        return False
    if not folder.is_dir():
        return True
    files = [entry.name for entry in folder.iterdir() if entry.is_file()]
    return RECEIPT not in files and all(map(storage.STRAY.match, files))
