"""The scene without the walker, from pictures that all have the walker in them."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image
from kinegait.silhouettes.warping import shrink

# Enough for a median to outvote a walker, their shadow and a passer-by.
SAMPLES = 13


@dataclass(frozen=True)
class Background:
    """A part of the empty scene, whose top-left pixel is at `origin` (xy).

    cells: `colours`, perhaps halved, and the other two have its size.
    unrest: by how many grey levels a cell usually differs from that, as leaves and screens do.
    edges: the range of grey levels around a cell. Steadying is never exact, so an edge excuses a change.
    known: 255 where some sample showed the scene.
    """

    colours: Image
    cells: Image
    unrest: Image
    edges: Image
    known: Image
    origin: tuple[int, int]

    @classmethod
    def median_of(
        cls,
        samples: Image,
        usable: Image,
        origin: tuple[int, int],
    ) -> "Background":
        """`samples` is [sample, row, column, BGR], and `usable` is 255 in cells that show the scenery."""
        colours, size = median(samples, usable), usable.shape[:0:-1]
        cells = shrink(colours, size)
        changes = np.array([_grey(cv2.absdiff(shrink(one, size), cells)) for one in samples[::2]])
        unrest = cv2.blur(_median_of_usable(changes, usable[::2].copy()), (3, 3))
        edges = cv2.morphologyEx(_grey(cells), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        return cls(colours, cells, unrest, edges, usable.max(axis=0), origin)


def exposed(picture: Image, gain: Floats, result: Image | None = None) -> Image:
    """The picture with each channel multiplied by its gain. `result` may be `picture` itself."""
    return picture if abs(gain - 1).max() < 0.01 else cv2.transform(picture, np.diag(gain), result)


def _grey(picture: Image) -> Image:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


@kernel
def exposure_gain(picture: Image, reference: Image, usable: Image) -> Floats:
    """Per channel, the median factor that takes `picture` to `reference`."""
    steps = 256  # to a factor of one
    counts = np.zeros((3, 4 * steps), np.int32)
    stride = max(1, int(np.sqrt(usable.size / 600)))
    for row in range(0, usable.shape[0], stride):
        for column in range(0, usable.shape[1], stride):
            for channel in range(3):
                value, wanted = picture[row, column, channel], reference[row, column, channel]
                # Black and burnt-out pixels do not follow the exposure.
                if usable[row, column] and 16 < value < 250 and 16 < wanted < 250:
                    counts[channel, min(int(steps * wanted / value + 0.5), 4 * steps - 1)] += 1
    gain = np.ones(3)
    for channel in range(3):
        remaining = sum(counts[channel]) / 2
        for step in range(4 * steps):
            if remaining > 0:
                gain[channel] = step / steps
            remaining -= counts[channel, step]
    return gain


def median(samples: Image, usable: Image) -> Image:
    """See `Background.median_of`."""
    flat = samples.reshape(*samples.shape[:2], -1)
    rows = usable.reshape(-1, usable.shape[2])
    if rows.shape[1] < samples.shape[2]:
        # Each byte of 0 or 255, twice.
        rows = rows.view(np.int8).astype(np.int16).view(np.uint8)
    flags = cv2.cvtColor(rows, cv2.COLOR_GRAY2BGR).reshape(*usable.shape[:2], -1)
    return _median_of_usable(flat, flags).reshape(samples.shape[1:])


@kernel
def _median_of_usable(samples: Image, usable: Image) -> Image:
    """Unusable values become 0 and 255 in turn, which keeps the median and spares the sort any branch."""
    count, rows, columns = samples.shape
    cell = rows // usable.shape[1]
    median = np.empty((rows, columns), np.uint8)
    ranked = np.empty((count, columns), np.uint8)
    filler = np.empty(columns, np.uint8)
    for row in range(rows):
        filler[:] = 0
        for sample in range(count):
            values, flags, newest = samples[sample, row], usable[sample, row // cell], ranked[sample]
            for column in range(columns):
                newest[column] = (values[column] & flags[column]) | (filler[column] & ~flags[column])
                filler[column] ^= ~flags[column]
            for rank in range(sample):
                lower = ranked[rank]
                for column in range(columns):
                    first, second = lower[column], newest[column]
                    lower[column], newest[column] = min(first, second), max(first, second)
        for column in range(columns):
            median[row, column] = ranked[count // 2, column]
    return median
