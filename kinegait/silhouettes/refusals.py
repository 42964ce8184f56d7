"""Which routes can be measured and, when none can, what the recording looks like instead."""

from enum import Enum

import numpy as np

from kinegait.camera import transform
from kinegait.conventions import Floats
from kinegait.silhouettes.figures import MASS
from kinegait.silhouettes.ground import slip
from kinegait.silhouettes.routes import MIN_TRAVEL, Route, choose, split
from kinegait.silhouettes.survey import Survey
from kinegait.silhouettes.takes import Take
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import corners

# A shin is two pixels wide at this height.
MIN_HEIGHT_PX = 36
# This many figures at once, on average, cannot be kept apart.
CROWD = 3.5
# In picture widths: more than a hand drifts.
MAX_DRIFT = 0.07
# The floor may slide by this share of the walker's speed, which is then wrong by as much.
MAX_SLIP = 0.06
# Growing by this share per body height of sideways travel is walking at the camera, not past it.
MAX_GROWTH = 0.4

_HOW = "Film from the side with the camera at rest, while one person walks across the picture."


class Refusal(Enum):
    """In order of how much each explains."""

    TOO_SHORT = "This is a single picture or a few frames, not a walk. Film at least four steps."
    NO_SUCH_PERSON = (
        "Fewer people walk at the same time than the `person` setting asks for. Try a lower number."
    )
    CROWD = f"This looks like a crowd: too many people move at once to follow one. {_HOW}"
    MOVING_CAMERA = f"The camera seems to follow the walker, so the floor gives no fixed footprints. {_HOW}"
    HEAD_ON = f"The walker seems to move toward or away from the camera, which hides the joint angles. {_HOW}"
    TOO_SMALL = "The walker is too small in the picture. Move closer, until they fill half of its height."
    IN_PLACE = (
        "Someone moves, but does not walk across the picture. On a treadmill, film from the side and give "
        "a picture or a clip of the empty scene with --background."
    )
    NO_STEPS = f"Someone is in the picture, but takes no steps that can be seen from the side. {_HOW}"
    EMPTY = f"Nobody moves in the picture: this looks like an empty room. {_HOW}"


def measurable_routes(take: Take, survey: Survey, person: int) -> tuple[list[Route], list[Route], Refusal]:
    """The routes of the `person`-th nearest walker, everyone's, and the reason to give if there are none."""
    tracks, view, ticks = survey.tracks(take), survey.view(take), take.ticks
    company = np.count_nonzero(survey.figures[..., MASS], axis=1)
    # Whoever stays in place is part of any background made from the recording itself.
    sees_everyone = take.shows_masks or survey.background is not None
    routes = [route for track in tracks for route in split(track, ticks, view)]
    large = [survey.grounded(route, take) for route in routes if route.height >= MIN_HEIGHT_PX]
    drift = _drift(survey.motion, take.size)
    usable = [
        route
        for route in large
        if not _is_head_on(route)
        and (sees_everyone or not route.in_place)
        and company[route.indices].mean() < CROWD
        and (drift < MAX_DRIFT or slip(route, take.pictures, survey.motion) < MAX_SLIP)
    ]
    signs = {
        Refusal.NO_SUCH_PERSON: bool(usable),
        # Scenery that slides past a travelling camera also makes many figures.
        Refusal.CROWD: company.mean() >= CROWD and drift < 3 * MAX_DRIFT,
        Refusal.MOVING_CAMERA: drift > MAX_DRIFT,
        Refusal.HEAD_ON: any(
            _approaches(track) for track in tracks if len(track.x) > np.count_nonzero(company) / 2
        ),
        Refusal.TOO_SMALL: any(not route.in_place for route in routes) and not large,
        Refusal.IN_PLACE: bool(tracks) and not sees_everyone,
        Refusal.NO_STEPS: bool(tracks),
        Refusal.EMPTY: True,
    }
    return choose(usable, person), usable, next(refusal for refusal, is_seen in signs.items() if is_seen)


def _is_head_on(route: Route) -> bool:
    sideways = max(float(np.ptp(route.x)), MIN_TRAVEL * route.height)
    return bool(np.ptp(route.bottom - route.top) > MAX_GROWTH * sideways)


def _approaches(track: Track) -> bool:
    """Whether the figure grows or shrinks steadily, as a limb that waves does not."""
    heights = [np.median(part) for part in np.array_split(track.bottom - track.top, 8)]
    changes = np.diff(np.log(heights))
    return track.height >= MIN_HEIGHT_PX and bool(abs(changes.sum()) > max(0.15, 0.7 * abs(changes).sum()))


def _drift(motion: Floats, size: tuple[int, int]) -> float:
    return float(np.ptp(transform(motion, corners(size)), axis=0).max() / size[0])
