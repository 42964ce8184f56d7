"""Whose passes in a window are measured, and what is left out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.silhouettes import cuts
from kinegait.silhouettes.detection import Detections, detect
from kinegait.silhouettes.ground import grounded, slip
from kinegait.silhouettes.orientation import turn_to_upright
from kinegait.silhouettes.refusals import (
    CROWD,
    DECISIVE,
    MAX_DRIFT,
    MIN_HEIGHT_PX,
    MINOR,
    Refusal,
    Signs,
    company,
    drift,
    is_head_on,
    weigh,
)
from kinegait.silhouettes.splitting import MIN_TRAVEL, runs, split, with_head
from kinegait.silhouettes.tracking import MIN_SIGHTINGS, Track, link
from kinegait.silhouettes.treadmill import find_in_place
from kinegait.silhouettes.windows import Window

# The floor may slide by this share of the walker's speed, which is then wrong by as much.
MAX_SLIP = 0.06
# In picture widths. A picture that slides more flatly than this lens would pan is from a carried camera.
LONGEST_LENS = 3.0
# Of two people with their feet level, the taller is the nearer: this much height counts as one of floor.
HEIGHT_PER_FLOOR = 10
# Fewer figures than this at a time are one walker. A leg is under this share of its owner's height.
ALONE, LEG = 1.5, 0.62
# In its own heights: a small figure that travels this far is no swinging leg.
FAR = 1.5

# What the user is told. Each is completed with frame numbers.
JUMP = "The recording jumps, as if frames were cut out, so the walk is split before frames {}."
RETIMED = "The speed changes at once, as where slow motion begins or ends, so frames {} were left out."
OTHER = "Another person, or a shadow, was left out in frames {}. The `person` setting chooses whom to follow."
UNFIT = "Frames {{}} were left out. They look like {}."


@dataclass
class Selection:
    """What was made of one window.

    tracks: everyone who was followed.
    passes: all that can be measured, of anyone.
    chosen: those of the person asked for, in order of time.
    notes: a message for the user, and the part of a track that it is about.
    signs: of each cause for which nothing may be measured.
    """

    detections: Detections
    tracks: list[Track] = field(default_factory=list)
    passes: list[Track] = field(default_factory=list)
    chosen: list[Track] = field(default_factory=list)
    notes: list[tuple[str, Track]] = field(default_factory=list)
    signs: Signs = field(default_factory=dict)


def select(window: Window, empty_scene: Image | None, person: int) -> Selection:
    """The passes of the `person`-th nearest walker."""
    # Whoever stays in place is part of any background made from the recording itself.
    sees_everyone = window.shows_masks or empty_scene is not None
    as_filmed = detect(window, empty_scene)
    found, passes = _follow(window, as_filmed, sees_everyone)
    if drift(as_filmed) > MAX_DRIFT and not _is_plain_walk(passes, window, found.detections):
        # Before a bare backdrop, the steadying has only the walker to hold on to.
        still, its_passes = _follow(window, detect(window, empty_scene, steady=False), sees_everyone)
        if _is_plain_walk(its_passes, window, still.detections):
            found, passes = still, its_passes
    if not sees_everyone and not _is_plain_walk(passes, window, found.detections):
        track, steps, in_place = find_in_place(window, as_filmed)
        if track and steps and track.height >= MIN_HEIGHT_PX and _outweighs(track, passes):
            # What was followed until now were swinging legs, or scenery that slides past.
            found = Selection(in_place, [] if found.detections.turn else found.tracks)
            passes = [with_head(track, in_place.view)]
        found.tracks += [track] if track else []
    detections = found.detections
    passes = [each for each in passes if not any(_is_minor(each, other) for other in passes)]

    people = company(detections.figures)
    for track in passes:
        # Without a background, the swinging limbs of someone in place are so many figures.
        is_counted = sees_everyone or not track.in_place
        if is_counted and max(people[track.indices].mean(), people.mean()) >= CROWD:
            found.notes.append((UNFIT.format(Refusal.CROWD.value[0]), track))
            continue
        found.passes += _between_jumps(track, window.ticks, found) if track.in_place else [track]
    found.signs = weigh(window, detections, found.tracks)
    if found.signs[Refusal.MOVING_CAMERA] == DECISIVE:
        found.notes += [(UNFIT.format(Refusal.MOVING_CAMERA.value[0]), track) for track in found.passes]
        found.passes = []
    found.chosen = _choose(found.passes, person)
    found.notes = [note for note in found.notes if _concerns_the_user(*note, found.chosen)]
    found.notes += [(OTHER, each) for each in found.passes if not any(each is one for one in found.chosen)]
    if found.passes and not found.chosen:
        found.signs[Refusal.NO_SUCH_PERSON] = DECISIVE
    return found


def is_followed(track: Track, window: Window, detections: Detections) -> bool:
    """Whether the camera travels with the walker. Steadying then holds the wall, and the floor slides."""
    moved = drift(detections)
    if track.in_place or moved < MAX_DRIFT:
        return False
    motion, view = detections.motion[track.indices], detections.view[track.indices]
    shift = np.ptp(view[:, 0] + view[:, 2]) / 2
    # A camera that turns sees the scene in changing perspective, the more so the shorter its lens.
    perspective = np.ptp(motion[:, 2, 0] / motion[:, 2, 2])
    if shift > np.ptp(track.x) / 2 and perspective < shift / (LONGEST_LENS * detections.size[0]) ** 2:
        return True
    return bool(shift > np.ptp(track.x) / 5) and slip(track, window.pictures, detections.motion) > MAX_SLIP


def _follow(window: Window, detections: Detections, sees_everyone: bool) -> tuple[Selection, list[Track]]:
    """Put the scene upright and follow everyone in it. With that come their passes, not yet chosen among."""
    if turn := turn_to_upright(detections, sees_everyone):
        detections = detections.turned(turn)
    found = Selection(detections, link(detections.figures, window.ticks))
    return found, [each for each in _side_on(window, found) if sees_everyone or not each.in_place]


def _side_on(window: Window, found: Selection) -> Iterator[Track]:
    """The passes in all tracks, but for those that are too small or come at the camera."""
    detections, ticks = found.detections, window.ticks
    large = [with_head(track, detections.view) for track in found.tracks if track.height >= MIN_HEIGHT_PX]
    for seen in (piece for track in large for piece in _unbroken(track, ticks, found)):
        for track in split(seen, ticks, detections.view):
            if is_head_on(seen[np.isin(seen.indices, track.indices)]):
                found.notes.append((UNFIT.format(Refusal.NOT_SIDE_ON.value[0]), track))
            elif window.shows_masks:
                yield track
            else:
                yield grounded(track, detections.contrast, detections.to_maps, window.usual_fps)


def _unbroken(track: Track, ticks: Floats, found: Selection) -> Iterator[Track]:
    """The pieces of the track within which time runs evenly."""
    for piece in _between_jumps(track, ticks, found):
        kept = np.ones(len(piece), bool)
        for part in cuts.retimed(piece, ticks):
            kept[part] = False
            found.notes.append((RETIMED, piece[part]))
        yield from (piece[run] for run in runs(kept))


def _between_jumps(track: Track, ticks: Floats, found: Selection) -> list[Track]:
    jumps = cuts.jumps(track, ticks, found.detections.foreground)
    found.notes += [(JUMP, track[jump : jump + 1]) for jump in jumps]
    return [
        track[first:end] for first, end in pairwise([0, *jumps, len(track)]) if end - first >= MIN_SIGHTINGS
    ]


def _concerns_the_user(message: str, track: Track, chosen: list[Track]) -> bool:
    """Not if it is about a shadow or a stray piece beside a pass."""
    if message == JUMP:
        return any(abs(each.indices[[0, -1]] - track.indices[0]).min() < MIN_SIGHTINGS for each in chosen)
    return all(track.overlap(each) < len(track) / 2 for each in chosen)


def _is_plain_walk(passes: list[Track], window: Window, detections: Detections) -> bool:
    """Whether one of these passes goes so far and so alone that there is no one in place to look for."""
    people = company(detections.figures)
    return any(
        track.travelled[-1] > (MIN_TRAVEL if track.height > window.size[1] / 3 else FAR) * track.height
        and (people[track.indices].mean() < ALONE or drift(detections) > 3 * MAX_DRIFT)
        for track in passes
    )


def _outweighs(in_place: Track, passes: list[Track]) -> bool:
    """Whether these passes are no more than the legs of someone in place, or things beside them."""
    is_steady = bool(np.ptp(in_place.x) < in_place.height / 3)
    return not passes or (is_steady and all(each.height < LEG * in_place.height for each in passes))


def _is_minor(track: Track, other: Track) -> bool:
    """Whether, beside the other, it is too small or too fleeting to be a walker, or is their reflection."""
    is_small = track.height < MINOR * other.height
    is_fleeting = track.travelled[-1] < MIN_TRAVEL * track.height and len(track) < len(other) / 2
    is_below = np.median(track.top) > np.median(other.bottom) - 0.2 * track.height
    is_reflection = is_below and track.height < 1.1 * other.height
    return bool(is_small or is_fleeting or is_reflection) and track.overlap(other) > len(track) / 2


def _choose(tracks: list[Track], person: int) -> list[Track]:
    """Those of whoever is `person`-th nearest at the time: on a level floor, nearer feet are lower."""
    layers: list[list[Track]] = [[] for _ in range(person)]
    for track in sorted(tracks, key=lambda each: -np.median(each.bottom) - each.height / HEIGHT_PER_FLOOR):
        for layer in layers:
            # One person may enter as the last one leaves.
            if all(track.overlap(near) < min(len(track), len(near)) / 3 for near in layer):
                layer.append(track)
                break
    return sorted(layers[-1], key=lambda track: track.indices[0])
