"""The walker's build, from the fitted shape."""

import numpy as np

from kinegait.body.outline import (
    BALL_POINT,
    FOOT_LENGTH,
    HEEL_POINT,
    LENGTHS,
    OFFSETS,
    OUTLINE,
    SHANK_LENGTH,
    THIGH_LENGTH,
)
from kinegait.body.pose import POSE_SIZE
from kinegait.body.posing import pose_body
from kinegait.conventions import Floats

# A person's own height, as a share of their outline's with its shoes and hair.
BARE_SHARE = 0.98


def stature(shape: Floats) -> float:
    """Standing height in the plane's units, which were only a first guess at it: a crouch shortens them."""
    upright = pose_body(np.zeros((1, POSE_SIZE)), shape, 0, np.zeros(1, complex), 1.0).true.imag
    return BARE_SHARE * float(np.ptp(upright[0, : OUTLINE.landmarks.start]))


def describe_build(shape: Floats) -> dict[str, float]:
    """Segment lengths, and how far each vertex of the outline stands out, in body heights."""
    lengths = LENGTHS + shape[: len(LENGTHS)]
    foot = lengths[FOOT_LENGTH] / LENGTHS[FOOT_LENGTH]
    leg_size = OUTLINE.rings[0].stop
    build = {
        "thigh": lengths[THIGH_LENGTH],
        "shank": lengths[SHANK_LENGTH],
        "ankle_height": -HEEL_POINT.imag,
        "heel": -HEEL_POINT.real * foot,
        "toe": BALL_POINT.real * foot,
        **{f"leg_outline_{n:02}": offset for n, offset in enumerate(shape[OFFSETS:][:leg_size])},
        **{f"trunk_outline_{n:02}": offset for n, offset in enumerate(shape[OFFSETS:][leg_size:])},
    }
    height = stature(shape)
    return {name: round(float(length / height), 5) for name, length in build.items()}
