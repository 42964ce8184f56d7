"""The scene without the walker, from pictures that all have the walker in them."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image

# Enough for a median to outvote a walker, their shadow and a passer-by.
SAMPLES = 15


@dataclass(frozen=True)
class Plate:
    """A part of the empty scene, whose top-left pixel is at `origin` (xy).

    unrest: by how many grey levels a pixel usually differs from `colours`, as leaves and screens do.
    known: 255 where some sample showed the scene.
    """

    colours: Image
    unrest: Image
    known: Image
    origin: tuple[int, int]

    @classmethod
    def median_of(cls, samples: Image, usable: Image, origin: tuple[int, int]) -> "Plate":
        """`samples` is [sample, row, column, BGR], and `usable` is 255 where one shows the empty scene."""
        colours = _median(samples, usable)
        changes = np.array([cv2.cvtColor(cv2.absdiff(one, colours), cv2.COLOR_BGR2GRAY) for one in samples])
        unrest = cv2.blur(_median(changes[..., None], usable)[..., 0], (3, 3))
        return cls(colours, unrest, usable.max(axis=0), origin)


def exposed(picture: Image, gain: Floats) -> Image:
    """The picture with each channel multiplied by its gain."""
    return picture if abs(gain - 1).max() < 0.004 else cv2.transform(picture, np.diag(gain))


@kernel
def exposure_gain(picture: Image, reference: Image, usable: Image) -> Floats:
    """Per channel, the median factor that takes `picture` to `reference`."""
    steps = 256  # to a factor of one
    counts = np.zeros((3, 4 * steps), np.int32)
    stride = max(1, int(np.sqrt(usable.size / 1000)))
    for row in range(0, usable.shape[0], stride):
        for column in range(0, usable.shape[1], stride):
            for channel in range(3):
                value, wanted = picture[row, column, channel], reference[row, column, channel]
                # Black and burnt-out pixels do not follow the exposure.
                if usable[row, column] and 16 < value < 250 and 16 < wanted < 250:
                    counts[channel, min(int(steps * wanted / value + 0.5), 4 * steps - 1)] += 1
    gain = np.ones(3)
    for channel in range(3):
        remaining = counts[channel].sum() / 2
        for step in range(4 * steps):
            if remaining > 0:
                gain[channel] = step / steps
            remaining -= counts[channel, step]
    return gain


def _median(samples: Image, usable: Image) -> Image:
    count, rows, _, channels = samples.shape
    usable = usable if channels == 1 else cv2.cvtColor(usable.reshape(count * rows, -1), cv2.COLOR_GRAY2BGR)
    flat = count, rows, -1
    return _median_of_usable(samples.reshape(flat), usable.reshape(flat)).reshape(samples.shape[1:])


@kernel
def _median_of_usable(samples: Image, usable: Image) -> Image:
    """Unusable values become 0 and 255 in turn, which leaves the median alone and the sort free of branches."""
    count, rows, columns = samples.shape
    median = np.empty((rows, columns), np.uint8)
    ranked = np.empty((count, columns), np.uint8)
    filler = np.empty(columns, np.uint8)
    for row in range(rows):
        filler[:] = 0
        for sample in range(count):
            values, flags, newest = samples[sample, row], usable[sample, row], ranked[sample]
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
