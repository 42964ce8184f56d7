"""The walker's build, from the fitted shape."""

from kinegait.conventions import Floats
from kinegait.model.outline import BALL_POINT, HEEL_POINT, LENGTHS, OUTLINE, Build


def describe_build(shape: Floats) -> dict[str, float]:
    """Segment lengths, and how far each vertex of the outline stands out, in body heights."""
    lengths = LENGTHS + shape[: len(LENGTHS)]
    foot = lengths[Build.FOOT] / LENGTHS[Build.FOOT]
    build = {
        "thigh": lengths[Build.THIGH],
        "shank": lengths[Build.SHANK],
        "ankle_height": lengths[Build.ANKLE_HEIGHT],
        "heel": -HEEL_POINT.real * foot,
        "toe": BALL_POINT.real * foot,
        **dict(zip(OUTLINE.names[len(Build) :], shape[len(Build) :], strict=True)),
    }
    return {name: round(float(length), 5) for name, length in build.items()}
