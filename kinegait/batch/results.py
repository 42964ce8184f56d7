"""One input's folder of results, which is replaced only by a finished one."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kinegait.analysis import FILES, Analysis, load
from kinegait.batch.extraction import analyse
from kinegait.batch.extras import NO_EXTRAS, OVERLAY, Extras, combined, missing, possible, still_there
from kinegait.batch.fingerprints import digest, file_state, fingerprint
from kinegait.batch.names import input_paths, is_in_place, result_folder
from kinegait.batch.outcome import warnings_of
from kinegait.batch.receipts import Receipt, recording_of, summary_digest
from kinegait.batch.settings import apply_settings, corrections_of, for_measuring, undone
from kinegait.errors import InputError, OutputError
from kinegait.export import write_extras
from kinegait.export.tables import walk_rows
from kinegait.files import replacing
from kinegait.sources import Input
from kinegait.sources.saved import ANGLES, SUMMARY

GONE = "The recording has gone, so its saved result was used."
DROPPED = "The earlier result was replaced. Ask anew for what it had besides: {}."
NO_HEIGHT = "The {} files were removed, because the result has no height any more. Give --height-m."
OLD_OVERLAY = f"{OVERLAY} does not show the corrections. It cannot be drawn again without the recording."


def update_result(item: Input, output: Path, extras: Extras, reset: bool = False) -> list[str]:
    """Bring `output/<name>` up to date and return its warnings.

    reset: first undo the corrections that the result has.
    """
    folder = result_folder(output, item.name)
    update, receipt = _Update(item, folder, extras, reset), Receipt.read(folder)
    if is_in_place(item, folder):
        return update.from_saved(receipt)
    if file_state(item.path) or not (folder / ANGLES).exists():
        return update.from_input(receipt)
    if receipt.superseded:
        raise InputError(
            f"{item.path} has gone, and had changed since it was measured. "
            "To use the earlier result, give its folder as the input."
        )
    return [GONE, *update.from_saved(receipt)]


def labels_of(item: Input) -> dict[str, str]:
    labels = {"subject": item.subject, "condition": item.condition} | item.columns
    return {name: value for name, value in labels.items() if value}


@dataclass(frozen=True)
class _Update:
    """Each method returns the warnings for the user."""

    item: Input
    folder: Path
    extras: Extras
    reset: bool

    def from_saved(self, receipt: Receipt) -> list[str]:
        saved = load(self.folder)
        receipt = replace(receipt, labels=labels_of(self.item) or receipt.labels, request=None)
        return self._revise(saved, apply_settings(saved, self.item.settings, self.reset), receipt)

    def from_input(self, earlier: Receipt) -> list[str]:
        item = self.item
        # A saved result from elsewhere has corrections of its own, so any other setting has it read again.
        origin = fingerprint(item if item.is_saved else replace(item, settings=for_measuring(item.settings)))
        request = digest(origin, item.settings, labels_of(item), self.extras, self.reset)
        if earlier.request == request and earlier.describes(self.folder):
            return earlier.warnings

        recording, saved = file_state(item.path), None
        with suppress(InputError):
            saved = load(self.folder)
        # Another recording at the same path may show someone else.
        kept = earlier if earlier.is_of(recording) else Receipt(files=earlier.files)
        receipt = replace(
            kept,
            input=input_paths(item, self.folder),
            recording=recording,
            superseded=False,
            fingerprint=origin,
            settings=item.settings,
            request=request,
            labels=labels_of(item) or kept.labels,
        )
        if saved and (earlier.fingerprint, earlier.model) == (origin, saved.model):
            withdrawn = undone(set(earlier.settings or ()) - set(item.settings))
            return self._revise(saved, apply_settings(saved, withdrawn | item.settings, self.reset), receipt)

        analysis = analyse(item, self.reset)
        dropped = {name for name in earlier.files if name not in FILES and (self.folder / name).exists()}
        if saved and earlier.settings is not None and not self.reset:
            dropped |= corrections_of(saved) - set(earlier.settings) - corrections_of(analysis)
        extras = combined(kept.extras | NO_EXTRAS, self.extras)
        warnings = self._write(analysis, replace(receipt, model=analysis.model, extras=extras), extras)
        dropped -= set(Receipt.read(self.folder).files)
        return [DROPPED.format(", ".join(sorted(dropped))), *warnings] if dropped else warnings

    def _revise(self, saved: Analysis, analysis: Analysis, receipt: Receipt) -> list[str]:
        """Without measuring. The extras that are there stay, or follow the corrections."""
        present = still_there(receipt.extras, self.folder, receipt.files)
        if analysis is saved and receipt.summary in (None, summary_digest(self.folder)):
            extras = combined(present, self.extras)
            keep = {*receipt.files, *FILES}
            return self._write(analysis, replace(receipt, extras=extras), missing(present, extras), keep)
        extras = combined(possible(present, analysis), self.extras)
        receipt = replace(receipt, extras=extras)
        lost = [name for name in present["formats"] if name not in extras["formats"]]
        notes = [NO_HEIGHT.format(" and ".join(lost))] if lost else []
        if present["overlay"] and self._recording(analysis) is None:
            return [
                *notes,
                OLD_OVERLAY,
                *self._write(analysis, receipt, extras | {"overlay": False}, {OVERLAY}),
            ]
        return notes + self._write(analysis, receipt, extras)

    def _write(
        self, analysis: Analysis, receipt: Receipt, extras: Extras, keep: Collection[str] = ()
    ) -> list[str]:
        """Write `extras` and, unless it is among the files to `keep`, the result. Its other files go."""
        name, own, recording = self.item.name, {*receipt.files, *FILES}, self._recording(analysis)
        if extras["overlay"] and recording is None:
            raise InputError(
                "An overlay needs the recording, which has gone or changed. Leave out --overlay."
            )
        with replacing(self.folder, last=ANGLES, stale=own.difference(keep)) as draft:
            if SUMMARY not in keep:
                analysis.save(draft)
            write_extras(replace(analysis, source=None), draft, name=name, source=recording, **extras)
            written = {file.name for file in draft.iterdir()}
            if in_the_way := [self.folder / file for file in written - own if (self.folder / file).exists()]:
                raise OutputError(f"{in_the_way[0]} was not written by this command. Move it out of the way.")
            replace(
                receipt,
                files=sorted(written.union(file for file in keep if (self.folder / file).exists())),
                summary=summary_digest(self.folder if SUMMARY in keep else draft),
                warnings=warnings_of(analysis),
                walks=walk_rows(name, analysis),
            ).write(draft)
        return warnings_of(analysis)

    def _recording(self, analysis: Analysis) -> Path | None:
        path = self.item.path
        if path and self.item.is_saved:
            return recording_of(path, analysis.source)
        return path if file_state(path) else None
