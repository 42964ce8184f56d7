"""Which of a recording's walks are one person's, by build and by the colours of the clothes."""

import numpy as np

from kinegait.conventions import HEEL, HIP
from kinegait.trajectories import Trajectories

# One person's builds differ on average by less than this many body heights plus this many pixels.
BUILD_HEIGHTS, BUILD_PIXELS = 0.005, 0.45
# Their colours differ by less than this many grey levels, summed over trunk, thigh and shank.
COLOUR_LEVELS = 65
# Both limits widen by this for a walk the other way: the light, the shadow and the near arm are not the
# same, and whoever comes back is most likely the one who went.
OTHER_WAY = 1.8
# The build's limit widens as the confidence falls below that of a clear outline.
CLEAR_CONFIDENCE = 0.75


def number_walkers(walks: list[Trajectories]) -> list[int]:
    """From 1, in order of appearance. A walk that is like any of a person's walks is theirs."""
    people = list(range(len(walks)))
    for later, walk in enumerate(walks):
        for earlier in range(later):
            if people[earlier] != people[later] and unlikeness(walks[earlier], walk) < 1:
                first, second = sorted((people[earlier], people[later]))
                people = [first if person == second else person for person in people]
    return (np.unique(people, return_inverse=True)[1] + 1).tolist()


def unlikeness(first: Trajectories, second: Trajectories) -> float:
    """Over 1 for two people."""
    gaps = np.array([abs(first.body[name] - second.body[name]) for name in first.body.keys() & second.body])
    gaps = gaps[np.isfinite(gaps)]
    limit = BUILD_HEIGHTS + BUILD_PIXELS * max(_pixel(first), _pixel(second))
    limit *= CLEAR_CONFIDENCE / min(
        CLEAR_CONFIDENCE, *(float(np.nanmean(w.confidence)) for w in (first, second))
    )
    parts = first.clothes.keys() & second.clothes
    levels = sum(abs(np.subtract(first.clothes[part], second.clothes[part])).mean() for part in parts)
    same_way = (first.facing, first.backwards) == (second.facing, second.backwards)
    return max(gaps.mean() / limit if len(gaps) else 0, levels / COLOUR_LEVELS) / (
        1 if same_way else OTHER_WAY
    )


def _pixel(walk: Trajectories) -> float:
    """Its size in body heights."""
    heights, pixels = (
        np.linalg.norm(xy[:, :, HIP] - xy[:, :, HEEL], axis=-1) for xy in (walk.points, walk.pixels)
    )
    return float(np.nanmedian(heights / pixels))
