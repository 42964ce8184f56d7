"""The templates that the search chooses among: those that ship, deformations of them, and the user's."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, TOE, Complexes
from kinegait.search.template import PHASES, Template, load_template

SHIPPED = Path(__file__).parents[1] / "templates" / "gaits"
# No recording of these gaits may ship, so they are made from this one.
DEFORMED = "slow"
# In body heights: how far the hips sink, which leaves the knee bent by about 35 and 55 degrees in stance.
CROUCHES = {"crouch": 0.022, "deep_crouch": 0.055}
# A toe-walker's heel stays up by this angle, and their foot hangs by as much.
EQUINUS = np.radians(18)
# A high step takes the foot this far forward and up, in body heights, in the swing that starts at this phase.
HIGH_STEP, SWING_STARTS = 0.05 + 0.13j, 0.6


def template_family(own: str | Path | None = None) -> tuple[Template, ...]:
    """The motion templates that the search chooses among.

    Parameters
    ----------
    own : str or Path, optional
        A file from `kinegait template build`, which joins those that ship.

    Returns
    -------
    tuple of Template

    Examples
    --------
    >>> [template.name for template in template_family() if template.gait == "running"]
    ['jog', 'run']
    """
    return _shipped() + (() if own is None else (load_template(own),))


def with_deformations(templates: Iterable[Template]) -> tuple[Template, ...]:
    templates = tuple(templates)
    base = next(template for template in templates if template.name == DEFORMED)
    crouches = [crouched(base, name, drop) for name, drop in CROUCHES.items()]
    return (
        *templates,
        *crouches,
        on_toes(base, "toe_first"),
        on_toes(crouches[0], "crouch_toe_first"),
        high_stepping(base, "high_step"),
    )


def crouched(template: Template, name: str, drop: float) -> Template:
    """The same footsteps under lower hips."""
    paths = template.paths.copy()
    paths[HIP] -= 1j * drop
    return template.with_paths(name, _with_knee(paths, template.paths))


def on_toes(template: Template, name: str) -> Template:
    """The foot turned down about its ball, which then is the lowest part, under hips that rise with it."""
    paths = template.paths.copy()
    pitch = np.angle(paths[TOE] - paths[HEEL])
    turn = np.exp(-1j * (np.logaddexp(0, 8 * (pitch + EQUINUS)) / 8))
    ball = paths[TOE].real + 1j * np.minimum(paths[TOE].imag, paths[HEEL].imag)
    paths[ANKLE:] = ball + (paths[ANKLE:] - paths[TOE]) * turn
    paths[HIP] += (paths[ANKLE] - template.paths[ANKLE]).mean()
    return template.with_paths(name, _with_knee(paths, template.paths))


def high_stepping(template: Template, name: str) -> Template:
    """The foot lifted high in swing, as over a dropped foot or in marching."""
    paths = template.paths.copy()
    swung = np.clip((PHASES - SWING_STARTS) / (1 - SWING_STARTS), 0, 1)
    paths[ANKLE:] += HIGH_STEP * np.sin(np.pi * swung) ** 2
    return template.with_paths(name, _with_knee(paths, template.paths))


def _with_knee(paths: Complexes, original: Complexes) -> Complexes:
    """The knee where thigh and shank keep their lengths, by the law of cosines."""
    thigh, shank = abs(np.diff(original[: ANKLE + 1], axis=0)).mean(axis=1)
    leg = paths[ANKLE] - paths[HIP]
    cosine = (thigh**2 + abs(leg) ** 2 - shank**2) / (2 * thigh * abs(leg))
    paths[KNEE] = paths[HIP] + thigh * leg / abs(leg) * np.exp(1j * np.arccos(np.minimum(cosine, 0.998)))
    return paths


@cache
def _shipped() -> tuple[Template, ...]:
    return with_deformations(map(load_template, sorted(SHIPPED.glob("*.json"))))
