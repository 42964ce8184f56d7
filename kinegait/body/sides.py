"""Which leg is nearer the camera, and so which is left and which right."""

from kinegait.body.refine import Fit

# What the fit's own standard deviation leaves out: a sloping floor, a path that is not straight.
PARALLAX_NOISE = 0.4


def near_log_odds(fit: Fit) -> float:
    """The log of the odds that leg 0 is the near one."""
    return float(2 * fit.parallax / (fit.parallax_sd**2 + PARALLAX_NOISE**2))
