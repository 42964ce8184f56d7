"""Files and folders, on disk or inside archives.

An archive counts as a folder, so `set.zip/001.tar.gz/nm-01` is a path. Nothing is unpacked to disk.
"""

import io
import lzma
import os
import re
import tarfile
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from kinegait.errors import InputError
from kinegait.files import as_file_name
from kinegait.sources.limits import MAX_ARCHIVE_DEPTH, MAX_HELD_BYTES, MAX_INFLATED_BYTES, check_bytes

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
STRAY = re.compile(r"\.|~\$|(__MACOSX|@eaDir|Thumbs\.db|desktop\.ini)$", re.IGNORECASE)
# zipfile raises RuntimeError for a password or an unknown compression.
UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
Parts = tuple[str, ...]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a missing, locked or damaged file as an InputError that names it."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} does not exist. Check the path.") from None
    except UNREADABLE as error:
        cause = (
            str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":.")
            or "it is cut short"
        )
        raise InputError(f"Cannot read {path}: {cause}. Check that it is whole and readable.") from error


def is_folder(path: Path) -> bool:
    with reading(path):
        if path.is_dir() or ARCHIVE.search(path.name):
            return True
        archive, parts = _locate(path)
        return archive is not None and parts in archive.folders


def list_folder(folder: Path) -> list[str]:
    """The names in a folder, less what systems leave lying about.

    An archive's come in its own order, because going back in a compressed tar means starting again.
    """
    with reading(folder):
        archive, parts = _locate(folder / "any")
        names = archive.folders[parts[:-1]] if archive else sorted(os.listdir(folder))  # noqa: PTH208
    return [name for name in names if not STRAY.match(name)]


def open_file(path: Path) -> IO[bytes]:
    with reading(path):
        try:
            return path.open("rb")
        except (FileNotFoundError, NotADirectoryError):
            archive, parts = _locate(path)
            if archive is None:
                raise
            return io.BytesIO(archive.read(parts))


def read_file(path: Path) -> bytes:
    with reading(path), open_file(path) as file:
        check_bytes(str(path), file.seek(0, io.SEEK_END), MAX_HELD_BYTES)
        file.seek(0)
        return file.read()


def on_disk(path: Path) -> Path:
    """`path` itself, or the outermost archive that holds it."""
    if path.exists():
        return path
    return next((parent for parent in path.parents if ARCHIVE.search(parent.name) and parent.is_file()), path)


def stem(path: Path) -> str:
    """A file's or archive's name without its suffix; a folder's whole name."""
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for some paths that are merely wrong
        return path.name
    return ARCHIVE.sub("", path.name) if ARCHIVE.search(path.name) else path.stem


class _Archive:
    """The regular files of a zip or tar archive, by folder.

    fsspec and zipfile.Path go through all members to list one folder, which is too slow for a data set.
    """

    def __init__(self, path: Path) -> None:
        self.lock = threading.Lock()
        self.files: dict[Parts, Any] = {}
        self.folders: dict[Parts, dict[str, None]] = {(): {}}
        self.open: Callable[[Any], Any]
        members: Iterator[tuple[str, int, Any]]
        if path.suffix.lower() == ".zip":
            self.open = (zipped := zipfile.ZipFile(open_file(path))).open
            members = ((m.filename, m.file_size, m) for m in zipped.infolist() if not m.is_dir())
        else:
            self.open = (tarred := tarfile.open(fileobj=open_file(path))).extractfile  # noqa: SIM115
            members = ((m.name, m.size, m) for m in tarred if m.isfile())
        total = 0
        for name, size, member in members:
            check_bytes(f"{name} in {path}", size, MAX_HELD_BYTES)
            check_bytes(str(path), total := total + size, MAX_INFLATED_BYTES)
            parts = tuple(p for p in re.split(r"[/\\]", as_file_name(name)) if p not in ("", ".", ".."))
            self.files[parts] = size, member
            for depth, part in enumerate(parts):
                self.folders.setdefault(parts[:depth], {})[part] = None

    def read(self, parts: Parts) -> bytes:
        if parts not in self.files:
            raise FileNotFoundError
        size, member = self.files[parts]
        with self.lock:
            return self.open(member).read(size)


def _locate(path: Path) -> tuple[_Archive | None, Parts]:
    """The innermost archive that holds `path`, and the way from there."""
    parts = path.parts
    depths = [depth for depth, part in enumerate(parts[:-1], 1) if ARCHIVE.search(part)]
    depths = [depth for depth in depths if not Path(*parts[:depth]).is_dir()]
    if not depths:
        return None, ()
    if len(depths) > MAX_ARCHIVE_DEPTH:
        raise InputError(f"{path} is inside more than {MAX_ARCHIVE_DEPTH} archives. Unpack the outer ones.")
    status = Path(*parts[: depths[0]]).stat()
    archive = _open_archive(Path(*parts[: depths[-1]]).absolute(), status.st_mtime_ns, status.st_size)
    return archive, parts[depths[-1] :]


@lru_cache(maxsize=MAX_ARCHIVE_DEPTH)
def _open_archive(path: Path, *_version: int) -> _Archive:
    return _Archive(path)
