"""The enrolled people."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kinegait.conventions import Floats, Ints
from kinegait.errors import InputError, OutputError
from kinegait.files import locked
from kinegait.recognition.features import UNCERTAINTY
from kinegait.recognition.gallery_files import digest, open_gallery, read_gallery, write_gallery
from kinegait.recognition.matching import Matcher
from kinegait.recognition.measuring import (
    Report,
    fit_to_enrol,
    labelled_inputs,
    measure,
    raise_failure,
    reported,
    stack,
)
from kinegait.recognition.signature import Layout, forward

# Probes are scored this many at a time, to bound the memory that a large gallery takes.
PROBES_AT_ONCE = 256
# In the column `walk`, for all walks of a recording together.
ALL_WALKS = 0


class Gallery:
    """Signatures by person. They are biometric data: see docs/recognition.md.

    Parameters
    ----------
    features : {"full", "dynamic"}
        As for `Layout`.

    Attributes
    ----------
    subjects : [walk]
        Whose each enrolled walk is.
    rows : [walk, column]
        Their signatures, with uncertainty.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> gallery = Gallery().enroll(simulate(seed=1).masks, "ana").enroll(simulate(seed=2).masks, "ben")
    >>> gallery
    <Gallery of 2 people, 2 walks, full>
    >>> gallery.identify(simulate(seed=2, direction="left").masks)[["rank", "subject", "accepted"]]
       rank subject  accepted
    0     1     ben      True
    1     2     ana     False
    """

    def __init__(self, features: str = "full") -> None:
        self.layout = Layout(features)
        self._columns = Layout(features, uncertainty=True)
        self._seen: dict[Path, bytes] = {}  # the digest of each file as this gallery last read or wrote it
        self._matcher: Matcher | None = None
        self._hold(np.empty(0, str), np.empty((0, len(self._columns.names)), np.float32))

    def __repr__(self) -> str:
        return f"<Gallery of {len(self.people)} people, {len(self.subjects)} walks, {self.layout.features}>"

    @property
    def people(self) -> list[str]:
        return np.unique(self.subjects).tolist()

    @property
    def signatures(self) -> Floats:
        """[walk, feature]"""
        return self.rows[:, : -len(UNCERTAINTY)]

    def enroll(
        self,
        inputs: Any,
        subject: str | None = None,
        *,
        on_failure: Report = raise_failure,
        on_warning: Report | None = None,
        jobs: int | None = -1,
        progress: bool = False,
        **settings: Any,
    ) -> Self:
        """Add every walk that is measured well enough to tell people apart.

        Parameters
        ----------
        inputs
            A manifest with subjects or, with `subject`, anything that `extract_many` takes.
        subject : str, optional
            Whose walks they all are.
        on_failure, on_warning, jobs, progress, **settings
            As for `signature_table`. By default a failure raises and nobody is added.
        """
        outcomes = measure(labelled_inputs(inputs, subject), jobs, progress=progress, **settings)
        outcomes = reported([fit_to_enrol(outcome) for outcome in outcomes], on_failure, on_warning)
        subjects = [str(outcome.input.subject) for outcome in outcomes for _ in outcome.value]
        return self.add(
            subjects, stack([walk for outcome in outcomes for walk in outcome.value], self._columns)
        )

    def add(self, subjects: Sequence[str], signatures: ArrayLike) -> Self:
        """Add signatures that you have. A walk that its person already has is not counted twice.

        Parameters
        ----------
        subjects : [walk]
        signatures : [walk, feature]
            Without the columns of uncertainty, they are taken to be as good as usual.
        """
        new = self._checked(signatures)
        if len(new) != len(subjects):
            raise InputError(f"There are {len(subjects)} subjects for {len(new)} signatures. Give one each.")
        names = np.concatenate([self.subjects, np.asarray(subjects, str)])
        rows = np.concatenate([self.rows, new])
        first = ~pd.DataFrame(rows[:, : -len(UNCERTAINTY)]).assign(name=names).duplicated().to_numpy()
        return self._hold(names[first], rows[first])

    def remove(self, *subjects: str) -> Self:
        """Forget people."""
        if unknown := set(subjects) - set(self.people):
            raise InputError(f"'{min(unknown)}' is not in the gallery. Check the spelling: 007 is not 7.")
        kept = ~np.isin(self.subjects, subjects)
        return self._hold(self.subjects[kept], self.rows[kept])

    def identify(
        self,
        inputs: Any,
        top: int = 5,
        false_accept: float = 0.01,
        *,
        per_recording: bool = False,
        on_failure: Report = raise_failure,
        on_warning: Report | None = None,
        jobs: int | None = -1,
        progress: bool = False,
        **settings: Any,
    ) -> pd.DataFrame:
        """Rank the enrolled people for each walk.

        Parameters
        ----------
        inputs
            As for `extract_many`.
        top : int, default 5
            How many people to list.
        false_accept : float, default 0.01
            The share of impostors who may be accepted. Raising it rejects fewer of the enrolled.
        per_recording : bool, default False
            Take all walks of an input to be one person's, and give them one verdict, as `walk` 0.
        on_failure, on_warning, jobs, progress, **settings
            As for `signature_table`.

        Returns
        -------
        DataFrame
            `path`, `walk`, `rank`, `subject`, `score` and `accepted`. Only rank 1 is ever accepted.
        """
        self._check_call(top, false_accept)
        labels, probes = [], []
        for outcome in reported(measure(inputs, jobs, progress=progress, **settings), on_failure, on_warning):
            each = {walk.walk: [walk] for walk in outcome.value}
            for number, walks in ({ALL_WALKS: forward(outcome.value)} if per_recording else each).items():
                labels.append((outcome.input.written, number))
                probes.append(walks)
        groups = np.repeat(np.arange(len(probes)), [len(walks) for walks in probes])
        rows = stack([walk for walks in probes for walk in walks], self._columns)
        matches = self._match(rows, groups, top, false_accept)
        return pd.DataFrame(labels, columns=["path", "walk"]).join(matches).reset_index(drop=True)

    def match(self, signatures: ArrayLike, top: int = 5, false_accept: float = 0.01) -> pd.DataFrame:
        """As `identify`, for signatures [probe, feature]. The index is the probe's row."""
        self._check_call(top, false_accept)
        rows = self._checked(signatures)
        return self._match(rows, np.arange(len(rows)), top, false_accept)

    def save(self, path: str | Path) -> None:
        """Write one NumPy archive, whole or not at all. A new one is readable by its owner only.

        It replaces a gallery, but no other file, and not one that has changed since it was loaded.
        """
        path = Path(path).expanduser()
        with locked(path):
            self._write(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` or ``kinegait enroll`` wrote. One of release 0.1.0 is converted in memory."""
        path = Path(path).expanduser()
        seen, (features, subjects, rows) = digest(path), read_gallery(path)
        gallery = cls(features)
        gallery._seen[path.resolve()] = seen
        return gallery._hold(subjects, rows)

    @classmethod
    def load_or_new(cls, path: Path, features: str | None = None) -> Self:
        """The gallery at `path`, which must hold these `features`, or an empty one if there is no file."""
        gallery = cls.load(path) if digest(path) else cls(features or "full")
        if features not in (None, gallery.layout.features):
            raise InputError(f"{path} holds {gallery.layout.features} signatures. Name another file.")
        return gallery

    @classmethod
    @contextmanager
    def editing(cls, path: str | Path, features: str | None = None) -> Iterator[Self]:
        """The gallery at `path`, or a new one, saved if the block succeeds. Other editors wait their turn."""
        path = Path(path).expanduser()
        with locked(path):
            gallery = cls.load_or_new(path, features)
            yield gallery
            gallery._write(path)

    def _write(self, path: Path) -> None:
        if present := digest(path):
            open_gallery(path)
            if self._seen.get(path.resolve(), present) != present:
                raise OutputError(
                    f"{path} has changed since it was loaded, and saving would undo that. "
                    "Make your change inside `with Gallery.editing(path) as gallery:`."
                )
        write_gallery(path, self._columns, self.subjects, self.rows)
        self._seen[path.resolve()] = digest(path)

    def _check_call(self, top: int, false_accept: float) -> None:
        if top < 1 or not 0 <= false_accept <= 1:
            raise InputError("top must be 1 or more, and false_accept a share from 0 to 1, such as 0.01.")
        if len(self.subjects) == 0:
            raise InputError("The gallery is empty. Enrol someone first.")

    def _match(self, rows: Floats, groups: Ints, top: int, false_accept: float) -> pd.DataFrame:
        """Walks with the same number in `groups`, which rises from 0, are one probe."""
        matcher = self._matcher = self._matcher or Matcher(self.rows, self.subjects)
        shape = (len(np.unique(groups)), min(top, len(matcher.people)))
        best, scores, accepted = np.empty(shape, int), np.empty(shape), np.zeros(shape, bool)
        for first in range(0, len(best), PROBES_AT_ONCE):
            batch, walks = (
                slice(first, first + PROBES_AT_ONCE),
                groups // PROBES_AT_ONCE == first // PROBES_AT_ONCE,
            )
            everyone = matcher.scores(rows[walks], groups[walks] - first)
            best[batch] = np.argsort(-everyone, axis=1, kind="stable")[:, :top]
            scores[batch] = np.take_along_axis(everyone, best[batch], axis=1)
            accepted[batch, 0] = matcher.accepts(everyone, false_accept)
        probe, place = np.indices(shape).reshape(2, -1)
        columns = {
            "subject": matcher.people[best.ravel()],
            "score": scores.ravel(),
            "accepted": accepted.ravel(),
        }
        return pd.DataFrame({"rank": place + 1} | columns, probe)

    def _hold(self, subjects: Any, rows: Floats) -> Self:
        self.subjects, self.rows = subjects, rows
        self._matcher = None
        return self

    def _checked(self, signatures: ArrayLike) -> Floats:
        """With the columns of uncertainty, empty if there were none."""
        rows, size = np.atleast_2d(np.asarray(signatures, np.float32)), len(self.layout.names)
        layouts = (self.layout.names, self._columns.names)
        if isinstance(signatures, pd.DataFrame) and signatures.columns.inferred_type == "string":
            fits = list(signatures) in layouts
        else:
            fits = rows.shape[1:] in [(len(names),) for names in layouts]
        if not fits or np.isinf(rows).any() or np.isnan(rows[:, :size]).all(axis=1).any():
            raise InputError(
                f"This gallery takes {self.layout.features} signatures of this release: rows of {size} "
                "numbers, in the order of `Layout.names`."
            )
        return np.pad(rows, [(0, 0), (0, len(self._columns.names) - rows.shape[1])], constant_values=np.nan)
