"""Why a recording has no pass to measure: the signs of each cause, weighed against each other."""

from enum import Enum

import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.errors import NoWalkError
from kinegait.silhouettes.crops import ABOVE, BELOW
from kinegait.silhouettes.detection import Detections
from kinegait.silhouettes.figures import FILL, MASS
from kinegait.silhouettes.splitting import MIN_TRAVEL, robust_slope
from kinegait.silhouettes.tracking import Track
from kinegait.silhouettes.warping import corners, sample, scaling, transform
from kinegait.silhouettes.windows import Window, are_unrelated

# A shin is two pixels wide at this height.
MIN_HEIGHT_PX = 36
# This many people at once, on average, cannot be kept apart.
CROWD = 3.5
# People fill less than this share of the box that their stride spans.
MAX_FILL = 0.55
# What is less tall than this share of someone beside it is a piece of shadow, a dog or far away.
MINOR = 0.35
# Growing by this share per body height of sideways travel is walking at the camera, not past it.
MAX_GROWTH = 0.4
# In picture widths: more than a hand drifts.
MAX_DRIFT = 0.07
# Scenery that grows by this share is being walked into, or zoomed in on.
ADVANCE = 0.1
# In grey levels: a picture this dark on average shows little but noise.
DARK = 14
# In body heights: the levels of the feet. The least shuffle moves more than all but this share of them.
FEET, RIGID = (0.03, 0.13), 0.88
# A cause with this share of the best one's weight is named too.
RIVAL = 0.8

_FROM_THE_SIDE = "Film from the side, while one person walks across the picture."


class Refusal(Enum):
    """What it looks like, and what to do. The name in lower case is the error's `cause`."""

    TOO_SHORT = "a single picture or a few frames, not a walk", "Film at least two steps."
    NO_SUCH_PERSON = "fewer people at a time than the `person` setting asks for", "Try a lower number."
    CROWD = "a crowd: too many people move at once to follow one", "Wait until the others have gone."
    NOT_SIDE_ON = "a walk toward or away from the camera, which hides the joint angles", _FROM_THE_SIDE
    MOVING_CAMERA = "a camera that moves too freely to tell a walker from the scenery", "Hold it steadier."
    TOO_SMALL = "a walker who is too small in the picture", "Move closer, until they fill half of its height."
    TOO_DARK = "a picture too dark to show a walker", "Film in more light."
    NO_STEPS = "someone or something that moves, but takes no steps that show from the side", _FROM_THE_SIDE
    NOBODY = "an empty room: nobody moves", "Check the file, and that the walker stands out from the wall."

    def error(self, rival: "Refusal | None" = None) -> NoWalkError:
        doubt = " It may instead be {}. {}".format(*rival.value) if rival else ""
        return NoWalkError("This looks like {}. {}".format(*self.value) + doubt, cause=self.name.lower())


# How strongly the picture shows each cause: 1 where its sign just shows, and 2 at most, unless decisive.
Signs = dict[Refusal, float]
DECISIVE = 3.0


def likeliest(signs: Signs) -> NoWalkError:
    best, rival = sorted(Refusal, key=lambda refusal: -signs.get(refusal, 0))[:2]
    return best.error(rival if signs.get(rival, 0) > max(RIVAL * signs.get(best, 0), 1) else None)


def likeliest_flaw(signs: Signs) -> NoWalkError | None:
    """What to blame if a pass was found and yet cannot be measured, when the picture shows a clear cause."""
    return likeliest(signs) if max(signs.values()) > 1 else None


def weigh(window: Window, detections: Detections, tracks: list[Track]) -> Signs:
    """`tracks` are all that were followed, pass or not."""
    people = company(detections.figures)
    advance, moved = _advance(detections), drift(detections)
    signs = {
        Refusal.NOBODY: 0.9,
        # Scenery that slides past a travelling camera also makes many figures.
        Refusal.CROWD: (people.mean() / CROWD) ** 2 * (0.5 if moved > 3 * MAX_DRIFT else 1.2),
        Refusal.MOVING_CAMERA: min(moved / (2 * MAX_DRIFT), people.mean() / 2, 1.5),
        Refusal.NOT_SIDE_ON: advance / ADVANCE if moved < advance / 2 else 0,
        Refusal.NO_STEPS: any(track.height >= MIN_HEIGHT_PX for track in tracks),
    }
    lasting = [each for each in tracks if not each.in_place and len(each) > np.count_nonzero(people) / 3]
    if lasting:
        main = max(lasting, key=lambda track: len(track) * track.height**2)
        if main.height >= MIN_HEIGHT_PX:
            signs[Refusal.NOT_SIDE_ON] = max(signs[Refusal.NOT_SIDE_ON], _approach(main))
        elif np.ptp(main.x) > main.height:
            signs[Refusal.TOO_SMALL] = 1.3
    # Among many figures, one is bound to grow.
    signs[Refusal.NOT_SIDE_ON] = min(signs[Refusal.NOT_SIDE_ON], 1.0 if signs[Refusal.CROWD] > 1.2 else 1.5)
    signs = {refusal: min(float(weight), 2.0) for refusal, weight in signs.items()}
    # These two make every other sign meaningless.
    if not window.shows_masks and window.thumbnails[::16].mean() < DARK:
        signs[Refusal.TOO_DARK] = DECISIVE
    if not window.shows_masks and _is_unsteady(window, detections):
        signs[Refusal.MOVING_CAMERA] = DECISIVE
    return signs


def company(figures: Floats) -> Ints:
    """[frame] how many figures may be people, and not slices of a long shadow."""
    return np.count_nonzero((figures[..., MASS] > 0) & (figures[..., FILL] < MAX_FILL), axis=1)


def is_head_on(track: Track) -> bool:
    sizes = track.bottom - track.top
    growth = abs(robust_slope(np.linspace(0, 1, len(track)), sizes))
    return growth > MAX_GROWTH * max(float(np.ptp(track.x)), MIN_TRAVEL * track.height)


def drift(detections: Detections) -> float:
    """How far the middle of the picture moves through the scene, in picture widths."""
    view = detections.view
    return float(np.ptp(view[:, :2] + view[:, 2:], axis=0).max() / 2 / detections.size[0])


def _advance(detections: Detections) -> float:
    outlines = transform(detections.motion, corners(detections.size))
    return float(np.ptp(np.log(np.linalg.norm(outlines[:, :2] - outlines[:, 2:], axis=2).mean(axis=1))))


def _approach(track: Track) -> float:
    """How much the figure grows, or its feet come forward, steadily, as a limb that waves does not."""
    growths = [0.0]
    for values, worth in ((track.bottom - track.top, 1), (track.bottom, 2)):
        changes = np.diff([np.median(part) for part in np.array_split(values, 8)])
        if abs(changes.sum()) > 0.6 * abs(changes).sum():
            growths.append(worth * abs(changes.sum()))
    return max(growths) / max(track.height, float(np.ptp(track.x))) / ADVANCE


def _is_unsteady(window: Window, detections: Detections) -> bool:
    """Whether most frames, steadied, have nothing in common with the one before."""
    step, unrelated = window.thumbnail_step, []
    for index in np.linspace(1, len(window) - 1, 7).astype(int):
        motion = detections.motion[index - 1] @ np.linalg.inv(detections.motion[index])
        warp = scaling(1 / step, 1 / step) @ motion @ scaling(step, step)
        (before,), _ = sample([window.thumbnails[index - 1]], warp[None], window.thumbnails.shape[1:3])
        unrelated.append(are_unrelated(before, window.thumbnails[index]))
    return bool(np.mean(unrelated) > 0.5)


def is_rigid(evidence: Image) -> bool:
    """Whether the feet keep their place under the trunk throughout a pass's crops."""
    levels = (BELOW + np.linspace(*FEET, 6)) / (BELOW + 1 + ABOVE)
    share = (evidence[:, (evidence.shape[1] * (1 - levels)).astype(int)] > 0).mean(axis=0)
    return bool(np.count_nonzero(share > 0.85) > RIGID * share.sum())
