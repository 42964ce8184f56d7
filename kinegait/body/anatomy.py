"""What is expected of the shape before looking: learnt from rendered people, loosened for real ones."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from kinegait.body.outline import ASPECT, OFFSETS, OUTLINE
from kinegait.body.pose import FOOT
from kinegait.conventions import Floats

# Standard deviations in body heights, on top of those among the people learnt from. First of the lengths.
LENGTH_SD = np.array([0.006, 0.006, 0.004, 0.02])
# The outline varies as a whole (a generous segmenter), in girth (clothes), locally, and vertex by vertex.
# The last two are small because they could slide the bones within the flesh, and so offset the angles.
SWELL_SD, GIRTH_SD, LOCAL_SD, VERTEX_SD = 0.004, 0.004, 0.0008, 0.0008
GIRTH_SPAN, LOCAL_SPAN = 0.24, 0.06
# Jackets and rucksacks vary this many times more than trousers.
TRUNK_LOOSENESS = 5.0
# The camera's tilt is unknown by this many radians, and its focal length by this share.
KEYSTONE_SD, FOCAL_LENGTH_SD = 0.015, 0.25


@dataclass(frozen=True)
class Anatomy:
    """people: [person, shape]. flesh: [shape, cause], how each vertex bulges."""

    people: Floats
    flesh: Floats

    @property
    def mean(self) -> Floats:
        return self.people.mean(axis=0)

    def to_json(self) -> str:
        return json.dumps({name: values.round(5).tolist() for name, values in vars(self).items()}) + "\n"


@cache
def shipped_anatomy() -> Anatomy:
    stored = json.loads((files("kinegait.templates") / "body.json").read_bytes())
    return Anatomy(np.array(stored["people"]), np.array(stored["flesh"]))


def shape_prior(anatomy: Anatomy, obliquity: float) -> Floats:
    """The precision of the shape about its mean."""
    covariance = np.cov(anatomy.people.T, bias=True)
    covariance[:ASPECT, :ASPECT] += np.diag(np.r_[LENGTH_SD, KEYSTONE_SD] ** 2)
    # A wrong focal length misjudges an oblique walk's direction, and so squeezes its plane.
    covariance[ASPECT, ASPECT] += (FOCAL_LENGTH_SD * np.sin(obliquity) ** 2 + 1e-3) ** 2
    covariance[OFFSETS:, OFFSETS:] += _outline_covariance()
    return np.linalg.inv(covariance)


@cache
def _outline_covariance() -> Floats:
    leg, _, trunk = OUTLINE.rings
    vertices = np.r_[leg, trunk]
    places = OUTLINE.rest[vertices].sum(axis=1)
    on_trunk = OUTLINE.leg_sign[vertices] == 0
    clothed = OUTLINE.rest[vertices, FOOT] == 0
    apart = np.subtract.outer(places, places)
    girth = GIRTH_SD**2 * np.exp(-((apart.imag / GIRTH_SPAN) ** 2)) * np.outer(clothed, clothed)
    local = LOCAL_SD**2 * np.exp(-((abs(apart) / LOCAL_SPAN) ** 2)) + VERTEX_SD**2 * np.eye(len(places))
    looseness = np.where(on_trunk, TRUNK_LOOSENESS, 1)
    return SWELL_SD**2 + (girth + local) * np.equal.outer(on_trunk, on_trunk) * np.outer(looseness, looseness)
