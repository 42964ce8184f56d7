"""Warnings that follow from a walk's sides, times and direction, and so change when it is corrected."""

from kinegait.trajectories import Trajectories

SURE_OF_SIDES = 0.9
# Steps a minute, from a slow patient to a toddler, and from a jog to a sprint.
PLAUSIBLE_CADENCE = {"walking": (35, 200), "running": (120, 300)}
# How each begins, in results of every format.
SIDES, BACKWARDS, UNTIMED, CADENCE = OPENINGS = (
    "Left and right may be exchanged",
    "The person walks backwards",
    "The frame rate is unknown",
    "A cadence of",
)


def cautions(walk: Trajectories, cadence: float | None) -> list[str]:
    found = []
    if walk.side_confidence < SURE_OF_SIDES:
        found.append(
            f"{SIDES}: the picture leaves it near a toss-up ({walk.side_confidence:.0%}). "
            "Watch the overlay and state the leg of the first heel strike with --first-strike."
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
    return found
