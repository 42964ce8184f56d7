"""Motion templates: each joint's path over a gait cycle, as Elliptic Fourier Descriptors."""

from kinegait.motion.placement import Placement, place
from kinegait.motion.template import Template, load_template

__all__ = ["Placement", "Template", "load_template", "place"]
