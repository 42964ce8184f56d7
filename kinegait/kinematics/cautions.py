"""What a user should know before relying on a walk."""

import numpy as np

from kinegait.conventions import ANKLE
from kinegait.kinematics.measurement import Measurement

SURE_OF_SIDES = 0.9
CLEAR_CONFIDENCE = 0.6
NOTABLE_LOSS = 0.2
# Steps a minute, from a slow patient to a toddler.
PLAUSIBLE_CADENCE = (35, 200)


def cautions(
    measurement: Measurement, side_confidence: float, cadence: float | None, timed: bool
) -> list[str]:
    found = []
    if side_confidence < SURE_OF_SIDES:
        found.append(
            f"Left and right may be exchanged: the picture leaves it near a toss-up ({side_confidence:.0%}). "
            "Watch the overlay and state the leg of the first heel strike with --first-strike."
        )
    series = measurement.series
    if (confidence := series.confidence[series.measured].mean()) < CLEAR_CONFIDENCE:
        found.append(
            f"The legs are poorly outlined (mean confidence {confidence:.2f}), so the angles may be "
            "several degrees off. Check the overlay."
        )
    if (lost := np.isnan(series.angles[series.measured, ANKLE]).mean()) > NOTABLE_LOSS:
        found.append(
            f"The feet do not stand out from the floor, so {lost:.0%} of the ankle angles are empty. "
            "Shoes of another colour, or more light on the floor, would help."
        )
    if measurement.backwards:
        found.append("The person walks backwards, so each foot lands toe first and norms do not apply.")
    if not timed:
        found.append("The frame rate is unknown, so there are no times. Give it with --fps.")
    if cadence is not None and not PLAUSIBLE_CADENCE[0] <= cadence <= PLAUSIBLE_CADENCE[1]:
        found.append(
            f"A cadence of {cadence:.0f} steps a minute is implausible. "
            "If the video is slowed down or sped up, give the true frame rate with --fps."
        )
    return found
