"""From a recording to its passes, a take at a time."""

from collections.abc import Iterator

import numpy as np

from kinegait.conventions import Image
from kinegait.errors import NoWalkError
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.figures import find_figures
from kinegait.silhouettes.masks import evidence_from_masks
from kinegait.silhouettes.model import Pass
from kinegait.silhouettes.routes import choose, split
from kinegait.silhouettes.takes import TakeReader
from kinegait.silhouettes.tracking import link
from kinegait.sources import Recording


def find_passes(recording: Recording, background: Image | None = None, person: int = 1) -> Iterator[Pass]:
    """Each straight pass of the `person`-th nearest walker, in order of time."""
    if not recording.shows_masks:
        raise NoWalkError("Only silhouettes can be read so far.")
    take = TakeReader(recording).read()
    step = take.thumbnail_step
    ticks = (take.clock - take.clock[0]) / np.median(np.diff(take.clock))
    view = np.tile([0.0, take.thumbnails.shape[2] - 1], (len(ticks), 1))
    routes = [
        route for track in link(find_figures(take.thumbnails), ticks) for route in split(track, ticks, view)
    ]
    routes = [route for route in choose(routes, person) if not route.is_head_on]
    if not routes:
        raise NoWalkError("Nobody walks across the picture. Film the walk from the side.")
    for route in routes:
        crops = Crops.along(route.scaled(step), np.tile(np.eye(3), (len(ticks), 1, 1)))
        silhouettes = crops.silhouettes(take, evidence_from_masks(*crops.cut(take), crops.boxes))
        yield Pass(silhouettes)
