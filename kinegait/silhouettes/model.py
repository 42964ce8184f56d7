"""What the later stages know of the picture."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinegait.conventions import Floats, Image, Ints
from kinegait.errors import NoWalkError

CERTAIN = 127


@dataclass(frozen=True)
class Silhouettes:
    """One person on one straight pass, as equal crops that follow them.

    The crops are cut from the *scene*: the picture with square pixels, steadied if the camera
    moved, and shrunk if the walker is larger than the fit can use.

    frames: [frame] the input's frame numbers, rising, perhaps with gaps.
    clock: [frame] seconds or, when the frame rate is unknown, frame numbers.
    evidence: [frame, row, column] from +CERTAIN (the walker) to -CERTAIN (not the walker). The
        outline is where it crosses zero. It is 0 where the picture cannot tell: beyond its edge,
        behind a pole, over another person.
    origins: [frame, xy] each crop's top-left pixel in the scene.
    to_picture: [frame, 3, 3] homographies from the scene to the input's own pixels.
    scene_size: width and height of the scene, whose middle is on the camera's axis.
    picture_size: width and height of the input. A panning camera sees beyond the scene's size.
    colours: [frame, row, column, BGR] the same crops of the picture; None for masks.
    """

    frames: Ints
    clock: Floats
    evidence: NDArray[np.int8]
    origins: Floats
    to_picture: Floats
    scene_size: tuple[float, float]
    picture_size: tuple[float, float]
    colours: Image | None = None


@dataclass(frozen=True)
class Pass:
    """One person travelling one way, or stepping in place.

    continues: this is the next window of the pass before, which it overlaps by some seconds.
    flaw: what the picture shows to be wrong, to be named if the fit fails for no clearer cause.
    """

    silhouettes: Silhouettes
    continues: bool = False
    segmenter: Callable[[Image], Silhouettes] | None = None
    flaw: NoWalkError | None = None

    def resegment(self, body: Image) -> Silhouettes:
        """The same crops segmented again, or `silhouettes` itself when there is nothing to gain.

        `body` is the fitted body as uint8 [frame, row, column]: non-zero on the legs, feet, trunk
        and head, and all zero in frames that were not fitted.
        """
        return self.segmenter(body) if self.segmenter and body.any() else self.silhouettes
