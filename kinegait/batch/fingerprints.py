"""Whether an input would give the result that it gave before."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from kinegait.analysis import versions
from kinegait.errors import InputError
from kinegait.settings import FILE_SETTINGS
from kinegait.sources import Input, storage


def fingerprint(item: Input) -> str:
    """Changes when the input's files, its settings or kinegait itself do."""
    paths = [item.path, *(item.settings.get(name) for name in FILE_SETTINGS)]
    state = [
        _program(),
        str(item.path),
        sorted(item.settings.items()),
        [_state(Path(path)) for path in paths if path],
    ]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def _state(path: Path) -> list[tuple[str, int, int]]:
    with suppress(InputError, OSError):  # opening it will say what is wrong
        path = storage.on_disk(path)
        entries = [path / name for name in storage.list_folder(path)] if path.is_dir() else [path]
        return [(entry.name, (status := entry.stat()).st_size, status.st_mtime_ns) for entry in entries]
    return []


@cache
def _program() -> str:
    """Two installs from a repository may differ and yet have one version number."""
    digest = hashlib.sha256(repr(versions()).encode())
    code = sorted(Path(str(files("kinegait"))).rglob("*.py"))
    for file in [*code, *sorted(Path(str(files("kinegait.templates"))).glob("*.json"))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()
