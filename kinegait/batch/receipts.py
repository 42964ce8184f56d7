"""What a batch notes beside each result, in .kinegait.json: where it came from, and what was written."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from kinegait.batch.extras import NO_EXTRAS, Extras
from kinegait.batch.fingerprints import digest, file_state
from kinegait.files import write_json
from kinegait.sources import storage
from kinegait.sources.saved import RECEIPT, RECEIPT_VERSION, SUMMARY, read_receipt


@dataclass(frozen=True)
class Receipt:
    """Any field may be missing: release 0.1.0 wrote fewer, and `Analysis.save` writes no receipt."""

    # The input's full path and, should both be moved, the way there from the result.
    input: list[str] = field(default_factory=list)
    # The state of its files when it was measured, and whether that has changed since.
    recording: str | None = None
    superseded: bool = False
    # What the measurement depended on.
    fingerprint: str | None = None
    model: str | None = None
    # The settings of the last command that named the input, and a digest of all that it asked for.
    settings: dict[str, Any] | None = None
    request: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    # What was written, with a digest of the summary and a copy of what the tables need from it.
    extras: Extras = field(default_factory=NO_EXTRAS.copy)
    files: list[str] = field(default_factory=list)
    summary: str | None = None
    warnings: list[str] = field(default_factory=list)
    walks: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = read_receipt(folder)
        return cls(**{one.name: stored[one.name] for one in fields(cls) if one.name in stored})

    def write(self, folder: Path) -> None:
        write_json(folder / RECEIPT, {"format_version": RECEIPT_VERSION} | vars(self))

    def describes(self, folder: Path) -> bool:
        """Whether the files are all there, and nothing, such as `Analysis.save`, has written over them."""
        return all((folder / name).exists() for name in self.files) and self.summary == summary_digest(folder)

    def is_of(self, recording: str | None) -> bool:
        """Whether the recording in this state is the one that was measured, as far as is known."""
        return self.recording in (None, recording)


def summary_digest(folder: Path) -> str:
    return digest(storage.read_file(folder / SUMMARY))


def recording_of(folder: Path, source: str | None) -> Path | None:
    """The recording of the result in `folder`, unless it has gone or another has taken its place."""
    receipt = Receipt.read(folder)
    paths = [Path(os.path.normpath(folder / path)) for path in receipt.input]
    if not paths or (source and Path(source) not in paths):  # saved from Python, or a copy of another result
        paths, receipt = [Path(source)] if source else [], Receipt()
    return next((path for path in paths if (state := file_state(path)) and receipt.is_of(state)), None)
