"""How signatures vary between people, between sessions, from pass to pass, and with walking speed."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from kinegait.conventions import JOINTS, Bools, Floats, Ints
from kinegait.recognition.arrays import read_shipped, write_arrays
from kinegait.recognition.features import PARTS, STRIDE, part_of

COVARIANCES = ("between", "session", "within")
# In body heights. Few strides lie further than the range from the usual one, so the curve goes on straight.
USUAL_STRIDE, CURVED_RANGE = 0.85, 0.2
# A walk is taken to be no more than this many times better or worse than usual, in variance.
LEAST_NOISE, MOST_NOISE = 0.8, 100.0
# `within` is of a walk of this many cycles. More than the most average no further: errors persist.
USUAL_CYCLES, FEWEST_CYCLES, MOST_CYCLES = 2.0, 0.5, 8.0


@dataclass(frozen=True, eq=False)
class Population:
    """Statistics of full signatures, from `learn_population`. They hold no person's own.

    Attributes
    ----------
    origin : str
        Whose walks they were learnt from.
    names : list of str
    mean : [feature]
    speed_effect : [2, feature]
        The change with the stride's length and with its square, when one person changes speed.
    between, session, within : [feature, feature]
        With the speed effect taken out, the covariances of people's signatures, of one person's between
        sessions (days, clothes, cameras, paces), and of the passes of one session. Parts are uncorrelated.
    usual_sd_deg : [joint]
        The uncertainty of the angles for which they hold.
    noise_power : float
        The variance of a walk's features goes with this power of the angles' uncertainty.
    impostors : dict
        For "dynamic" and "full", the fields of `Impostors`.
    """

    origin: str
    names: list[str]
    mean: Floats
    speed_effect: Floats
    between: Floats
    session: Floats
    within: Floats
    usual_sd_deg: Floats
    noise_power: float
    impostors: dict[str, list[list[float]]]

    @property
    def dynamic_size(self) -> int:
        return self.names.index(STRIDE) + 1

    @property
    def body_names(self) -> list[str]:
        return self.names[self.dynamic_size :]

    @cached_property
    def parts(self) -> dict[str, Ints]:
        """The places of each part's features."""
        parts = np.array([part_of(name) for name in self.names])
        return {part: np.flatnonzero(parts == part) for part in PARTS}

    def at_usual_speed(self, signatures: Floats) -> Floats:
        """What [walk, feature] would be, had each walk had the usual stride. The stride itself is kept."""
        stride = self.dynamic_size - 1
        return signatures - speed_terms(signatures[:, stride]) @ self.speed_effect[:, : signatures.shape[1]]

    def noise(self, uncertainty: Floats) -> tuple[Floats, Floats]:
        """[walk, feature] the variance as a multiple of the usual: of the session, and of this pass alone.

        A joint's features follow its own uncertainty, and the others the mean of the three.
        """
        by_joint = np.nan_to_num(np.log(uncertainty[:, : len(JOINTS)] / self.usual_sd_deg))
        logs = np.column_stack([by_joint, by_joint.mean(axis=1)])
        noise = np.clip(np.exp(self.noise_power * logs), LEAST_NOISE, MOST_NOISE)[:, self._joint_of_feature]
        cycles = np.clip(
            np.nan_to_num(uncertainty[:, [len(JOINTS)]], nan=USUAL_CYCLES), FEWEST_CYCLES, MOST_CYCLES
        )
        return noise, noise * USUAL_CYCLES / cycles

    def save(self, path: str | Path) -> None:
        content = {name: getattr(self, name) for name in self.__dataclass_fields__}
        write_arrays(path, content | {name: pack(content[name], self.names) for name in COVARIANCES})

    @cached_property
    def _joint_of_feature(self) -> list[int]:
        curves = [name.split("_")[0] for name in self.names[: self.dynamic_size]] + self.body_names
        return [JOINTS.index(curve) if curve in JOINTS else len(JOINTS) for curve in curves]


@cache
def shipped_population() -> Population:
    content = read_shipped("population.json")
    content |= {name: unpack(content[name], content["names"]) for name in COVARIANCES}
    content |= {name: np.array(content[name]) for name in ("mean", "speed_effect", "usual_sd_deg")}
    return Population(**content)


def speed_terms(strides: Floats) -> Floats:
    """[walk, 2] how much longer than usual each stride is, and the square of that."""
    longer = np.nan_to_num(strides - USUAL_STRIDE)
    curved = np.clip(longer, -CURVED_RANGE, CURVED_RANGE)
    return np.column_stack([longer, curved * (2 * longer - curved)])


def same_part(names: list[str]) -> Bools:
    """[feature, feature]"""
    parts = np.array([part_of(name) for name in names])
    return np.asarray(parts[:, None] == parts)


def pack(covariance: Floats, names: list[str]) -> Floats:
    """The entries that a file must hold: those within each part, up to the diagonal."""
    return covariance[np.tril(same_part(names))]


def unpack(entries: list[float], names: list[str]) -> Floats:
    lower = np.zeros((len(names), len(names)))
    lower[np.tril(same_part(names))] = entries
    return lower + np.tril(lower, -1).T
