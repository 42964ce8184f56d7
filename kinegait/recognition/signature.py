"""Which numbers make a signature, and their names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinegait.conventions import Complexes, Floats
from kinegait.errors import InputError
from kinegait.kinematics.resampling import mean_of_seen
from kinegait.recognition.features import UNCERTAINTY, describe_walk, dynamic_names, in_order
from kinegait.recognition.harmonics import TERMS
from kinegait.recognition.migration import for_current_model
from kinegait.recognition.population import shipped_population
from kinegait.trajectories import Trajectories

FEATURES = ("dynamic", "full")
COMPONENTS = ("real", "imaginary", "magnitude", "phase", "weighted")
DEFAULT_COMPONENTS = ("real", "imaginary")


@dataclass(frozen=True)
class WalkFeatures:
    """All that any signature of one walk is made of, as the current model would have measured it."""

    walk: int
    backwards: bool
    values: dict[str, float]

    @classmethod
    def of(cls, walk: Trajectories, number: int = 1) -> "WalkFeatures":
        return cls(number, walk.backwards, for_current_model(describe_walk(walk), walk.model))


def forward(walks: list[WalkFeatures]) -> list[WalkFeatures]:
    """Those that stand for a recording: its forward walks, if it has any."""
    return [walk for walk in walks if not walk.backwards] or walks


@dataclass(frozen=True)
class Layout:
    """The columns of a signature.

    Parameters
    ----------
    features : {"full", "dynamic"}
        "dynamic" is joint angles and the trunk's motion alone. "full" adds the body's shape and the arms.
    components : sequence of str, default ("real", "imaginary")
        Of each harmonic, any of "real", "imaginary", "magnitude", "phase" and "weighted", the phase
        times the magnitude.
    uncertainty : bool, default False
        End with five columns that say how well the walk was measured. The matcher weighs the features by
        them. Other classifiers should not be given them.

    Examples
    --------
    >>> import kinegait
    >>> from kinegait.simulate import simulate
    >>> layout = Layout("dynamic", components=["magnitude"])
    >>> layout.names[3:6]
    ['lean_mean', 'hip_h1_magnitude', 'hip_h2_magnitude']
    >>> (walk,) = kinegait.extract(simulate().masks, fps=30).trajectories
    >>> layout.signature(walk).shape
    (22,)
    """

    features: str = "full"
    components: Sequence[str] = DEFAULT_COMPONENTS
    uncertainty: bool = False

    def __post_init__(self) -> None:
        components = (self.components,) if isinstance(self.components, str) else self.components
        object.__setattr__(self, "components", tuple(dict.fromkeys(components)))
        if self.features not in FEATURES:
            raise InputError(f"features is '{self.features}'. Give {' or '.join(FEATURES)}.")
        if not self.components or not set(self.components) <= set(COMPONENTS):
            raise InputError(f"components is {list(self.components)}. Choose from {', '.join(COMPONENTS)}.")

    @cached_property
    def names(self) -> list[str]:
        body = shipped_population().body_names if self.features == "full" else []
        return [*dynamic_names(tuple(self.components)), *body, *(UNCERTAINTY if self.uncertainty else ())]

    def signature(self, walk: Trajectories | WalkFeatures) -> Floats:
        """[feature] of one walk: angles in degrees, lengths in body heights, phases in radians."""
        values = (WalkFeatures.of(walk) if isinstance(walk, Trajectories) else walk).values
        return in_order(values if self.components == DEFAULT_COMPONENTS else _polar(values), self.names)

    def mean_signature(self, walks: list[WalkFeatures]) -> Floats:
        """[feature] of one recording."""
        signatures = np.array([self.signature(walk) for walk in forward(walks)])
        return mean_of_seen(signatures) * np.where(np.equal(self.names, "cycles"), len(signatures), 1)


def _polar(values: dict[str, float]) -> dict[str, float]:
    """With phases from the usual gait's, so that they wrap at +-pi only far from any usual gait."""
    population = shipped_population()
    amplitudes, usual = (
        _amplitudes(values),
        _amplitudes(dict(zip(population.names, population.mean, strict=True))),
    )
    magnitudes, phases = abs(amplitudes), np.angle(amplitudes * usual.conj())
    parts = {"magnitude": magnitudes, "phase": phases, "weighted": phases * magnitudes}
    return values | {
        f"{curve}_h{n}_{component}": part[term]
        for term, (curve, n) in enumerate(TERMS)
        for component, part in parts.items()
    }


def _amplitudes(values: dict[str, float]) -> Complexes:
    return np.array(
        [complex(values[f"{c}_h{n}_real"], values.get(f"{c}_h{n}_imaginary", 0)) for c, n in TERMS]
    )
