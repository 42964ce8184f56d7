"""What is expected of a body before looking, and its file."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from kinegait.conventions import Floats
from kinegait.model.correctives import POSE_PREDICTORS, VIEW_PREDICTORS
from kinegait.model.outline import LENGTHS, OUTLINE, SIDE_POINTS, Build

FORMAT, FORMAT_VERSION = "kinegait body model", 1
SHIPPED = Path(__file__).parents[1] / "templates" / "body.json"

# Standard deviations in body heights, on top of those among the people learnt from. First of the lengths.
LENGTH_SD = np.array([0.004, 0.004, 0.004, 0.003, 0.012])
# The lengths from sole to crown add up to the unit, but for shoes and hair.
STATURE_SD = 0.006
# The outline varies as a whole (a generous segmenter), in girth (clothes), locally, and vertex by vertex.
# The last two are small because they could slide the bones within the flesh, and so offset the angles.
SWELL_SD, GIRTH_SD, LOCAL_SD, VERTEX_SD = 0.003, 0.004, 0.0018, 0.0008
GIRTH_SPAN, LOCAL_SPAN = 0.24, 0.06
# Jackets and rucksacks vary this many times more than trousers.
TRUNK_LOOSENESS = 4.0
# In body heights: how far apart the parts may be whose sizes go together, and where the build's entries are.
RELATED_SPAN = 0.4
BUILD_HEIGHTS = np.array([-0.12, -0.35, -0.52, -0.52, 0.2, 0, 0, 0])


@dataclass(frozen=True, eq=False)
class BodyModel:
    """name: results and galleries record it, since another model gives other angles.

    learnt_from: the data, and its credit.
    shapes: [person, entry] as `OUTLINE.names` lists the entries.
    correctives: [entry, predictor] how each vertex bulges.
    sideways: for each gait, [side point, term] Fourier series of how far the leg lies out from the path.
    """

    name: str
    learnt_from: str
    shapes: Floats
    correctives: Floats
    sideways: dict[str, Floats]

    @classmethod
    def unlearnt(cls, sideways: dict[str, Floats]) -> "BodyModel":
        entries = len(OUTLINE.names)
        return cls(
            "unlearnt",
            "",
            np.zeros((1, entries)),
            np.zeros((entries, POSE_PREDICTORS + VIEW_PREDICTORS)),
            sideways,
        )

    @cached_property
    def mean(self) -> Floats:
        return self.shapes.mean(axis=0)

    @cached_property
    def precision(self) -> Floats:
        """Of the shape about its mean. It leaves free how the legs stand apart."""
        covariance = np.cov(self.shapes.T, bias=True) * _taper()
        covariance[: len(Build), : len(Build)] += _build_covariance()
        covariance[len(Build) :, len(Build) :] += _outline_covariance()
        return np.linalg.inv(covariance)

    def strangeness(self, shape: Floats) -> float:
        """The mean square of a shape's standard scores, which is about 1 for people like those learnt."""
        return float((shape - self.mean) @ self.precision @ (shape - self.mean) / len(shape))

    def to_json(self) -> str:
        head = {"format": FORMAT, "format_version": FORMAT_VERSION}
        head |= {"name": self.name, "learnt_from": self.learnt_from}
        sideways = {
            gait: dict(zip(SIDE_POINTS, series.round(5).tolist(), strict=True))
            for gait, series in self.sideways.items()
        }
        entries = {
            name: {"people": people.round(5).tolist(), "correctives": correctives.round(5).tolist()}
            for name, people, correctives in zip(OUTLINE.names, self.shapes.T, self.correctives, strict=True)
        }
        return json.dumps(head | {"sideways": sideways, "shape": entries}).replace('}, "', '},\n"') + "\n"


@cache
def shipped_body() -> BodyModel:
    """The body model that `extract` fits.

    Examples
    --------
    >>> sorted(shipped_body().sideways)
    ['running', 'walking']
    """
    stored = json.loads(SHIPPED.read_bytes())
    people, correctives = (
        np.array([stored["shape"][name][part] for name in OUTLINE.names])
        for part in ("people", "correctives")
    )
    sideways = {
        gait: np.array([series[point] for point in SIDE_POINTS])
        for gait, series in stored["sideways"].items()
    }
    return BodyModel(stored["name"], stored["learnt_from"], people.T, correctives, sideways)


def _taper() -> Floats:
    """Among a few dozen people, distant parts of the body seem related by chance. This damps that."""
    vertices = [OUTLINE.offset.tolist().index(entry) for entry in range(len(Build), len(OUTLINE.names))]
    heights = np.append(BUILD_HEIGHTS, OUTLINE.rest[vertices].sum(axis=1).imag)
    return np.exp(-np.square(np.subtract.outer(heights, heights) / RELATED_SPAN))


def _build_covariance() -> Floats:
    lengths = np.diag(LENGTH_SD**2)
    with_stature = lengths @ (np.arange(len(LENGTHS)) != Build.FOOT)
    lengths -= np.outer(with_stature, with_stature) / (with_stature.sum() + STATURE_SD**2)
    covariance = np.diag(np.full(len(Build), 1e6))
    covariance[: len(LENGTHS), : len(LENGTHS)] = lengths
    return covariance


def _outline_covariance() -> Floats:
    leg, _, trunk = OUTLINE.rings
    vertices = np.r_[leg, trunk]
    places = OUTLINE.rest[vertices].sum(axis=1)
    on_trunk, clothed = OUTLINE.named("trunk")[vertices], ~OUTLINE.named("foot")[vertices]
    apart = np.subtract.outer(places, places)
    girth = GIRTH_SD**2 * np.exp(-((apart.imag / GIRTH_SPAN) ** 2)) * np.outer(clothed, clothed)
    local = LOCAL_SD**2 * np.exp(-((abs(apart) / LOCAL_SPAN) ** 2)) + VERTEX_SD**2 * np.eye(len(places))
    looseness = np.where(on_trunk, TRUNK_LOOSENESS, 1)
    return SWELL_SD**2 + (girth + local) * np.equal.outer(on_trunk, on_trunk) * np.outer(looseness, looseness)
