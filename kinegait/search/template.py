"""A motion template and its file."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, POINTS, TOE, Bools, Complexes, Floats
from kinegait.errors import InputError
from kinegait.search.descriptors import describe, trace

FORMAT_VERSION = 1
# Enough for the heel's sudden stop.
HARMONICS = 10
PHASES = np.arange(64) / 64
# A point of the sole is planted while it is slower than this share of the walking speed, and lower than
# this many body heights.
PLANTED_SPEED, PLANTED_HEIGHT = 0.12, 0.006
# A walker's foot is slower than the trunk for over half of the cycle, and a runner's for less.
LEAST_WALKING_STANCE = 0.5


@dataclass(frozen=True, eq=False)
class Template:
    """One leg over a cycle that starts as its foot lands, with the heel at x = 0, in body heights.

    descriptors: [point, term] of each path, less the steady advance of one `stride` per cycle.
    people, cycles: how many it was learnt from; none if it is another one deformed.
    """

    name: str
    descriptors: Complexes
    stride: float
    people: int
    cycles: int

    @cached_property
    def paths(self) -> Complexes:
        """[point, phase] at PHASES."""
        return trace(self.descriptors, PHASES)

    @cached_property
    def planted(self) -> Bools:
        """[heel | toe, phase] at PHASES."""
        soles = self.paths[[HEEL, TOE]]
        return (self._speeds[[HEEL, TOE]] < PLANTED_SPEED) & (soles.imag < PLANTED_HEIGHT)

    @cached_property
    def gait(self) -> str:
        return "walking" if np.mean(self._speeds[ANKLE] < 1) > LEAST_WALKING_STANCE else "running"

    @cached_property
    def on_toes(self) -> bool:
        return not self.planted[0].any()

    @cached_property
    def hip_height(self) -> float:
        return float(self.descriptors[HIP, 0].imag)

    def with_paths(self, name: str, paths: Complexes) -> "Template":
        return replace(self, name=name, people=0, cycles=0, descriptors=describe(PHASES, paths, HARMONICS))

    def to_json(self) -> str:
        pairs = np.stack([self.descriptors.real, self.descriptors.imag], axis=-1).round(5)
        head = {"format_version": FORMAT_VERSION, "people": self.people, "cycles": self.cycles}
        paths = dict(zip(POINTS, pairs.tolist(), strict=True))
        return json.dumps({**head, "stride": round(self.stride, 5), "descriptors": paths}) + "\n"

    @cached_property
    def _speeds(self) -> Floats:
        """[point, phase] over the floor, as shares of the walking speed."""
        moves = np.roll(self.paths, -1, axis=1) - np.roll(self.paths, 1, axis=1)
        return abs(moves * len(PHASES) / 2 / self.stride + 1)


def load_template(path: str | Path) -> Template:
    """Read a file from `kinegait template build`.

    Parameters
    ----------
    path : path

    Examples
    --------
    >>> from kinegait.search.family import SHIPPED
    >>> load_template(SHIPPED / "jog.json").gait
    'running'
    """
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(f"The template {path} is from a newer kinegait. Upgrade to use it.")
        pairs = np.array([stored["descriptors"][name] for name in POINTS], float)
        _, terms, axes = pairs.shape
        if terms % 2 == 0 or axes != 2 or not np.isfinite(pairs).all() or not stored["stride"] > 0:
            raise ValueError("malformed descriptors")
        return Template(
            Path(path).stem, pairs @ [1, 1j], stored["stride"], stored["people"], stored["cycles"]
        )
    except OSError as error:
        raise InputError(f"Cannot read the template {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a template. Make one with `kinegait template build`.") from error
