"""From a recording to its passes, a take at a time."""

from collections.abc import Iterator
from dataclasses import replace

from kinegait.conventions import Image
from kinegait.errors import NoWalkError
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.masks import evidence_from_masks
from kinegait.silhouettes.model import Pass
from kinegait.silhouettes.routes import choose, split
from kinegait.silhouettes.survey import survey_masks, survey_video
from kinegait.silhouettes.takes import TakeReader
from kinegait.silhouettes.video import Segmenter
from kinegait.sources import Recording


def find_passes(recording: Recording, background: Image | None = None, person: int = 1) -> Iterator[Pass]:
    """Each straight pass of the `person`-th nearest walker, in order of time."""
    take = TakeReader(recording).read()
    if len(take.clock) < 8:
        raise NoWalkError("This is a single picture.")
    survey = survey_masks(take) if recording.shows_masks else survey_video(take, background)
    view = survey.view(take)
    routes = [route for track in survey.tracks(take) for route in split(track, take.ticks, view)]
    routes = [route for route in choose(routes, person) if not route.is_head_on]
    if not routes:
        raise NoWalkError("Nobody walks across the picture. Film the walk from the side.")
    for route in routes:
        if recording.shows_masks:
            crops = Crops.along(route, survey.motion)
            yield Pass(crops.silhouettes(take, evidence_from_masks(*crops.cut(take), crops.boxes)))
            continue
        crops = Crops.along(survey.grounded(route, take), survey.motion)
        segmenter = Segmenter(take, survey, crops)
        first = crops.silhouettes(take, segmenter.evidence(), segmenter.colours)
        yield Pass(first, False, lambda body, f=first, s=segmenter: replace(f, evidence=s.evidence(body)))  # type: ignore
