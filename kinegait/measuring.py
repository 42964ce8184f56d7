"""From a recording to the trajectories of its walks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinegait.conventions import ANKLE
from kinegait.errors import NoWalkError
from kinegait.fitting import fit_pass
from kinegait.model import BodyModel
from kinegait.readout import Readout, join, read_out
from kinegait.refusals import check_fit, check_steps
from kinegait.search import Template, template_family
from kinegait.settings import Settings
from kinegait.silhouettes import find_passes
from kinegait.sources import Frame, Recording, read_background
from kinegait.trajectories import Trajectories

CLEAR_CONFIDENCE = 0.6
NOTABLE_LOSS = 0.2


@dataclass(frozen=True)
class Measured:
    """walks: in order of time. refused: the frames that each refused pass spanned, and why.

    times: the time of every frame that was read, by its number.
    """

    walks: list[Trajectories]
    refused: list[tuple[range, NoWalkError]]
    times: dict[int, float]


def measure(
    recording: Recording, settings: Settings, family: Sequence[Template] | None = None, body: BodyModel | None = None
) -> Measured:
    """Every pass across the picture, measured or refused. Raises `NoWalkError` if there is no pass."""
    family = family or template_family(settings.template)
    background = None if settings.background is None else read_background(settings.background)
    measured = Measured([], [], {})

    def frames() -> Iterator[Frame]:
        for frame in recording.frames():
            measured.times[frame.number] = frame.time_s
            yield frame

    readouts: list[Readout] = []
    for found in find_passes(replace(recording, frames=frames), background, settings.person):
        try:
            timed = not math.isnan(measured.times[found.silhouettes.frames[0]])
            readout = read_out(check_fit(fit_pass(found, family, body)), timed)
            if found.continues and readouts and (joined := join(readouts[-1], readout)):
                readouts[-1] = joined
            else:
                readouts.append(readout)
        except NoWalkError as error:
            # Without its traceback, which would keep the pass's pictures in memory.
            measured.refused.append((range(*found.silhouettes.frames[[0, -1]]), error.with_traceback(None)))
        del found  # before the next pass is read
    for readout in readouts:
        try:
            walk = check_steps(_named(readout))
            measured.walks.append(replace(walk, warnings=_cautions(walk)))
        except NoWalkError as error:
            measured.refused.append((range(*readout.walk.frames[[0, -1]]), error))
    return measured


def _named(readout: Readout) -> Trajectories:
    # Someone facing left shows the camera their left leg.
    log_odds = readout.near_log_odds * (1 if readout.walk.facing == "left" else -1)
    walk = replace(readout.walk, side_confidence=0.5 + 0.5 * math.tanh(log_odds / 2))
    return walk.swapped() if walk.side_confidence < 0.5 else walk


def _cautions(walk: Trajectories) -> list[str]:
    found = []
    if (confidence := walk.confidence[walk.measured].mean()) < CLEAR_CONFIDENCE:
        found.append(
            f"The legs are poorly outlined (mean confidence {confidence:.2f}), so the angles may be "
            "several degrees off. Check the overlay."
        )
    if (lost := np.isnan(walk.angles_deg[walk.measured, ANKLE]).mean()) > NOTABLE_LOSS:
        found.append(
            f"The feet do not stand out from the floor, so {lost:.0%} of the ankle angles are empty. "
            "Shoes of another colour, or more light on the floor, would help."
        )
    return found
