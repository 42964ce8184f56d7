"""The body fitted to a pass: one solver over a list of residual terms."""

from kinegait.fitting.fit import Fit
from kinegait.fitting.stages import FittedPass, fit_pass

__all__ = ["Fit", "FittedPass", "fit_pass"]
