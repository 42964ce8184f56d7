"""Whether an input would give the result that it gave before."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from kinegait.analysis import versions
from kinegait.errors import InputError
from kinegait.settings import FILE_SETTINGS
from kinegait.sources import Input, storage


def fingerprint(item: Input) -> str:
    """Changes when the input's files, its settings or kinegait itself do."""
    paths = [item.path, *(item.settings.get(name) for name in FILE_SETTINGS)]
    states = [file_state(path) for path in paths]
    return digest(_program(), str(item.path), sorted(item.settings.items()), states)


def file_state(path: str | Path | None) -> str | None:
    """Changes when a file does, or any in a folder. None if it has gone, or the folder is empty."""
    if path is None:
        return None
    with suppress(InputError, OSError, ValueError):  # opening it will say what is wrong
        path = storage.on_disk(Path(path))
        entries = [path / name for name in storage.list_folder(path)] if path.is_dir() else [path]
        stamps = [(entry.name, (status := entry.stat()).st_size, status.st_mtime_ns) for entry in entries]
        return digest(stamps) if stamps else None
    return None


def digest(*values: Any) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


@cache
def _program() -> str:
    """The code and the shipped models: two installs from a repository may share one version number."""
    program = hashlib.sha256(repr(versions()).encode())
    for file in sorted(Path(__file__).parents[1].rglob("*")):
        if "__pycache__" not in file.parts and file.is_file():
            program.update(file.read_bytes())
    return program.hexdigest()
