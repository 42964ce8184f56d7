"""Walker or scenery? Two histograms for each band of height, learnt from the pass itself.

One is of the walker's colours. The other is of the factor by which scenery departs from the background,
which takes in noise, shadows and reflections alike. In logarithms of colour a factor is a shift,
so the two are densities in the same space, and their ratio is the odds.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Bools, Floats, Image, Ints
from kinegait.silhouettes.background import Background

BANDS = 12
ODDS_UNIT = 16  # log odds are stored in sixteenths
MAX_ODDS = 6 * ODDS_UNIT
UNLIKELY = 0.03  # a chance of being the walker that is as good as none
SPILL = 0.35  # of a count into each neighbouring bin
# Added to what is learnt, as shares of it: a colour or a change that was not in the sample, and a
# shadow, which darkens without changing the hue. That is rarer where the change is sharp, which is
# all that tells a grey shoe from a shadow on a grey floor.
STRAY_COLOUR, STRAY_CHANGE = 0.01, 0.001
SMOOTH_SHADOW, SHARP_SHADOW = 0.2, 0.01
# In natural logarithms: the range of the change in lightness over a pixel and its four neighbours.
SHARP = 0.09
# In the same unit: the most that a soft shadow darkens, and tints. From this band down to the floor, the
# chance that such a change is the walker's is cut to this share. So is that of a fringe with less tint.
SOFT_SHADOW, SHADOW_TINT, SHADED_BAND, SHADOW_CHANCE, FRINGE_TINT = 0.45, 0.055, 8, 0.02, 0.2
# Scenery is calm, textured or restless: unrest and edges as a share of its brightness.
RESTLESSNESS = (0.025, 0.06)
# A colour's bin holds about one in this many of the cells that look alike.
CAMOUFLAGE = 4
LEAST_ODDS = ODDS_UNIT // 4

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
            _spill(flat, stride)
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


# The scenery's table holds the changes of each kind of scenery, then its colours for where it was never seen.
_UNSEEN = 2 * (len(RESTLESSNESS) + 1) * _CHANGES.size


def _table(smooth: Bools, sharp: Bools) -> Bools:
    """A flag for each of the scenery's bins, from those for each smooth and each sharp change."""
    return np.concatenate(
        [*[smooth.ravel(), sharp.ravel()] * (len(RESTLESSNESS) + 1), np.zeros(2 * _COLOURS.size, bool)]
    )


_LIGHT, _TINT = _CHANGES.centres[0], np.hypot(*_CHANGES.centres[1:])
_IS_SOFT_SHADOW = _table((_LIGHT < -0.03) & (_LIGHT > -SOFT_SHADOW) & (_TINT < SHADOW_TINT), _TINT < 0)
_IS_PLAIN = _table(_TINT < FRINGE_TINT, _TINT < FRINGE_TINT)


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
        groups = sum(restlessness > limit for limit in RESTLESSNESS) * 2 * _CHANGES.size
        scenery = _in_opponents(background.cells, np.where(background.known, groups, _UNSEEN))
        colour, change = np.zeros((2, *cells.shape[:3]), np.uint16)
        _bin(cells, scenery, origins, margins, colour, change)
        return cls(colour, change, bands, margins, has_unseen)


@dataclass(frozen=True)
class ColourModel:
    """[band, bin] log densities, in ODDS_UNITs, of the walker's colours and of the scenery's changes.

    common: the log share of the walker that has each colour.
    """

    walker: Ints
    scenery: Ints
    common: Ints

    @classmethod
    def learn(
        cls, pixels: Binned, frames: Ints, chances: Floats, weights: Floats, fringes: Bools
    ) -> "ColourModel":
        """By expectation-maximisation, given the chance that each cell of these frames is the walker's.

        `weights` say how much each of those cells counts, and `fringes` which lie beside a stronger change.
        """
        bins = pixels.bands, pixels.margins, pixels.colour, pixels.change
        walker = np.ones((BANDS, 2 * _COLOURS.size), np.float32)
        scenery = np.ones((BANDS, _UNSEEN + 2 * _COLOURS.size), np.float32)
        # The scenery first learns only from where the walker is not, or a pale shoe would pass for noise.
        for most in (UNLIKELY, 1.0):
            colours, changes, unseen = _count(*bins, frames, chances, weights, fringes, walker, scenery, most)
            walker = _COLOURS.density(colours, _UNLEARNT_COLOUR)
            scenery[:, :_UNSEEN] = _CHANGES.density(changes, _UNLEARNT_CHANGE)
            if pixels.has_unseen:
                scenery[:, _UNSEEN:] = _COLOURS.density(unseen, _UNLEARNT_COLOUR)
        shares = CAMOUFLAGE * walker.reshape(BANDS, 2, -1).sum(axis=1) * _COLOURS.volumes
        return cls(_in_units(walker), _in_units(scenery), np.tile(_in_units(shares), 2))

    def odds(self, pixels: Binned, frame: int, anywhere: Image, away: Image | None, doubts: Ints) -> Image:
        """Log odds of the walker, in ODDS_UNITs as uint8 around 128. See `Prior.penalties` for the rest."""
        bins = pixels.bands[frame], pixels.margins[frame], pixels.colour[frame], pixels.change[frame]
        tables = self.walker, self.scenery, self.common
        return _odds(*bins, *tables, anywhere, anywhere if away is None else away, doubts, away is not None)


def _in_units(densities: Floats) -> Ints:
    return (ODDS_UNIT * np.log(densities)).astype(np.int16)


def by_colour(cells: Image, bands: Ints, frames: Ints, chances: Floats, counted: Bools) -> Floats:
    """[frame, row, column] log odds of the walker by colour alone, where no background can be of help.

    They are learnt from the `counted` cells of these `frames`, with the chances that those are the walker's.
    """
    nothing = np.zeros(cells.shape[1:3], np.uint8)
    unseen = Background(cells[0], cells[0], nothing, nothing, nothing, (0, 0))
    pixels = Binned.of(cells, unseen, np.zeros((len(cells), 2), int), bands, np.zeros_like(bands), True)
    model = ColourModel.learn(pixels, frames, chances, counted.astype(np.float32), np.zeros_like(counted))
    odds = [model.odds(pixels, frame, nothing, None, nothing[:, 0].copy()) for frame in range(len(cells))]
    return (np.array(odds) - np.float32(128)) / ODDS_UNIT


@kernel
def _spill(counts: Floats, stride: int) -> None:
    before, up, down = counts.copy(), counts[stride:], counts[:-stride]
    above = before[stride:]
    for at in range(len(up)):
        up[at] += np.float32(SPILL) * before[at]
    for at in range(len(down)):
        down[at] += np.float32(SPILL) * above[at]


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
def _in_opponents(cells: Image, groups: Ints) -> Ints:
    """[row, column, lightness | redness | blueness | the first of its bins]."""
    scenery = np.empty((*groups.shape, 4), np.int16)
    for row in range(groups.shape[0]):
        for column in range(groups.shape[1]):
            light, red, blue = _opponents(cells, row, column)
            scenery[row, column, 0], scenery[row, column, 1] = light, red
            scenery[row, column, 2], scenery[row, column, 3] = blue, groups[row, column]
    return scenery


@kernel
def _bin(cells: Image, scenery: Ints, origins: Ints, margins: Ints, colour: Image, change: Image) -> None:
    frames, rows, columns = colour.shape
    for frame in range(frames):
        crop, left, top = cells[frame], origins[frame, 0], origins[frame, 1]
        darkening = np.zeros((rows, columns), np.int16)
        for row in range(rows):
            behind, colours, changes = scenery[top + row, left:], colour[frame, row], change[frame, row]
            for column in range(margins[frame, row], columns - margins[frame, row]):
                at = np.uint32(column)
                light, red, blue = _opponents(crop, row, column)
                colours[at] = _index(_COLOUR_OFFSETS, light, red, blue)
                if behind[at, 3] == _UNSEEN:
                    changes[at] = _UNSEEN + colours[at]
                    continue
                darkening[row, at] = light = light - behind[at, 0]
                changes[at] = behind[at, 3] + _index(
                    _CHANGE_OFFSETS, light, red - behind[at, 1], blue - behind[at, 2]
                )
        for row in range(1, rows - 1):
            above, level, below = darkening[row - 1, 1:], darkening[row], darkening[row + 1, 1:]
            colours, changes = colour[frame, row, 1:], change[frame, row, 1:]
            for column in range(columns - 2):
                around = above[column], below[column], level[column], level[column + 1], level[column + 2]
                is_sharp = max(around) - min(around) > int(SHARP * LOG_UNIT)
                colours[column] += is_sharp * _COLOUR_COUNT
                changes[column] += is_sharp * (_CHANGE_COUNT if changes[column] < _UNSEEN else _COLOUR_COUNT)


@kernel
def _count(
    bands: Ints,
    margins: Ints,
    colour: Ints,
    change: Ints,
    frames: Ints,
    chances: Floats,
    weights: Floats,
    fringes: Bools,
    walker: Floats,
    scenery: Floats,
    most: float,
) -> tuple[Floats, Floats, Floats]:
    """The expected counts of the walker's colours, the scenery's changes and the scenery's colours."""
    colours, unseen = np.zeros_like(walker), np.zeros_like(walker)
    changes = np.zeros((len(walker), _UNSEEN), np.float32)
    for slot, frame in enumerate(frames):
        # Every other row will do.
        for row in range(slot % 2, bands.shape[1], 2):
            band = np.uint32(bands[frame, row])
            for column in range(margins[frame, row], colour.shape[2] - margins[frame, row]):
                at = np.uint32(column)
                seen, changed = colour[frame, row, at], change[frame, row, at]
                chance, weight = chances[slot, row, at], weights[slot, row, at]
                if (fringes[slot, row, at] and _IS_PLAIN[changed]) or (
                    band >= SHADED_BAND and _IS_SOFT_SHADOW[changed]
                ):
                    chance *= np.float32(SHADOW_CHANCE)
                as_walker = chance * walker[band, seen]
                share = weight * as_walker / (as_walker + (np.float32(1) - chance) * scenery[band, changed])
                colours[band, seen] += share
                if chance <= most:
                    unseen[band, seen] += weight - share
                    if changed < _UNSEEN:
                        changes[band, changed] += weight - share
    return colours, changes, unseen


@kernel
def _odds(
    bands: Ints,
    margins: Ints,
    colour: Image,
    change: Image,
    walker: Ints,
    scenery: Ints,
    common: Ints,
    anywhere: Image,
    away: Image,
    doubts: Ints,
    is_fitted: bool,
) -> Image:
    odds = np.full(colour.shape, 128 - MAX_ODDS, np.uint8)
    for row in range(colour.shape[0]):
        as_walker, as_scenery, shares = walker[bands[row]], scenery[bands[row]], common[bands[row]]
        for column in range(margins[row], colour.shape[1] - margins[row]):
            at = np.uint32(column)
            seen, distance = colour[row, at], away[row, at]
            ratio = min(as_walker[seen] - as_scenery[change[row, at]], MAX_ODDS) - min(
                anywhere[row, at], distance
            )
            if is_fitted and ratio < 0:
                # That nothing has changed says little where the walker has the scenery's colour.
                ratio = max(ratio, min(shares[seen], -LEAST_ODDS) - distance)
            odds[row, at] = 128 + max(ratio - min(distance, doubts[row]), min(ratio, 0), -MAX_ODDS)
    return odds
