"""Which numbers make a signature, and their names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinegait.analysis import Analysis
from kinegait.conventions import JOINTS, Floats
from kinegait.errors import InputError
from kinegait.kinematics.resampling import mean_of_seen
from kinegait.recognition.harmonics import TERMS, Harmonics, fit_harmonics
from kinegait.recognition.population import STRIDE, shipped_population

FEATURES = ("dynamic", "full")
COMPONENTS = ("real", "imaginary", "magnitude", "phase", "weighted")
DEFAULT_COMPONENTS = ("real", "imaginary")
# The cycle starts at this harmonic's peak, so these are zero for everyone.
CONSTANT = {"hip_h1_imaginary", "hip_h1_phase", "hip_h1_weighted"}


@dataclass(frozen=True)
class Measurement:
    """All that any signature of one walk is made of."""

    walk: int
    harmonics: Harmonics
    body: dict[str, float]


def measure_walks(analysis: Analysis) -> list[Measurement]:
    return [
        Measurement(walk.walk, fit_harmonics(analysis.angles, walk.walk), walk.body)
        for walk in analysis.walks
    ]


@dataclass(frozen=True)
class Layout:
    """features: "dynamic", or "full" for the body's shape too. components: any of COMPONENTS."""

    features: str = "full"
    components: Sequence[str] = DEFAULT_COMPONENTS

    def __post_init__(self) -> None:
        components = (self.components,) if isinstance(self.components, str) else self.components
        object.__setattr__(self, "components", tuple(dict.fromkeys(components)))
        if self.features not in FEATURES:
            raise InputError(f"features is '{self.features}'. Give {' or '.join(FEATURES)}.")
        if not self.components or not set(self.components) <= set(COMPONENTS):
            raise InputError(f"components is {list(self.components)}. Choose from {', '.join(COMPONENTS)}.")

    @cached_property
    def names(self) -> list[str]:
        nothing = Harmonics(np.zeros(len(JOINTS)), np.zeros(len(TERMS), complex), 0.0, False)
        return [*self.motion(nothing), *self._body_names]

    def motion(self, harmonics: Harmonics) -> dict[str, float]:
        """The dynamic features by name: angles in degrees, lengths in body heights, phases in radians."""
        amplitudes = harmonics.amplitudes
        parts = {"real": amplitudes.real, "imaginary": amplitudes.imag, "magnitude": abs(amplitudes)}
        if not parts.keys() >= set(self.components):
            parts["phase"] = np.angle(amplitudes * _usual_amplitudes().conj())
            parts["weighted"] = parts["phase"] * parts["magnitude"]
        features = {f"{joint}_mean": mean for joint, mean in zip(JOINTS, harmonics.means, strict=True)}
        for term, (curve, n) in enumerate(TERMS):
            features |= {f"{curve}_h{n}_{component}": parts[component][term] for component in self.components}
        features[STRIDE] = harmonics.stride
        return {name: value for name, value in features.items() if name not in CONSTANT}

    def signature(self, walk: Measurement) -> Floats:
        body = [walk.body.get(name, math.nan) for name in self._body_names]
        if not np.isfinite(body).all():
            raise InputError(
                "This result lacks the body measures that `full` needs. Extract the recording again."
            )
        return np.array([*self.motion(walk.harmonics).values(), *body])

    def mean_signature(self, walks: list[Measurement]) -> Floats:
        """Of one recording: over its forward walks, if it has any."""
        forward = [walk for walk in walks if not walk.harmonics.backwards]
        return mean_of_seen(np.array([self.signature(walk) for walk in forward or walks]))

    @cached_property
    def _body_names(self) -> list[str]:
        return shipped_population().body_names if self.features == "full" else []


def _usual_amplitudes() -> np.ndarray:
    """Phases are taken against these, so that they wrap at +-pi only far from any usual gait."""
    population = shipped_population()
    mean = dict(zip(population.names, population.mean, strict=True))
    return np.array([complex(mean[f"{c}_h{n}_real"], mean.get(f"{c}_h{n}_imaginary", 0)) for c, n in TERMS])
