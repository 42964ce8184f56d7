"""A model of the body, refined against the picture."""

from kinegait.body.drawing import draw_body
from kinegait.body.priors import Anatomy, shipped_anatomy
from kinegait.body.refine import Fit, refine
from kinegait.body.sides import near_log_odds
from kinegait.body.support import Support, weigh_support

__all__ = [
    "Anatomy",
    "Fit",
    "Support",
    "draw_body",
    "near_log_odds",
    "refine",
    "shipped_anatomy",
    "weigh_support",
]
