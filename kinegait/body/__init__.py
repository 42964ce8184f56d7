"""A model of the body, refined against the picture."""

from kinegait.body.anatomy import Anatomy, shipped_anatomy
from kinegait.body.drawing import draw_body
from kinegait.body.refine import Fit, Refiner
from kinegait.body.support import Support, weigh_support

__all__ = ["Anatomy", "Fit", "Refiner", "Support", "draw_body", "shipped_anatomy", "weigh_support"]
