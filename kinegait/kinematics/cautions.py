"""Warnings that follow from a walk's sides, times and direction, and so change when it is corrected."""

import math

from kinegait.kinematics.cycles import WalkCycles

SURE_OF_SIDES = 0.9
# Steps a minute, from a slow patient to a toddler, and from a jog to a sprint.
PLAUSIBLE_CADENCE = {"walking": (35, 200), "running": (120, 300)}
# How each begins, in results of every format.
SIDES, BACKWARDS, UNTIMED, CADENCE, WALKER, BRIEF = OPENINGS = (
    "Left and right may be exchanged",
    "The person walks backwards",
    "The frame rate is unknown",
    "A cadence of",
    "This looks like another person",
    "No whole stride was measured",
)


def others(warnings: list[str]) -> list[str]:
    return [text for text in warnings if not text.startswith(OPENINGS)]


def cautions(walk: WalkCycles, side_confidence: float, cadence: float | None) -> list[str]:
    found = []
    if side_confidence < SURE_OF_SIDES:
        found.append(
            f"{SIDES}: the picture leaves it near a toss-up ({side_confidence:.0%}). "
            f"Watch the walk in the report or the overlay, and if they are, give --swap-walks {walk.walk}."
        )
    if walk.backwards:
        found.append(f"{BACKWARDS}, so each foot lands toe first and norms do not apply.")
    if not walk.timed:
        found.append(f"{UNTIMED}, so there are no times. Give it with --fps.")
    slowest, fastest = PLAUSIBLE_CADENCE[walk.gait]
    if cadence is not None and not slowest <= cadence <= fastest:
        found.append(
            f"{CADENCE} {cadence:.0f} steps a minute is implausible. "
            "If the video is slowed down or sped up, give the true frame rate with --fps."
        )
    if cadence is not None and all(math.isnan(cycle.duration) for cycle in walk.cycles):
        found.append(f"{BRIEF}, so cadence and stride length may be several percent off. Film more steps.")
    if walk.walker > 1:
        found.append(
            f"{WALKER} than in the first walk, so the two are not averaged together. "
            "Choose one person's walks with --walks."
        )
    return found
