"""Walker or scenery? Two histograms for each band of height, learnt from the pass itself.

One is of the walker's colours. The other is of the factor by which scenery departs from the plate,
which takes in noise, shadows and reflections alike. In logarithms of colour a factor is a shift,
so the two are densities in the same space, and their ratio is the odds.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.background import Plate

BANDS = 12
ODDS_UNIT = 16  # log odds are stored in sixteenths
MAX_ODDS = 6 * ODDS_UNIT
ROUNDS = 2  # with more, a shoe on a plain floor drifts over to the scenery
SPILL = 0.35  # of a count into each neighbouring bin
# Added to what is learnt, as shares of it: a colour or a change that was not in the sample, and a
# shadow, which darkens without changing the hue. That is rarer where the change is sharp, which is
# all that tells a grey shoe from a shadow on a grey floor.
STRAY_COLOUR, STRAY_CHANGE = 0.01, 0.001
SMOOTH_SHADOW, SHARP_SHADOW = 0.2, 0.01
# In natural logarithms: the range of the change in lightness over a pixel and its four neighbours.
SHARP = 0.15
# Scenery is calm, textured or restless: unrest and edges as a share of its brightness.
RESTLESSNESS = (0.025, 0.06)

# Grey levels as logarithms, with this many steps to a natural one. The darkest 16 are mostly noise.
LOG_UNIT = 128
_LOG = np.rint(LOG_UNIT * np.log1p(np.arange(256) / 16)).astype(np.int32)
_RANGE = 8 * LOG_UNIT


class _Bins:
    """A grid over lightness and two hues, finest where the fine distinctions are."""

    def __init__(self, lightness: Floats, hue: Floats) -> None:
        axes = lightness, hue, hue
        self.shape = tuple(len(edges) - 1 for edges in axes)
        self.size = int(np.prod(self.shape))
        self.centres = np.meshgrid(*[(edges[1:] + edges[:-1]) / 2 for edges in axes], indexing="ij")
        self.volumes = np.einsum("i,j,k", *map(np.diff, axes)).ravel().astype(np.float32)
        values = (np.arange(2 * _RANGE) - _RANGE) / LOG_UNIT
        self._strides = strides = self.shape[1] * self.shape[2], self.shape[2], 1
        self.offsets = np.array(
            [
                np.searchsorted(edges[1:-1], values) * stride
                for edges, stride in zip(axes, strides, strict=True)
            ],
            np.uint16,
        )

    def density(self, counts: Floats, unlearnt: Floats) -> Floats:
        """Overwrites `counts` [band, group * (smooth | sharp) * bin]. `unlearnt` is added to each group."""
        flat = counts.reshape(-1)
        # Each count spills into its neighbours along the three axes, and into the bands above and below.
        for stride in (*self._strides, counts.shape[1]):
            spilt = SPILL * flat
            flat[stride:] += spilt[:-stride]
            flat[:-stride] += spilt[stride:]
        groups = counts.reshape(-1, 2, self.size)
        groups /= groups.sum(axis=(1, 2), keepdims=True) + 10
        groups += unlearnt
        groups /= self.volumes
        return counts

    def shares(self, density: Floats) -> Floats:
        mass = density.ravel() * self.volumes
        return (mass / mass.sum()).astype(np.float32)


def _either_side(*edges: float) -> Floats:
    return np.concatenate([np.negative(edges[::-1]), edges])


_COLOURS = _Bins(np.linspace(0, 2.85, 25), _either_side(0.025, 0.075, 0.14, 0.23, 0.36, 0.55, 0.9, 2))
_CHANGES = _Bins(
    _either_side(0.015, 0.04, 0.07, 0.11, 0.16, 0.23, 0.32, 0.43, 0.56, 0.72, 0.9, 1.15, 1.5, 2.85),
    _either_side(0.02, 0.05, 0.1, 0.18, 0.35, 2),
)
_COLOUR_OFFSETS, _CHANGE_OFFSETS = _COLOURS.offsets, _CHANGES.offsets
_COLOUR_COUNT, _CHANGE_COUNT = _COLOURS.size, _CHANGES.size


def _unlearnt() -> tuple[Floats, Floats]:
    _, red, blue = _COLOURS.centres
    colour = _COLOURS.shares(np.exp(-np.hypot(red, blue) / 0.2))
    light, red, blue = _CHANGES.centres
    change = _CHANGES.shares(np.exp(-np.hypot(red, blue) / 0.2 - abs(light) / 0.5))
    shadow = _CHANGES.shares(np.exp(-np.hypot(red, blue) / 0.03 + light / 0.3) * (light < 0))
    return STRAY_COLOUR * colour, STRAY_CHANGE * change + np.outer(
        (SMOOTH_SHADOW, SHARP_SHADOW), shadow
    ).astype(np.float32)


_UNLEARNT_COLOUR, _UNLEARNT_CHANGE = _unlearnt()
_IS_CHANGED = (np.linalg.norm(_CHANGES.centres, axis=0) > 0.12).ravel()


@dataclass(frozen=True)
class Binned:
    """[frame, row, column] each pixel's bin among colours and among changes, and [frame, row] its band."""

    colour: Image
    change: Image
    bands: Ints

    @classmethod
    def of(cls, crops: Image, plate: Plate, origins: Ints, bands: Ints) -> "Binned":
        """`origins` is [frame, xy], where each crop lies on the plate's cells."""
        restlessness = (plate.unrest + np.float32(0.1) * plate.edges) / (plate.cells[..., 1] + np.float32(16))
        groups = np.digitize(restlessness, RESTLESSNESS) * 2 * _CHANGES.size
        colour, change = np.empty((2, *crops.shape[:3]), np.uint16)
        _bin(crops, plate.cells, groups, origins, colour, change)
        return cls(colour, change, bands)


@dataclass(frozen=True)
class ColourModel:
    """[band, bin] log densities, in ODDS_UNITs, of the walker's colours and of the scenery's changes."""

    walker: Ints
    scenery: Ints

    @classmethod
    def learn(cls, pixels: Binned, frames: Ints, chances: Floats) -> "ColourModel":
        """By expectation-maximisation, given the chance that each pixel of these frames is the walker's.

        A negative chance leaves the pixel out.
        """
        bands, colour, change = pixels.bands[frames], pixels.colour[frames], pixels.change[frames]
        groups = 2 * (len(RESTLESSNESS) + 1)
        # To begin with, whatever has changed may be the walker, and nothing else.
        walker = np.ones((BANDS, 2 * _COLOURS.size), np.float32)
        scenery = np.tile(np.where(_IS_CHANGED, 0.2, 1e3).astype(np.float32), (BANDS, groups))
        for _ in range(ROUNDS):
            colours, changes = _count(bands, colour, change, chances, walker, scenery)
            walker = _COLOURS.density(colours, _UNLEARNT_COLOUR)
            scenery = _CHANGES.density(changes, _UNLEARNT_CHANGE)
        return cls(*((ODDS_UNIT * np.log(density)).astype(np.int16) for density in (walker, scenery)))

    def odds(self, pixels: Binned, frame: int, penalty: Image, doubt: Image) -> Image:
        """Log odds of the walker, in ODDS_UNITs as uint8 around 128. See `priors` for the other two."""
        bins = pixels.colour[frame], pixels.change[frame], pixels.bands[frame]
        return _odds(*bins, self.walker, self.scenery, penalty, doubt)


@kernel
def _opponents(picture: Image, row: int, column: int) -> tuple[int, int, int]:
    """The pixel's lightness, redness and blueness."""
    y, x = np.uint32(row), np.uint32(column)
    blue, green, red = _LOG[picture[y, x, 0]], _LOG[picture[y, x, 1]], _LOG[picture[y, x, 2]]
    return (blue + 2 * green + red) >> 2, red - green, blue - ((red + green) >> 1)


@kernel
def _index(offsets: Ints, light: int, red: int, blue: int) -> int:
    return (
        offsets[0, np.uint32(light + _RANGE)]
        + offsets[1, np.uint32(red + _RANGE)]
        + offsets[2, np.uint32(blue + _RANGE)]
    )


@kernel
def _bin(crops: Image, plate: Image, groups: Ints, origins: Ints, colour: Image, change: Image) -> None:
    frames, rows, columns = colour.shape
    darkening = np.empty((rows, columns), np.int16)
    for frame in range(frames):
        crop, left, top = crops[frame], origins[frame, 0], origins[frame, 1]
        for row in range(rows):
            for column in range(columns):
                light, red, blue = _opponents(crop, row, column)
                was_light, was_red, was_blue = _opponents(plate, top + row, left + column)
                darkening[row, column] = light - was_light
                group = groups[np.uint32(top + row), np.uint32(left + column)]
                colour[frame, row, column] = _index(_COLOUR_OFFSETS, light, red, blue)
                change[frame, row, column] = group + _index(
                    _CHANGE_OFFSETS, light - was_light, red - was_red, blue - was_blue
                )
        for row in range(1, rows - 1):
            above, level, below = darkening[row - 1, 1:], darkening[row], darkening[row + 1, 1:]
            colours, changes = colour[frame, row, 1:], change[frame, row, 1:]
            for at in range(columns - 2):
                around = above[at], below[at], level[at], level[at + 1], level[at + 2]
                is_sharp = max(around) - min(around) > int(SHARP * LOG_UNIT)
                colours[at] += is_sharp * _COLOUR_COUNT
                changes[at] += is_sharp * _CHANGE_COUNT


@kernel
def _count(
    bands: Ints, colour: Ints, change: Ints, chances: Floats, walker: Floats, scenery: Floats
) -> tuple[Floats, Floats]:
    colours, changes = np.zeros_like(walker), np.zeros_like(scenery)
    for frame in range(bands.shape[0]):
        # Every other row will do.
        for row in range(frame % 2, bands.shape[1], 2):
            band = np.uint32(bands[frame, row])
            for column in range(colour.shape[2]):
                chance, seen, changed = (
                    chances[frame, row, column],
                    colour[frame, row, column],
                    change[frame, row, column],
                )
                if chance >= 0:
                    as_walker = chance * walker[band, seen]
                    share = as_walker / (as_walker + (np.float32(1) - chance) * scenery[band, changed])
                    colours[band, seen] += share
                    changes[band, changed] += np.float32(1) - share
    return colours, changes


@kernel
def _odds(
    colour: Image, change: Image, bands: Ints, walker: Ints, scenery: Ints, penalty: Image, doubt: Image
) -> Image:
    odds = np.empty(colour.shape, np.uint8)
    for row in range(colour.shape[0]):
        as_walker, as_scenery = walker[bands[row]], scenery[bands[row]]
        for column in range(colour.shape[1]):
            ratio = min(as_walker[colour[row, column]] - as_scenery[change[row, column]], MAX_ODDS)
            ratio -= penalty[row, column]
            odds[row, column] = 128 + max(ratio - doubt[row, column], min(ratio, 0), -MAX_ODDS)
    return odds
