"""Which folder each input's result goes in."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kinegait.errors import InputError
from kinegait.files import as_file_name, as_text
from kinegait.sources import Input, storage
from kinegait.sources.saved import RECEIPT, read_receipt

FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f]")
MAX_NAME_BYTES = 200


def name_inputs(inputs: list[Input], output: Path, reserved: tuple[str, ...]) -> list[Input]:
    """The inputs, each named after its own folder below `output`.

    A saved result that lies there keeps its place, and is left out if another input stands for it.
    """
    places = [_place_in(output, item) for item in inputs]
    others = [item for item, place in zip(inputs, places, strict=True) if place is None]
    chosen = _choose_names(others, output, reserved)
    fresh, taken, named = iter(chosen), set(chosen), []
    for item, place in zip(inputs, places, strict=True):
        if place is None:
            named.append(replace(item, name=next(fresh)))
        elif place not in taken:
            taken.add(place)
            # The folders that tell results apart are not people's, as they would be in a data set.
            subject = None if item.subject == place.split("/")[0] and "/" in place else item.subject
            subject = subject or read_receipt(result_folder(output, place)).get("labels", {}).get("subject")
            named.append(replace(item, name=place, subject=subject))
    return named


def result_folder(output: Path, name: str) -> Path:
    return output / as_file_name(name)


def is_in_place(item: Input, folder: Path) -> bool:
    return item.is_saved and item.path is not None and item.path.resolve() == folder.resolve()


def _place_in(output: Path, item: Input) -> str | None:
    """The name that a saved result has in `output`, unless a manifest asks for a copy under another."""
    if is_in_place(item, output):
        raise InputError(f"{item.written} is a result itself. To change it, give the folder above it as -o.")
    if not (item.is_saved and item.path and item.path.resolve().is_relative_to(output.resolve())):
        return None
    place = as_text(item.path.resolve().relative_to(output.resolve()).as_posix())
    return place if as_text(item.name).split("/")[-1] == as_text(item.path.name) else None


def _choose_names(inputs: list[Input], output: Path, reserved: tuple[str, ...]) -> list[str]:
    """A different folder for each input, never one that holds anything but its own result.

    An input keeps the folder that it had before. Names that clash get parent folders in front, else
    their file type or a number behind.
    """
    candidates = [list(_candidates(item)) for item in inputs]
    names: dict[int, str] = {}
    taken: set[str] = set()

    def take(position: int, name: str) -> bool:
        folder = result_folder(output, name)
        if name.casefold() in taken or not (
            _is_own(folder, inputs[position]) or _is_free(output, name, reserved)
        ):
            return False
        names[position] = name
        taken.add(name.casefold())
        return True

    for position, item in enumerate(inputs):
        for name in candidates[position]:
            if _is_own(result_folder(output, name), item) and take(position, name):
                break
    for rank in range(max(map(len, candidates), default=0)):
        proposed = {
            position: own[rank]
            for position, own in enumerate(candidates)
            if position not in names and rank < len(own)
        }
        claimants = defaultdict(set)
        for position, name in proposed.items():
            claimants[name.casefold()].add(inputs[position].path)
        for position, name in proposed.items():
            if len(claimants[name.casefold()]) == 1:
                take(position, name)
    for position in range(len(inputs)):
        numbers = itertools.count(2)
        while position not in names:
            take(position, f"{candidates[position][0].replace('/', '_')}-{next(numbers)}")
    return [names[position] for position in range(len(inputs))]


def input_paths(item: Input, folder: Path) -> list[str]:
    """By which a result knows its input: the full path and, should both be moved, the way from `folder`."""
    paths = [str(item.path)]
    with suppress(ValueError):  # on another drive
        paths.append(os.path.relpath(paths[0], folder))
    return paths


def _candidates(item: Input) -> Iterator[str]:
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
    trimmed = (FORBIDDEN.sub("_", as_text(part)).strip(". ") for part in parts)
    return [part.encode()[:MAX_NAME_BYTES].decode(errors="ignore") for part in trimmed if part]


def _is_own(folder: Path, item: Input) -> bool:
    return any(path in input_paths(item, folder) for path in read_receipt(folder).get("input", []))


def _is_free(output: Path, name: str, reserved: tuple[str, ...]) -> bool:
    """Whether no file is there or on the way there. Subfolders may be: they can be other inputs' results."""
    top, folder = name.split("/")[0], result_folder(output, name)
    if top.casefold() in reserved or result_folder(output, top).is_file() or folder.is_file():
        return False
    if not folder.is_dir():
        return True
    files = [entry.name for entry in folder.iterdir() if entry.is_file()]
    return RECEIPT not in files and all(map(storage.STRAY.match, files))
