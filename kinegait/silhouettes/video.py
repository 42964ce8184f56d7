"""Evidence from the pictures of one pass."""

import cv2
import numpy as np

from kinegait.conventions import Image, Ints
from kinegait.silhouettes.background import SAMPLES, Plate, exposed
from kinegait.silhouettes.colours import BANDS, ODDS_UNIT, Binned, ColourModel
from kinegait.silhouettes.crops import MARGIN, Crops
from kinegait.silhouettes.figures import STRIDE_REACH
from kinegait.silhouettes.masks import mend
from kinegait.silhouettes.matting import BOX, unmix
from kinegait.silhouettes.model import CERTAIN
from kinegait.silhouettes.priors import Prior
from kinegait.silhouettes.survey import Survey
from kinegait.silhouettes.takes import Take
from kinegait.silhouettes.warping import sample, scaling, translation

TRAINING_FRAMES = 20
# Log odds at which a pixel is certain.
SURE = 4
# In pixels: how far from the outline colours are taken to be unmixed.
PURE_DEPTH = 2.5

_EVIDENCE_OF_ODDS = np.rint(CERTAIN * ((np.arange(256) - 128) / (SURE * ODDS_UNIT)).clip(-1, 1)).astype(
    np.int8
)


class Segmenter:
    """Holds what both segmentations of a pass share."""

    def __init__(self, take: Take, survey: Survey, crops: Crops) -> None:
        self.colours, self.in_view = crops.cut(take)
        for crop, gain in zip(self.colours, survey.gains[crops.route.indices], strict=True):
            crop[:] = exposed(crop, gain)
        self._crops = crops
        self._plate = _plate(take, survey, crops)
        self._origins = crops.origins - self._plate.origin
        _, top, bottom = crops.boxes.T[..., None]
        level = (np.arange(crops.shape[0]) - top) / (bottom - top)
        bands = (BANDS * (level + MARGIN) / (1 + 2 * MARGIN)).astype(int).clip(0, BANDS - 1)
        self._pixels = Binned.of(self.colours, self._plate, self._origins, bands)

    def evidence(self, body: Image | None = None) -> Image:
        boxes = self._crops.boxes
        prior = Prior(self._crops.shape, boxes, body)
        candidates = np.arange(len(boxes)) if body is None else np.flatnonzero(body.any(axis=(1, 2)))
        frames = _spread(candidates, TRAINING_FRAMES)
        chances = np.array([prior.chances(frame) for frame in frames])
        chances[self.in_view[frames, ::2, ::2] == 0] = -1
        model = ColourModel.learn(self._pixels, frames, chances)

        evidence = np.zeros(self.in_view.shape, np.int8)
        rows, columns = self._crops.shape
        for frame, (x, y) in enumerate(self._origins):
            odds = cv2.GaussianBlur(model.odds(self._pixels, frame, prior.penalty(frame)), (3, 3), 0)
            found = cv2.threshold(odds, 128, 255, cv2.THRESH_BINARY)[1] & self.in_view[frame]
            mask = found.copy()
            mend(mask, *boxes[frame])
            cv2.copyTo(mask, mask ^ found, odds)
            result = cv2.LUT(odds, _EVIDENCE_OF_ODDS)
            scenery = self._plate.colours[y : y + rows, x : x + columns]
            unmix(self.colours[frame], scenery, mask, cv2.blur(mask, (BOX, BOX)), PURE_DEPTH, result)
            cv2.copyTo(result, self.in_view[frame], evidence[frame])
        return evidence


def _spread(frames: Ints, count: int) -> Ints:
    return frames[np.unique(np.linspace(0, len(frames) - 1, count).round().astype(int))]


def _plate(take: Take, survey: Survey, crops: Crops) -> Plate:
    """The scenery behind the pass, from its own frames: in those, the walker is known to be elsewhere."""
    origin = crops.origins.min(axis=0)
    shape = tuple((np.ptp(crops.origins, axis=0)[::-1] + crops.shape).tolist())
    shift = translation(*origin)
    route = crops.route
    if survey.background is not None and route.in_place:
        picture, to_picture = survey.background
        colours, known = sample(
            picture, to_picture @ scaling(1 / crops.scale, 1 / crops.scale) @ shift, shape
        )
        return Plate(colours, np.zeros_like(known), known, tuple(origin))

    travelled = np.maximum.accumulate(abs(route.x - route.x[0]))
    frames = np.searchsorted(travelled, np.linspace(0, travelled[-1], SAMPLES))
    samples, in_view = np.empty((SAMPLES, *shape, 3), np.uint8), np.empty((SAMPLES, *shape), np.uint8)
    for slot, (frame, index) in enumerate(zip(frames, route.indices[frames], strict=True)):
        picture, in_view[slot] = sample(take.pictures[index], crops.to_take[frame] @ shift, shape)
        samples[slot] = exposed(picture, survey.gains[index])
    distance = abs(origin[0] + np.arange(shape[1]) - route.x[frames, None])
    clear = in_view * (distance > STRIDE_REACH * route.height)[:, None]
    # Where the walker never quite leaves, the median has to outvote them.
    usable = np.where(clear.any(axis=0), clear, in_view)
    return Plate.median_of(samples, usable, tuple(origin))
