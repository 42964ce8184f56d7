"""Which walks are enrolled, which are identified, and how the results are grouped.

A protocol reads a table with a row per walk: `subject`, `condition`, `is_probe` if the user chose the
probes, and the other columns of the manifest or the data set's layout.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kinegait.conventions import Bools, Ints
from kinegait.errors import InputError

ALL = "all"
NORMAL = "normal"

HUMANID_COLUMNS = ["surface", "shoe", "view", "carry", "date"]
# Table 1 of Sarkar and Liu. The first row is the gallery.
HUMANID = {
    "gallery": "G A R NB M/N1",
    "A": "G A L NB M/N1",
    "B": "G B R NB M/N1",
    "C": "G B L NB M/N1",
    "D": "C A R NB M/N1",
    "E": "C B R NB M/N1",
    "F": "C A L NB M/N1",
    "G": "C B L NB M/N1",
    "H": "G A R BF M/N1",
    "I": "G B R BF M/N1",
    "J": "G A L BF M/N1",
    "K": "G A/B R NB N2",
    "L": "C A/B R NB N2",
}
HUMANID_CODES = {
    "surface": {"G": "GRASS", "C": "CONCRETE"},
    "shoe": {"A": "A", "B": "B"},
    "view": {"R": "RIGHT", "L": "LEFT"},
    "carry": {"NB": "NONE", "BF": "BRIEFCASE"},
    "date": {"M": "MAY", "N1": "N1", "N2": "N2"},
}
# Section 2 of Bouchrika and Nixon, in lower case and with letters only.
SOUTHAMPTON = {
    "footwear": "flipflop flipflops trainer trainers barefeet barefoot boots",
    "clothing": "coat trenchcoat",
    "load": "handbag barrelbag bag",
    "speed": "slow quick fast",
}


@dataclass(frozen=True)
class Split:
    """Row numbers of one trial.

    training: the part of the gallery that a costly step learns from, so that trials can share the step.
    """

    gallery: Ints
    probes: Ints
    training: Ints


@dataclass(frozen=True)
class Protocol:
    """Trials, in which no walk is a probe twice, and named sets of their probes.

    covariates: those of the `experiments` that do not pool others.
    """

    splits: list[Split]
    experiments: dict[str, Bools]
    covariates: list[str]

    @property
    def probes(self) -> Ints:
        return np.unique(np.concatenate([split.probes for split in self.splits]))

    @property
    def gallery(self) -> Ints:
        return np.unique(np.concatenate([split.gallery for split in self.splits]))


def leave_one_out(walks: pd.DataFrame) -> Protocol:
    """Each walk against all the others. A person's only walk is enrolled but is no probe."""
    splits, probes = _leave_each_out(walks, np.ones(len(walks), bool))
    return _protocol(splits, _by_condition(walks, probes), {ALL: probes})


def gallery_and_probes(walks: pd.DataFrame) -> Protocol:
    """The user's probes against the rest or, without any, the other conditions against `normal`."""
    gallery = _chosen_gallery(walks)
    return _one_trial(walks, gallery, ~gallery)


def southampton(walks: pd.DataFrame) -> Protocol:
    """Leave-one-out within the covariate-free gallery, then every other walk against that gallery."""
    gallery = _chosen_gallery(walks)
    splits, free = _leave_each_out(walks, gallery)
    conditions = walks["condition"].str.lower().str.replace("[^a-z]", "", regex=True)
    factors = {
        name: conditions.isin(kinds.split()).to_numpy() & ~gallery for name, kinds in SOUTHAMPTON.items()
    }
    covariates = {"covariate-free": free} | _by_condition(walks, ~gallery)
    return _protocol([*splits, _split(gallery, ~gallery)], covariates, factors | {ALL: ~gallery})


def humanid(walks: pd.DataFrame) -> Protocol:
    """The twelve experiments A to L of the HumanID gait challenge."""
    _require(walks, HUMANID_COLUMNS, "humanid")
    codes = [_humanid_codes(walks, column) for column in HUMANID_COLUMNS]
    experiments = {
        name: np.all(
            [code.isin(cell.split("/")) for code, cell in zip(codes, row.split(), strict=True)], axis=0
        )
        for name, row in HUMANID.items()
    }
    gallery = experiments.pop("gallery")
    probes = np.any(list(experiments.values()), axis=0)
    return _protocol([_split(gallery, probes)], experiments, {ALL: probes})


def casia_a(walks: pd.DataFrame) -> Protocol:
    """Side views: walks 1 and 2, one in each direction, are enrolled and 3 and 4 are probes."""
    return _casia(walks, "casia-a", enrolled=(1, 2))


def casia_b(walks: pd.DataFrame) -> Protocol:
    """Side views: nm-01 to 04 are enrolled; nm-05, nm-06, bg and cl are probes."""
    return _casia(walks, "casia-b", enrolled=(1, 2, 3, 4))


def casia_c(walks: pd.DataFrame) -> Protocol:
    """fn00 and fn01 are enrolled; fn02, fn03, fs, fq and fb are probes."""
    return _casia(walks, "casia-c", enrolled=(0, 1))


PROTOCOLS: dict[str, Callable[[pd.DataFrame], Protocol]] = {
    "leave-one-out": leave_one_out,
    "gallery-probes": gallery_and_probes,
    "southampton": southampton,
    "humanid": humanid,
    "casia-a": casia_a,
    "casia-b": casia_b,
    "casia-c": casia_c,
}


def usual_protocol(walks: pd.DataFrame, from_folders: bool) -> str:
    """What the data suggests. `from_folders`: the labels come from a layout and not from a manifest."""
    if "is_probe" in walks:
        return "gallery-probes"
    if set(HUMANID_COLUMNS) <= set(walks):
        return "humanid"
    if from_folders and "sequence" in walks:
        if "view" not in walks:
            return "casia-c"
        if (walks["condition"] != "").any():
            return "casia-b"
        if walks["subject"].str.isalpha().any():
            return "casia-a"
    return "leave-one-out"


def _casia(walks: pd.DataFrame, name: str, enrolled: tuple[int, ...]) -> Protocol:
    _require(walks, ["sequence"], name)
    sequence = pd.to_numeric(walks["sequence"], errors="coerce")
    used = sequence.notna()
    if "view" in walks:
        used &= pd.to_numeric(walks["view"], errors="coerce") == 90
    gallery = used & sequence.isin(enrolled) & walks["condition"].isin([NORMAL, ""])
    return _one_trial(walks, gallery.to_numpy(), (used & ~gallery).to_numpy())


def _chosen_gallery(walks: pd.DataFrame) -> Bools:
    if "is_probe" in walks:
        return ~walks["is_probe"].to_numpy(bool)
    gallery = (walks["condition"].str.lower() == NORMAL).to_numpy()
    if not gallery.any():
        raise InputError(f"No walk has the condition '{NORMAL}', so none is enrolled. Name the probes apart.")
    return gallery


def _leave_each_out(walks: pd.DataFrame, among: Bools) -> tuple[list[Split], Bools]:
    rows = np.flatnonzero(among)
    by_person = walks.iloc[rows].groupby("subject")["subject"]
    turn, counts = by_person.cumcount().to_numpy(), by_person.transform("size").to_numpy()
    # Everyone's n-th walk shares one training set: the gallery less all those walks.
    splits = [
        Split(np.delete(rows, place), rows[[place]], rows[turn != turn[place]])
        for place in np.flatnonzero(counts > 1)
    ]
    return splits, np.isin(np.arange(len(walks)), rows[counts > 1])


def _split(gallery: Bools, probes: Bools) -> Split:
    return Split(np.flatnonzero(gallery), np.flatnonzero(probes), np.flatnonzero(gallery))


def _one_trial(walks: pd.DataFrame, gallery: Bools, probes: Bools) -> Protocol:
    return _protocol([_split(gallery, probes)], _by_condition(walks, probes), {ALL: probes})


def _by_condition(walks: pd.DataFrame, probes: Bools) -> dict[str, Bools]:
    conditions = walks["condition"].to_numpy()
    names = sorted(set(conditions[probes]) - {""}, key=lambda name: (name != NORMAL, name))
    return {name: probes & (conditions == name) for name in names}


def _protocol(splits: list[Split], covariates: dict[str, Bools], pools: dict[str, Bools]) -> Protocol:
    splits = [split for split in splits if len(split.gallery) and len(split.probes)]
    if not splits:
        raise InputError(
            "This protocol finds nothing to identify: it needs people with one walk to enrol and another "
            "as a probe. Check the subjects and conditions, or choose another protocol."
        )
    pools = {f"{name} (pooled)" if name in covariates else name: rows for name, rows in pools.items()}
    experiments = {name: rows for name, rows in (covariates | pools).items() if rows.any()}
    return Protocol(splits, experiments, [name for name in covariates if name in experiments] or [ALL])


def _require(walks: pd.DataFrame, columns: list[str], protocol: str) -> None:
    if missing := [column for column in columns if column not in walks]:
        raise InputError(f"The {protocol} protocol needs to know each walk's {', '.join(missing)}.")


def _humanid_codes(walks: pd.DataFrame, column: str) -> pd.Series:
    known = HUMANID_CODES[column]
    codes = walks[column].str.upper().replace({word: code for code, word in known.items()})
    if len(unknown := walks[~codes.isin(known)]):
        first = unknown.iloc[0]
        raise InputError(f"{first['path']}: {column} is '{first[column]}'. Write one of {', '.join(known)}.")
    return codes
