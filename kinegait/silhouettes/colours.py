"""Walker or scenery? Two histograms for each band of height, learnt from the pass itself.

One is of the walker's colours. The other is of the factor by which scenery departs from the plate,
which takes in noise, shadows and reflections alike. In logarithms of colour a factor is a shift,
so the two are densities in the same space, and their ratio is the odds.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.background import Plate

BANDS = 12
ODDS_UNIT = 16  # log odds are stored in sixteenths
MAX_ODDS = 6 * ODDS_UNIT
ROUNDS = 4
# Shares of each density that are not learnt: a colour or a change not seen in the sample, and a
# shadow, which is a darkening without a change of hue.
STRAY_COLOUR, STRAY_CHANGE, SHADOW = 0.02, 0.002, 0.02
# Scenery is calm, textured or restless: unrest and edges as a share of its brightness.
RESTLESSNESS = (0.025, 0.06)

_UNIT = 128  # steps to a natural logarithm
_LOG = np.rint(_UNIT * np.log1p(np.arange(256) / 16)).astype(
    np.int32
)  # 16 grey levels: darker is mostly noise
_RANGE = 1024


class _Bins:
    """A grid over lightness and two hues, finest where the fine distinctions are."""

    def __init__(self, lightness: Floats, hue: Floats) -> None:
        axes = lightness, hue, hue
        self.shape = tuple(len(edges) - 1 for edges in axes)
        self.size = int(np.prod(self.shape))
        self.centres = np.meshgrid(*[(edges[1:] + edges[:-1]) / 2 for edges in axes], indexing="ij")
        self.volumes = np.einsum("i,j,k", *map(np.diff, axes)).ravel().astype(np.float32)
        values = (np.arange(2 * _RANGE) - _RANGE) / _UNIT
        strides = self.shape[1] * self.shape[2], self.shape[2], 1
        self.offsets = np.array(
            [
                np.searchsorted(edges[1:-1], values) * stride
                for edges, stride in zip(axes, strides, strict=True)
            ],
            np.uint16,
        )
        self._blurs = [_blur_matrix(count, 0.12) for count in self.shape]

    def density(self, counts: Floats, unlearnt: Floats) -> Floats:
        """From `counts` [group, band, bin]. `unlearnt` [bin] adds shares that hold whatever was counted."""
        grid = counts.reshape(-1, *self.shape)
        grid = self._blurs[1] @ grid @ self._blurs[2].T
        grid = self._blurs[0] @ grid.reshape(len(grid), self.shape[0], -1)
        counts = _BAND_BLUR @ grid.reshape(counts.shape)
        return (counts / (counts.sum(axis=2, keepdims=True) + 10) + unlearnt) / self.volumes

    def shares(self, density: Floats) -> Floats:
        mass = density.ravel() * self.volumes
        return (mass / mass.sum()).astype(np.float32)


def _blur_matrix(count: int, spill: float) -> Floats:
    return (np.eye(count) + spill * (np.eye(count, k=1) + np.eye(count, k=-1))).astype(np.float32)


def _either_side(*edges: float) -> Floats:
    return np.concatenate([np.negative(edges[::-1]), edges])


_BAND_BLUR = _blur_matrix(BANDS, 0.1)
_COLOURS = _Bins(np.linspace(0, 2.85, 25), _either_side(0.025, 0.075, 0.14, 0.23, 0.36, 0.55, 0.9, 2))
_CHANGES = _Bins(
    _either_side(0.015, 0.04, 0.07, 0.11, 0.16, 0.23, 0.32, 0.43, 0.56, 0.72, 0.9, 1.15, 1.5, 2.85),
    _either_side(0.02, 0.05, 0.1, 0.18, 0.35, 2),
)


def _unlearnt() -> tuple[Floats, Floats]:
    _, red, blue = _COLOURS.centres
    colour = _COLOURS.shares(np.exp(-np.hypot(red, blue) / 0.2))
    light, red, blue = _CHANGES.centres
    change = _CHANGES.shares(np.exp(-np.hypot(red, blue) / 0.2 - abs(light) / 0.5))
    shadow = _CHANGES.shares(np.exp(-np.hypot(red, blue) / 0.03 + light / 0.3) * (light < 0))
    return STRAY_COLOUR * colour, STRAY_CHANGE * change + SHADOW * shadow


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
        """`origins` is [frame, xy], where each crop lies on the plate."""
        grey = cv2.cvtColor(plate.colours, cv2.COLOR_BGR2GRAY)
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        restlessness = (plate.unrest + np.float32(0.1) * edges) / (grey + np.float32(16))
        groups = sum((restlessness > limit).astype(np.uint16) for limit in RESTLESSNESS)
        blue, green, red = (_LOG[channel] for channel in cv2.split(plate.colours))
        scenery = np.dstack([*_opponents(blue, green, red), groups * _CHANGES.size]).astype(np.int16)
        colour, change = np.empty((2, *crops.shape[:3]), np.uint16)
        _bin(crops, scenery, origins, _LOG, _COLOURS.offsets, _CHANGES.offsets, colour, change)
        return cls(colour, change, bands)


@dataclass(frozen=True)
class ColourModel:
    """[band, bin] log densities, in ODDS_UNITs, of the walker's colours and of the scenery's changes."""

    walker: Ints
    scenery: Ints

    @classmethod
    def learn(cls, pixels: Binned, frames: Ints, chances: Floats) -> "ColourModel":
        """By expectation-maximisation, given the chance that each pixel of these frames is the walker's.

        `chances` covers every other row and column, and is negative for pixels to leave out.
        """
        usable = chances >= 0
        bands = np.broadcast_to(pixels.bands[frames, ::2, None], chances.shape)[usable].astype(np.uint8)
        colour, change = (bins[frames, ::2, ::2][usable] for bins in (pixels.colour, pixels.change))
        chances = chances[usable]
        groups = len(RESTLESSNESS) + 1
        # To begin with, whatever has changed may be the walker, and nothing else.
        walker = np.ones((BANDS, _COLOURS.size), np.float32)
        scenery = np.tile(np.where(_IS_CHANGED, 0.2, 1e3).astype(np.float32), (BANDS, groups))
        for _ in range(ROUNDS):
            colours, changes = _count(bands, colour, change, chances, walker, scenery)
            walker = _COLOURS.density(colours[None], _UNLEARNT_COLOUR)[0]
            changes = changes.reshape(BANDS, groups, -1).swapaxes(0, 1)
            scenery = _CHANGES.density(changes, _UNLEARNT_CHANGE).swapaxes(0, 1).reshape(BANDS, -1)
        return cls(*((ODDS_UNIT * np.log(density)).astype(np.int16) for density in (walker, scenery)))

    def odds(self, pixels: Binned, frame: int, penalty: Image) -> Image:
        """Log odds of the walker less `penalty`, in ODDS_UNITs, as uint8 around 128."""
        return _odds(
            pixels.colour[frame],
            pixels.change[frame],
            pixels.bands[frame],
            self.walker,
            self.scenery,
            penalty,
        )


@kernel
def _opponents(blue: Ints, green: Ints, red: Ints) -> tuple[Ints, Ints, Ints]:
    return (blue + 2 * green + red) >> 2, red - green, blue - ((red + green) >> 1)


@kernel
def _bin(
    crops: Image,
    scenery: Image,
    origins: Ints,
    log: Ints,
    colours: Ints,
    changes: Ints,
    colour: Image,
    change: Image,
) -> None:
    frames, rows, columns = colour.shape
    for frame in range(frames):
        for row in range(rows):
            seen, expected = crops[frame, row], scenery[origins[frame, 1] + row, origins[frame, 0] :]
            for column in range(columns):
                light, red, blue = _opponents(
                    log[seen[column, 0]], log[seen[column, 1]], log[seen[column, 2]]
                )
                light, red, blue = light + _RANGE, red + _RANGE, blue + _RANGE
                colour[frame, row, column] = (
                    colours[0, np.uint32(light)] + colours[1, np.uint32(red)] + colours[2, np.uint32(blue)]
                )
                change[frame, row, column] = (
                    changes[0, np.uint32(light - expected[column, 0])]
                    + changes[1, np.uint32(red - expected[column, 1])]
                    + changes[2, np.uint32(blue - expected[column, 2])]
                    + expected[column, 3]
                )


@kernel
def _count(
    bands: Ints, colour: Ints, change: Ints, chances: Floats, walker: Floats, scenery: Floats
) -> tuple[Floats, Floats]:
    colours, changes = np.zeros_like(walker), np.zeros_like(scenery)
    for pixel in range(len(bands)):
        band = bands[pixel]
        as_walker = chances[pixel] * walker[band, colour[pixel]]
        as_scenery = (np.float32(1) - chances[pixel]) * scenery[band, change[pixel]]
        share = as_walker / (as_walker + as_scenery)
        colours[band, colour[pixel]] += share
        changes[band, change[pixel]] += np.float32(1) - share
    return colours, changes


@kernel
def _odds(colour: Image, change: Image, bands: Ints, walker: Ints, scenery: Ints, penalty: Image) -> Image:
    odds = np.empty(colour.shape, np.uint8)
    for row in range(colour.shape[0]):
        as_walker, as_scenery = walker[bands[row]], scenery[bands[row]]
        for column in range(colour.shape[1]):
            ratio = min(as_walker[colour[row, column]] - as_scenery[change[row, column]], MAX_ODDS)
            odds[row, column] = 128 + max(ratio - penalty[row, column], -MAX_ODDS)
    return odds
