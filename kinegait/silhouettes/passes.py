"""From a recording to its passes, a take at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kinegait.camera import transform
from kinegait.conventions import Image
from kinegait.errors import InputError, NoWalkError
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.masks import evidence_from_masks
from kinegait.silhouettes.model import Pass
from kinegait.silhouettes.refusals import Refusal, measurable_routes
from kinegait.silhouettes.routes import STEP, Route
from kinegait.silhouettes.survey import Survey, survey_masks, survey_video
from kinegait.silhouettes.takes import Take, TakeReader
from kinegait.silhouettes.tracking import MIN_SIGHTINGS
from kinegait.silhouettes.video import Segmenter
from kinegait.silhouettes.warping import shrink
from kinegait.sources import Recording

# The share of a take that the next one repeats: a stride or two, for the windows of a long pass to share.
OVERLAP = 0.3


@dataclass(frozen=True)
class _End:
    """Where the last pass ended: a frame number, and the walker's column in that picture."""

    number: int = -1
    x: float = np.nan


def find_passes(recording: Recording, background: Image | None = None, person: int = 1) -> Iterator[Pass]:
    """Each straight pass of the `person`-th nearest walker, in order of time.

    `background` is a picture of the empty scene. Raises NoWalkError, with the likeliest cause, if
    there is no pass.
    """
    reader = TakeReader(recording)
    take = reader.read()
    if len(take.numbers) < MIN_SIGHTINGS:
        raise NoWalkError(Refusal.TOO_SHORT.value)
    if background is not None and not recording.shows_masks:
        background = _fitted(background, take)
    end, refusals = _End(), set()
    while True:
        survey = survey_masks(take) if recording.shows_masks else survey_video(take, background)
        routes, everyone, refusal = measurable_routes(take, survey, person)
        refusals.add(refusal)
        count = len(take.numbers)
        keep_from = count - int(OVERLAP * count)
        for route in routes:
            first, last = route.indices[[0, -1]]
            if not take.is_last and last >= keep_from and first > OVERLAP * count:
                # It may go on, and the next take will hold more of it.
                keep_from = min(keep_from, first - MIN_SIGHTINGS)
                break
            numbers = take.numbers[route.indices]
            if np.count_nonzero(numbers > end.number) < MIN_SIGHTINGS:
                continue
            heads = np.column_stack([route.x, route.top])[:, None]
            x = transform(survey.motion[route.indices], heads)[:, 0, 0]
            shared = int(np.count_nonzero(numbers <= end.number))
            continues = shared > OVERLAP * count / 2 and abs(x[shared - 1] - end.x) < STEP * route.height
            others = [other for other in everyone if other is not route and route.overlap(other) > 1]
            yield _segment(take, survey, route if continues else route[shared:], others, bool(continues))
            end = _End(numbers[-1], x[-1])
        if take.is_last:
            break
        take = reader.read(keep_from)
    if end.number < 0:
        raise NoWalkError(next(refusal for refusal in Refusal if refusal in refusals).value)


def _fitted(background: Image, take: Take) -> Image:
    """The background at the size of the take's pictures."""
    width, height = take.input_size
    rows, columns = background.shape[:2]
    if abs(columns / rows * height / width - 1) > 0.02:
        raise InputError(
            f"The background is {columns} x {rows} pixels, but the video is {width:.0f} x {height:.0f}. "
            "Film the empty scene with the same camera, in the same place."
        )
    return shrink(background, take.size)


def _segment(take: Take, survey: Survey, route: Route, others: list[Route], continues: bool) -> Pass:
    crops = Crops.along(route, others, survey.motion)
    if take.shows_masks:
        return Pass(crops.silhouettes(take, evidence_from_masks(take, crops)), continues)
    segmenter = Segmenter(take, survey, crops)
    return Pass(segmenter.first, continues, segmenter.again)
