"""From a recording to the trajectories of its walks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinegait.conventions import ANKLE, Image
from kinegait.cores import on_spare_cores
from kinegait.errors import NoWalkError
from kinegait.fitting import FittedPass, fit_pass
from kinegait.joining import join
from kinegait.model import BodyModel
from kinegait.readout import Readout, read_out
from kinegait.refusals import check_fit, check_steps
from kinegait.search import Template, template_family
from kinegait.settings import Settings
from kinegait.silhouettes import Pass, find_passes
from kinegait.sources import Frame, Recording, read_background
from kinegait.trajectories import Trajectories

CLEAR_CONFIDENCE = 0.6
NOTABLE_LOSS = 0.2
# Refusals that say only that the fit failed. A flaw of the recording is then the likelier cause.
UNEXPLAINED = ("not_a_gait", "not_a_person")


@dataclass(frozen=True)
class Measured:
    """walks: in order of time. refused: the frames that each refused pass spanned, and why.

    times: the time of every frame that was read, by its number.
    """

    walks: list[Trajectories]
    refused: list[tuple[range, NoWalkError]]
    times: dict[int, float]


@dataclass(frozen=True)
class Attempt:
    """One pass, as far as it got: `fitted` is None if not even that, and `refusal` says why it is no walk."""

    found: Pass
    fitted: FittedPass | None
    refusal: NoWalkError | None


def attempt_passes(
    recording: Recording,
    settings: Settings,
    family: Sequence[Template] | None = None,
    body: BodyModel | None = None,
    *,
    segmenter: Callable[[Image], Image] | None = None,
) -> Iterator[Attempt]:
    """Fit each pass across the picture in turn. Raises `NoWalkError` if there is none."""
    family = family or template_family(settings.template)
    background = None if settings.background is None else read_background(settings.background)

    def attempt(found: Pass) -> Attempt:
        fitted = refusal = None
        try:
            check_fit(fitted := fit_pass(found, family, body))
        except NoWalkError as error:
            # Without its traceback, which would keep the pass's pictures in memory.
            refusal = error.with_traceback(None)
            if found.flaw and error.cause in UNEXPLAINED:
                refusal = found.flaw
        return Attempt(found, fitted, refusal)

    return on_spare_cores(attempt, find_passes(recording, background, settings.person, segmenter=segmenter))


def measure(
    recording: Recording,
    settings: Settings,
    family: Sequence[Template] | None = None,
    body: BodyModel | None = None,
    *,
    segmenter: Callable[[Image], Image] | None = None,
) -> Measured:
    """Every pass across the picture, measured or refused. Raises `NoWalkError` if there is no pass."""
    measured = Measured([], [], {})

    def frames() -> Iterator[Frame]:
        for frame in recording.frames():
            measured.times[frame.number] = frame.time_s
            yield frame

    readouts: list[Readout] = []
    for attempt in attempt_passes(
        replace(recording, frames=frames), settings, family, body, segmenter=segmenter
    ):
        first, last = attempt.found.silhouettes.frames[[0, -1]]
        if attempt.refusal:
            measured.refused.append((range(first, last), attempt.refusal))
        elif attempt.fitted:
            readout = read_out(attempt.fitted, timed=not math.isnan(measured.times[first]))
            if attempt.found.continues and readouts and (joined := join(readouts[-1], readout)):
                readouts[-1] = joined
            else:
                readouts.append(readout)
        del attempt
    for readout in readouts:
        try:
            walk = check_steps(readout.named())
            measured.walks.append(replace(walk, warnings=walk.warnings + _cautions(walk)))
        except NoWalkError as error:
            measured.refused.append((range(*readout.walk.frames[[0, -1]]), error))
    return measured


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
