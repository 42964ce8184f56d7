"""Curves between their samples: over a cycle, pieced together from parts of two, and averaged."""

import numpy as np

from kinegait.conventions import Floats

CYCLE_PCT = np.arange(101.0)
# Frames further apart than this, in cycles, could hide the knee's whole peak between them.
LONGEST_BRIDGE = 0.15
# In percent of the cycle: how widely a mean spreads the step that it would take where one stride has a gap.
SEAM_BLUR_PCT = 8
# Five harmonics hold a leg's movement. Each costs this times its order to the fourth, which keeps the curve
# smooth where the walk falls short of a cycle.
HARMONICS, ROUGHNESS = np.arange(1, 6), 1e-4
# The stride times tried, as shares of the walk's duration. Beyond the last, too much of a stride is unseen.
# Where each leg is seen to do as the other did, less is enough.
PERIODS, PERIODS_IF_EVEN = np.linspace(0.55, 1.12, 115), np.linspace(1.05, 1.35, 61)
# A walk closes into a cycle if that leaves less than this share of its angles' variance unexplained.
# Two real legs are less alike than one is to itself.
MOST_MISFIT, MOST_MISFIT_IF_EVEN = 0.015, 0.03


def mean_of_seen(values: Floats) -> Floats:
    """The mean along the first axis without the NaNs, or NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def mean_curves(cycles: Floats) -> Floats:
    """Of [cycle, percent, curve], without a jump where one cycle's gap begins or ends."""
    mean = mean_of_seen(cycles)
    jumps = np.diff(mean, axis=0) - mean_of_seen(np.diff(cycles, axis=1))
    stairs = np.nancumsum(np.insert(jumps, 0, 0, axis=0), axis=0)
    blur = np.exp(-0.5 * (np.subtract.outer(CYCLE_PCT, CYCLE_PCT) / SEAM_BLUR_PCT) ** 2)
    return mean - stairs + blur @ stairs / blur.sum(axis=1, keepdims=True)


def one_cycle(clock: Floats, values: Floats, start: float, span: float) -> Floats:
    """[frame, curve] as [percent, curve]."""
    return _resample(clock, values, start + span * CYCLE_PCT / 100, LONGEST_BRIDGE * span)


def pieced_cycle(clock: Floats, values: Floats, start: float, span: float) -> Floats:
    """For a leg without a whole stride: what led up to its strike completes what follows it."""
    times = start + span * CYCLE_PCT / 100
    parts = np.array([one_cycle(clock, values, start - back, span) for back in (0, span)])
    # Each part fades out toward its end of the walk.
    margins = np.maximum([clock[-1] - times, times - span - clock[0]], 0)
    weights = (margins[..., None] + 1e-9) * np.isfinite(parts)
    with np.errstate(invalid="ignore"):
        curves = np.nansum(weights * parts, axis=0) / weights.sum(axis=0)
    covered = margins.any(axis=0)
    if covered.all() or covered.sum() < 2:
        return curves
    return _resample(CYCLE_PCT[covered], curves[covered], CYCLE_PCT, 100 * LONGEST_BRIDGE)


def period_from_curves(clock: Floats, left: Floats, right: Floats) -> float:
    """The stride time of a walk in which no event comes twice, or NaN.

    It is the one at which the legs' [frame, joint] angles close most smoothly into a cycle, whatever its
    shape. A walk too short for that may still close if the right leg repeats the left half a cycle on.
    """
    period = _closing_period(clock, np.zeros(len(clock)), np.hstack([left, right]), PERIODS, MOST_MISFIT)
    if np.isnan(period):
        lags = np.repeat([0, 0.5], len(clock))
        period = _closing_period(
            np.tile(clock, 2), lags, np.vstack([left, right]), PERIODS_IF_EVEN, MOST_MISFIT_IF_EVEN
        )
    return period


def _closing_period(clock: Floats, lags: Floats, curves: Floats, shares: Floats, most_misfit: float) -> float:
    """`lags` are added to the samples' phases, in cycles."""
    curves = curves[:, np.isfinite(curves).mean(axis=0) > 0.8]
    seen = np.isfinite(curves).all(axis=1)
    clock, lags, curves = clock[seen], lags[seen], curves[seen]
    if not curves.size or len(clock) < 2 * len(HARMONICS):
        return np.nan
    periods = shares * np.ptp(clock)
    phases = 2 * np.pi * (clock / periods[:, None] + lags)[..., None] * HARMONICS
    basis = np.concatenate([np.ones((len(periods), len(clock), 1)), np.cos(phases), np.sin(phases)], axis=2)
    penalty = (
        ROUGHNESS * len(clock) * np.diag(np.r_[0, HARMONICS, HARMONICS] ** 4) / shares[:, None, None] ** 3
    )
    fitted = basis @ np.linalg.solve(basis.mT @ basis + penalty, basis.mT @ curves)
    best = ((curves - fitted) * curves).sum(axis=(1, 2)).argmin()  # the misfit plus the penalty
    closes = ((curves - fitted[best]) ** 2).sum() < most_misfit * len(clock) * curves.var(axis=0).sum()
    return periods[best] if closes and 0 < best < len(periods) - 1 else np.nan


def _resample(clock: Floats, values: Floats, times: Floats, longest_bridge: float) -> Floats:
    """Cubic Hermite interpolation, since straight lines between frames would blunt the peaks."""
    first, last = np.searchsorted(clock, times[[0, -1]])
    nearby = slice(max(first - 2, 0), last + 2)  # a treadmill walk has a thousand cycles
    clock, values = clock[nearby], values[nearby]
    if len(clock) < 2:
        return np.full((len(times), values.shape[1]), np.nan)
    before = np.clip(np.searchsorted(clock, times) - 1, 0, len(clock) - 2)
    interval = (clock[before + 1] - clock[before])[:, None]
    share = (times - clock[before])[:, None] / interval
    rise = values[before + 1] - values[before]
    slopes = np.gradient(values, clock, axis=0)
    bend = (1 - share) * (slopes[before] * interval - rise) - share * (slopes[before + 1] * interval - rise)
    curves = values[before] + share * rise + share * (1 - share) * np.nan_to_num(bend)
    return np.where((share >= 0) & (share <= 1) & (interval <= longest_bridge), curves, np.nan)
