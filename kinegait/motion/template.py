"""The template and its file."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np

from kinegait.conventions import POINTS, Floats
from kinegait.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Template:
    """One leg over a cycle that starts with its heel strike at the origin, in body heights.

    descriptors: [point, term, xy] of each path, less the steady advance of one `stride` per cycle.
    """

    descriptors: Floats
    stride: float
    people: int
    cycles: int

    def to_json(self) -> str:
        paths = {name: path.round(6).tolist() for name, path in zip(POINTS, self.descriptors, strict=True)}
        head = {"format_version": FORMAT_VERSION, "people": self.people, "cycles": self.cycles}
        return json.dumps({**head, "stride": round(self.stride, 6), "descriptors": paths}) + "\n"


def load_template(path: str | Path | None = None) -> Template:
    """Read a file from `kinegait template build`; without a path, the shipped template."""
    source = files("kinegait.templates") / "walking.json" if path is None else Path(path)
    try:
        stored = json.loads(source.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(f"The template {path} is from a newer kinegait. Upgrade to use it.")
        descriptors = np.array([stored["descriptors"][name] for name in POINTS], float)
        _, terms, axes = descriptors.shape
        if terms % 2 == 0 or axes != 2 or not np.isfinite(descriptors).all() or not stored["stride"] > 0:
            raise ValueError("malformed descriptors")
        return Template(descriptors, stored["stride"], stored["people"], stored["cycles"])
    except OSError as error:
        raise InputError(f"Cannot read the template {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a template. Make one with `kinegait template build`.") from error
