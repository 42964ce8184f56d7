"""Features that release 0.1.0 measured, as the current model would have measured them.

The map is a regression on the same walks measured by both. What it misses is extra noise to the matcher.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from kinegait.conventions import MODEL, Floats
from kinegait.errors import InputError
from kinegait.recognition.arrays import read_shipped, write_arrays
from kinegait.recognition.features import dynamic_names, in_order
from kinegait.recognition.population import pack, unpack

OLD_MODEL = "0.1.0"
# The model of an `Analysis` that a program put together itself.
UNNAMED_MODEL = "unknown"


@dataclass(frozen=True, eq=False)
class Migration:
    """new = new_mean + (old - old_mean) @ weights, with an error of covariance `errors`.

    Motion comes from motion alone. The `guessed` features are little more than the mean: they keep a
    signature whole for other classifiers, and the matcher passes over them.
    """

    origin: str
    old_names: list[str]
    new_names: list[str]
    guessed: list[str]
    old_mean: Floats
    new_mean: Floats
    weights: Floats
    errors: Floats

    def apply(self, features: dict[str, float]) -> dict[str, float]:
        # A gallery keeps single precision, and a walk must come out the same from there as from its result.
        old = in_order(features, self.old_names).astype(np.float32)
        new = self.new_mean + np.nan_to_num(old - self.old_mean) @ self.weights
        # A feature is empty where the old one that it mostly comes from is.
        new[np.isnan(old)[self.sources]] = np.nan
        return dict(zip(self.new_names, new, strict=True)) | {
            "cycles": features.get("cycles", np.nan),
            "migrated": 1.0,
        }

    @cached_property
    def sources(self) -> list[int]:
        """[new feature] the old one of the same name, or else any of the motion's or of the body's."""
        places = {name: place for place, name in enumerate(self.old_names)}
        motion = dynamic_names()
        return [places.get(name, 0 if name in motion else -1) for name in self.new_names]

    def residual(self, names: list[str]) -> Floats:
        """[feature, feature] of `errors`, with zeros for features that it does not know."""
        places = {name: place for place, name in enumerate(self.new_names)}
        rows = [places.get(name, -1) for name in names]
        return np.pad(self.errors, (0, 1))[np.ix_(rows, rows)]

    def save(self, path: str | Path) -> None:
        stored = {"weights": self.weights[same_kind(self.old_names, self.new_names)]}
        write_arrays(path, vars(self) | stored | {"errors": pack(self.errors, self.new_names)})


@cache
def shipped_migration() -> Migration:
    content = read_shipped("migration.json")
    used = same_kind(content["old_names"], content["new_names"])
    weights = np.zeros(used.shape)
    weights[used] = content["weights"]
    content |= {name: np.array(content[name]) for name in ("old_mean", "new_mean")}
    content |= {"weights": weights, "errors": unpack(content["errors"], content["new_names"])}
    return Migration(**content)


def same_kind(old_names: list[str], new_names: list[str]) -> np.ndarray:
    """[old, new] whether both are of the motion, or both of the body."""
    return np.equal.outer(np.isin(old_names, dynamic_names()), np.isin(new_names, dynamic_names()))


def for_current_model(features: dict[str, float], model: str) -> dict[str, float]:
    if model in (MODEL, UNNAMED_MODEL):
        return features
    if model != OLD_MODEL:
        raise InputError(f"It was measured by model {model}, which this kinegait does not know. Upgrade.")
    return shipped_migration().apply(features)
