"""The bins of the histograms in `colours`, and a pass's cells sorted into them."""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image, Ints
from kinegait.memory import recycled
from kinegait.silhouettes.background import Background

short = np.int16
SPILL = 0.35  # of a count into each neighbouring bin
# In natural logarithms: the range of the change in lightness over a pixel and its four neighbours.
SHARP = 0.09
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
        # Each count spills into its neighbours along the three axes, and into the bands above and below.
        _spill(counts.reshape(-1), np.array([*self._strides, counts.shape[1]]))
        groups = counts.reshape(-1, 2 * self.size)
        _normalise(groups, np.resize(unlearnt, groups.shape[1]), np.tile(1 / self.volumes, 2))
        return counts

    def shares(self, density: Floats) -> Floats:
        mass = density.ravel() * self.volumes
        return (mass / mass.sum()).astype(np.float32)


def _either_side(*edges: float) -> Floats:
    return np.concatenate([np.negative(edges[::-1]), edges])


COLOURS = _Bins(np.linspace(0, 2.85, 25), _either_side(0.025, 0.075, 0.14, 0.23, 0.36, 0.55, 0.9, 2))
CHANGES = _Bins(
    _either_side(0.015, 0.04, 0.07, 0.11, 0.16, 0.23, 0.32, 0.43, 0.56, 0.72, 0.9, 1.15, 1.5, 2.85),
    _either_side(0.02, 0.05, 0.1, 0.18, 0.35, 2),
)
_COLOUR_OFFSETS, _CHANGE_OFFSETS = COLOURS.offsets, CHANGES.offsets
_COLOUR_COUNT, _CHANGE_COUNT = COLOURS.size, CHANGES.size


# The scenery's table holds the changes of each kind of scenery, then its colours for where it was never seen.
UNSEEN = 2 * (len(RESTLESSNESS) + 1) * CHANGES.size


@dataclass(frozen=True)
class Binned:
    """Cells sorted into the histograms' bins.

    colour, change: [frame, row, column] each cell's bin in the walker's table and in the scenery's.
    bands, margins: [frame, row] its band, and how many cells at either end are too far out to look at.
    has_unseen: some cells lie where the scenery never showed.
    """

    colour: Image
    change: Image
    bands: Ints
    margins: Ints
    has_unseen: bool

    @classmethod
    def of(
        cls, cells: Image, background: Background, origins: Ints, bands: Ints, margins: Ints, has_unseen: bool
    ) -> "Binned":
        """`origins` is [frame, xy], where each picture of `cells` lies on the background's."""
        brightness = background.cells[..., 1] + np.float32(16)
        restlessness = (background.unrest + np.float32(0.1) * background.edges) / brightness
        groups = sum(restlessness > limit for limit in RESTLESSNESS) * 2 * CHANGES.size
        scenery = _in_opponents(background.cells, np.where(background.known, groups, UNSEEN))
        colour, change = recycled((2, *cells.shape[:3]), np.uint16)
        for frame, crop in enumerate(cells):
            _bin(crop, scenery, origins[frame], margins[frame], colour[frame], change[frame])
        return cls(colour, change, bands, margins, has_unseen)


@kernel
def _spill(counts: Floats, strides: Ints) -> None:
    """In place, by each of an even number of strides."""
    before, after = counts, np.empty_like(counts)
    for stride in strides:
        lower, own, higher, inner = before, before[stride:], before[2 * stride :], after[stride:]
        for at in range(len(higher)):
            inner[at] = own[at] + np.float32(SPILL) * (lower[at] + higher[at])
        for at in range(stride):
            after[at] = before[at] + np.float32(SPILL) * own[at]
            after[-1 - at] = before[-1 - at] + np.float32(SPILL) * before[-1 - at - stride]
        before, after = after, before


@kernel
def _normalise(groups: Floats, unlearnt: Floats, per_volume: Floats) -> None:
    for number in range(len(groups)):
        group, total = groups[number], np.float32(10)
        for at in range(len(group)):
            total += group[at]
        share = np.float32(1) / total
        for at in range(len(group)):
            group[at] = (group[at] * share + unlearnt[at]) * per_volume[at]


@kernel
def within(margin: int, columns: int) -> range:
    """Unsigned, which spares each index the test for counting from the end."""
    return range(np.uint64(margin), np.uint64(max(columns - margin, 0)))


@kernel
def _opponents(blue: int, green: int, red: int) -> tuple[int, int, int]:
    """A pixel's lightness, redness and blueness."""
    blue, green, red = _LOG[blue], _LOG[green], _LOG[red]
    return (blue + 2 * green + red) >> 2, red - green, blue - ((red + green) >> 1)


@kernel
def _index(offsets: Ints, light: int, red: int, blue: int) -> int:
    return (
        offsets[0, np.uint64(light + _RANGE)]
        + offsets[1, np.uint64(red + _RANGE)]
        + offsets[2, np.uint64(blue + _RANGE)]
    )


@kernel
def _in_opponents(cells: Image, groups: Ints) -> Ints:
    """[row, column, lightness | redness | blueness | the first of its bins]."""
    scenery = np.empty((*groups.shape, 4), short)
    for y in range(groups.shape[0]):
        for x in range(groups.shape[1]):
            light, red, blue = _opponents(cells[y, x, 0], cells[y, x, 1], cells[y, x, 2])
            scenery[y, x, 0], scenery[y, x, 1], scenery[y, x, 2], scenery[y, x, 3] = (
                light,
                red,
                blue,
                groups[y, x],
            )
    return scenery


@kernel
def _bin(crop: Image, scenery: Ints, origin: Ints, margins: Ints, colour: Image, change: Image) -> None:
    rows, columns = colour.shape
    darkening = np.zeros((rows, columns), short)
    for row in range(rows):
        y, left = np.uint64(origin[1] + row), np.uint64(origin[0])
        for at in within(margins[row], columns):
            light, red, blue = _opponents(crop[row, at, 0], crop[row, at, 1], crop[row, at, 2])
            colour[row, at] = own = _index(_COLOUR_OFFSETS, light, red, blue)
            x = left + at
            if scenery[y, x, 3] == UNSEEN:
                change[row, at] = UNSEEN + own
                continue
            darkening[row, at] = light = light - scenery[y, x, 0]
            red, blue = red - scenery[y, x, 1], blue - scenery[y, x, 2]
            change[row, at] = scenery[y, x, 3] + _index(_CHANGE_OFFSETS, light, red, blue)
    above, colours, changes = darkening.ravel(), colour.ravel()[columns:], change.ravel()[columns:]
    level, below = above[columns - 1 :], above[2 * columns :]
    for at in range(len(below)):
        around = above[at], below[at], level[at], level[at + 1], level[at + 2]
        is_sharp = short(max(around) - min(around)) > int(SHARP * LOG_UNIT)
        colours[at] += is_sharp * _COLOUR_COUNT
        changes[at] += is_sharp * (_CHANGE_COUNT if changes[at] < UNSEEN else _COLOUR_COUNT)
