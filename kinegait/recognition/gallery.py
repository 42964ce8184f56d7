"""The enrolled people, and their file."""

import hashlib
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kinegait.conventions import Ints
from kinegait.errors import InputError, OutputError
from kinegait.files import atomic_path, locked
from kinegait.recognition.matching import Matcher
from kinegait.recognition.measuring import labelled_inputs, walk_signatures
from kinegait.recognition.signature import Layout
from kinegait.recognition.strangers import Strangers
from kinegait.sources import storage

FORMAT = "kinegait gallery"
FORMAT_VERSION = 1
# Probes are scored this many at a time, to bound the memory that a large gallery takes.
PROBES_AT_ONCE = 256


class Gallery:
    """Signatures by person. They are biometric data: see docs/recognition.md.

    subjects: [walk] whose each enrolled walk is. signatures: [walk, feature]
    """

    def __init__(self, features: str = "full") -> None:
        self.layout = Layout(features)
        self.subjects = np.empty(0, str)
        self.signatures = np.empty((0, len(self.layout.names)), np.float32)
        self._learnt: tuple[Matcher, Strangers] | None = None
        self._seen: dict[Path, bytes] = {}  # the digest of each file as this gallery last read or wrote it

    def __repr__(self) -> str:
        return f"<Gallery of {len(self.people)} people, {len(self.subjects)} walks, {self.layout.features}>"

    @property
    def people(self) -> list[str]:
        return np.unique(self.subjects).tolist()

    def enroll(
        self,
        inputs: Any,
        subject: str | None = None,
        **options: Any,
    ) -> Self:
        """Add every walk in a manifest with subjects, or in any inputs as those of one `subject`.

        options: as for `signature_table`. By default a failure raises and nobody is added.
        """
        found = labelled_inputs(inputs, subject)
        labels, signatures = walk_signatures(found, self.layout, **options)
        return self.add(labels["subject"], signatures)

    def add(self, subjects: Sequence[str], signatures: ArrayLike) -> Self:
        """Add signatures [walk, feature]. A walk that its person already has is not counted twice."""
        new = self._checked(signatures)
        if len(new) != len(subjects):
            raise InputError(f"There are {len(subjects)} subjects for {len(new)} signatures. Give one each.")
        names = np.concatenate([self.subjects, np.asarray(subjects, str)])
        rows = np.concatenate([self.signatures, new])
        places = {
            (name, row.tobytes()): place for place, (name, row) in enumerate(zip(names, rows, strict=True))
        }
        return self._hold(names[list(places.values())], rows[list(places.values())])

    def remove(self, *subjects: str) -> Self:
        """Forget people, and all that the matcher learnt from them."""
        if unknown := set(subjects) - set(self.people):
            raise InputError(f"'{min(unknown)}' is not in the gallery. Check the spelling: 007 is not 7.")
        kept = ~np.isin(self.subjects, subjects)
        return self._hold(self.subjects[kept], self.signatures[kept])

    def identify(
        self,
        inputs: Any,
        top: int = 5,
        false_accept: float = 0.01,
        **options: Any,
    ) -> pd.DataFrame:
        """The `top` closest people for each walk: `path`, `walk`, `rank`, `subject`, `score`, `accepted`.

        false_accept: the share of strangers' walks that may be accepted. Raising it rejects fewer of the
            enrolled. Only rank 1 is ever accepted.
        options: as for `signature_table`.
        """
        self._check_call(top, false_accept)
        labels, signatures = walk_signatures(inputs, self.layout, **options)
        probe, columns = self._match(signatures, top, false_accept)
        walks = {name: [labels[name][row] for row in probe] for name in ("path", "walk")}
        return pd.DataFrame(walks | columns)

    def match(self, signatures: ArrayLike, top: int = 5, false_accept: float = 0.01) -> pd.DataFrame:
        """As `identify`, for signatures [probe, feature]. The index is the probe's row."""
        self._check_call(top, false_accept)
        probe, columns = self._match(signatures, top, false_accept)
        return pd.DataFrame(columns, probe)

    def save(self, path: str | Path) -> None:
        """Write one NumPy archive, whole or not at all. A new one is readable by its owner only.

        It replaces a gallery, but no other file, and not one that has changed since it was loaded.
        """
        path = Path(path).expanduser()
        with locked(path):
            self._write(path)

    @classmethod
    @contextmanager
    def editing(cls, path: str | Path, features: str | None = None) -> Iterator[Self]:
        """The gallery at `path`, or a new one, saved if the block succeeds. Other editors wait their turn."""
        path = Path(path).expanduser()
        with locked(path):
            gallery = cls.load_or_new(path, features)
            yield gallery
            gallery._write(path)

    @classmethod
    def load_or_new(cls, path: Path, features: str | None = None) -> Self:
        """The gallery at `path`, which must hold these `features`, or an empty one if there is no file."""
        gallery = cls.load(path) if _digest(path) else cls(features or "full")
        if features not in (None, gallery.layout.features):
            raise InputError(f"{path} holds {gallery.layout.features} signatures. Name another file.")
        return gallery

    def _write(self, path: Path) -> None:
        if digest := _digest(path):
            _read(path)
            if self._seen.get(path.resolve(), digest) != digest:
                raise OutputError(
                    f"{path} has changed since it was loaded, and saving would undo that. "
                    "Make your change inside `with Gallery.editing(path) as gallery:`."
                )
        content: dict[str, Any] = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "features": self.layout.features,
            "names": self.layout.names,
            "subjects": self.subjects,
            "signatures": self.signatures,
        }
        # What was learnt is stored too, so that identifying one walk does not wait for it.
        for part in self._learn() if len(self.subjects) else ():
            content |= {field.name: getattr(part, field.name) for field in fields(part)}
        with atomic_path(path, private=True) as draft, draft.open("wb") as file:
            np.savez(file, **content)
        self._seen[path.resolve()] = _digest(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path).expanduser()
        digest, content = _digest(path), _read(path)
        try:
            if content["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was saved by a later version of kinegait. Upgrade to read it.")
            gallery = cls(str(content["features"]))
            if content["names"].tolist() != gallery.layout.names:
                raise InputError(f"{path} holds another version's signatures. Enrol again, into a new file.")
            gallery._seen[path.resolve()] = digest
            gallery._hold(content["subjects"], content["signatures"])
            if len(gallery.subjects):
                gallery._learnt = _restore(Matcher, content), _restore(Strangers, content)
        except KeyError as error:
            raise InputError(f"{path} is damaged: it lacks {error}. Enrol again, into a new file.") from None
        return gallery

    def _check_call(self, top: int, false_accept: float) -> None:
        if top < 1 or not 0 <= false_accept <= 1:
            raise InputError("top must be 1 or more, and false_accept a share from 0 to 1, such as 0.01.")
        if len(self.subjects) == 0:
            raise InputError("The gallery is empty. Enrol someone first.")

    def _match(self, signatures: ArrayLike, top: int, false_accept: float) -> tuple[Ints, dict[str, Any]]:
        (matcher, strangers), probes = self._learn(), self._checked(signatures)
        top = min(top, len(matcher.people))
        best, scores = np.empty((len(probes), top), int), np.empty((len(probes), top))
        for first in range(0, len(probes), PROBES_AT_ONCE):
            batch = slice(first, first + PROBES_AT_ONCE)
            everyone = matcher.scores(probes[batch])
            unsorted = np.argpartition(-everyone, top - 1, axis=1)[:, :top]
            order = np.argsort(-np.take_along_axis(everyone, unsorted, axis=1), axis=1)
            best[batch] = np.take_along_axis(unsorted, order, axis=1)
            scores[batch] = np.take_along_axis(everyone, best[batch], axis=1)
        probe, place = np.indices(best.shape).reshape(2, -1)
        columns = {
            "rank": place + 1,
            "subject": matcher.people[best.ravel()],
            "score": scores.ravel(),
            "accepted": (place == 0) & (scores.ravel() > strangers.threshold(false_accept)),
        }
        return probe, columns

    def _learn(self) -> tuple[Matcher, Strangers]:
        if self._learnt is None:
            matcher = Matcher.fit(self.signatures, self.subjects)
            self._learnt = matcher, Strangers.fit(matcher, self.signatures, self.subjects)
        return self._learnt

    def _hold(self, subjects: Any, signatures: Any) -> Self:
        self.subjects, self.signatures, self._learnt = subjects, signatures, None
        return self

    def _checked(self, signatures: ArrayLike) -> Any:
        rows = np.atleast_2d(np.asarray(signatures, np.float32))
        if (
            rows.shape[1:] != self.signatures.shape[1:]
            or np.isinf(rows).any()
            or np.isnan(rows).all(axis=1).any()
        ):
            raise InputError(
                f"This gallery takes {self.layout.features} signatures: rows of "
                f"{len(self.layout.names)} numbers."
            )
        return rows


def _restore(kind: Any, content: dict[str, Any]) -> Any:
    return kind(**{field.name: content[field.name][()] for field in fields(kind)})


def _digest(path: Path) -> bytes:
    """Empty where there is no file, or an empty one."""
    with storage.reading(path):
        if not (path.is_file() and path.stat().st_size):
            return b""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()


def _read(path: Path) -> dict[str, Any]:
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
