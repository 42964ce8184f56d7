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
from kinegait.silhouettes.bins import CHANGES, COLOURS, RESTLESSNESS, UNSEEN, Binned, within

short = np.int16
BANDS = 12
ODDS_UNIT = 16  # log odds are stored in sixteenths
MAX_ODDS = 6 * ODDS_UNIT
UNLIKELY = 0.03  # a chance of being the walker that is as good as none
# Added to what is learnt, as shares of it: a colour or a change that was not in the sample, and a
# shadow, which darkens without changing the hue. That is rarer where the change is sharp, which is
# all that tells a grey shoe from a shadow on a grey floor.
STRAY_COLOUR, STRAY_CHANGE = 0.01, 0.001
SMOOTH_SHADOW, SHARP_SHADOW = 0.2, 0.01
# In natural logarithms: the most that a soft shadow darkens, and tints. From this band down to the floor, the
# chance that such a change is the walker's is cut to this share. So is that of a fringe with less tint.
SOFT_SHADOW, SHADOW_TINT, SHADED_BAND, SHADOW_CHANCE, FRINGE_TINT = 0.45, 0.055, 8, 0.02, 0.2
# A colour's bin holds about one in this many of the cells that look alike.
CAMOUFLAGE = 4
LEAST_ODDS = ODDS_UNIT // 4


def _unlearnt() -> tuple[Floats, Floats]:
    _, red, blue = COLOURS.centres
    colour = COLOURS.shares(np.exp(-np.hypot(red, blue) / 0.2))
    light, red, blue = CHANGES.centres
    change = CHANGES.shares(np.exp(-np.hypot(red, blue) / 0.2 - abs(light) / 0.5))
    shadow = CHANGES.shares(np.exp(-np.hypot(red, blue) / 0.03 + light / 0.3) * (light < 0))
    return STRAY_COLOUR * colour, STRAY_CHANGE * change + np.outer(
        (SMOOTH_SHADOW, SHARP_SHADOW), shadow
    ).astype(np.float32)


_UNLEARNT_COLOUR, _UNLEARNT_CHANGE = _unlearnt()


def _table(smooth: Bools, sharp: Bools) -> Bools:
    """A flag for each of the scenery's bins, from those for each smooth and each sharp change."""
    return np.concatenate(
        [*[smooth.ravel(), sharp.ravel()] * (len(RESTLESSNESS) + 1), np.zeros(2 * COLOURS.size, bool)]
    )


_LIGHT, _TINT = CHANGES.centres[0], np.hypot(*CHANGES.centres[1:])
_IS_SOFT_SHADOW = _table((_LIGHT < -0.03) & (_LIGHT > -SOFT_SHADOW) & (_TINT < SHADOW_TINT), _TINT < 0)
_IS_PLAIN = _table(_TINT < FRINGE_TINT, _TINT < FRINGE_TINT)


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
        walker = np.ones((BANDS, 2 * COLOURS.size), np.float32)
        scenery = np.ones((BANDS, UNSEEN + 2 * COLOURS.size), np.float32)
        # The scenery first learns only from where the walker is not, or a pale shoe would pass for noise.
        for most in (UNLIKELY, 1.0):
            colours, changes, unseen = _count(*bins, frames, chances, weights, fringes, walker, scenery, most)
            walker = COLOURS.density(colours, _UNLEARNT_COLOUR)
            scenery[:, :UNSEEN] = CHANGES.density(changes, _UNLEARNT_CHANGE)
            if pixels.has_unseen:
                scenery[:, UNSEEN:] = COLOURS.density(unseen, _UNLEARNT_COLOUR)
        shares = CAMOUFLAGE * walker.reshape(BANDS, 2, -1).sum(axis=1) * COLOURS.volumes
        return cls(_in_units(walker), _in_units(scenery), np.tile(_in_units(shares), 2))

    def odds(self, pixels: Binned, frame: int, anywhere: Image, away: Image | None, doubts: Ints) -> Image:
        """Log odds of the walker, in ODDS_UNITs as uint8 around 128. See `Prior.penalties` for the rest."""
        bins = pixels.bands[frame], pixels.margins[frame], pixels.colour[frame], pixels.change[frame]
        tables = self.walker, self.scenery, self.common
        return _odds(*bins, *tables, anywhere, anywhere if away is None else away, doubts, away is not None)


def _in_units(densities: Floats) -> Ints:
    """Overwrites them."""
    return np.multiply(np.log(densities, out=densities), ODDS_UNIT, out=densities).astype(short)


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
    changes = np.zeros((len(walker), UNSEEN), np.float32)
    for slot, frame in enumerate(frames):
        # Every other row will do.
        for row in range(slot % 2, bands.shape[1], 2):
            band = np.uint32(bands[frame, row])
            for at in within(margins[frame, row], colour.shape[2]):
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
                    if changed < UNSEEN:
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
    rows, columns = colour.shape
    ratios, shares = (
        np.full((rows, columns), -MAX_ODDS, short),
        np.full((rows, columns), -4 * MAX_ODDS, short),
    )
    limits = np.empty((rows, columns), np.uint8)
    for row in range(rows):
        band, limits[row] = np.uint64(bands[row]), doubts[row]
        for at in within(margins[row], columns):
            ratios[row, at] = walker[band, colour[row, at]] - scenery[band, change[row, at]]
            if is_fitted:
                shares[row, at] = common[band, colour[row, at]]
    # The look-ups are apart from the rest, which then vectorises.
    return _penalised(ratios.ravel(), shares.ravel(), anywhere.ravel(), away.ravel(), limits.ravel()).reshape(
        rows, columns
    )


@kernel
def _penalised(ratios: Ints, shares: Ints, anywhere: Image, away: Image, doubts: Image) -> Image:
    odds = np.empty(len(ratios), np.uint8)
    for at in range(len(ratios)):
        distance = short(away[at])
        ratio = short(min(ratios[at], short(MAX_ODDS)) - min(short(anywhere[at]), distance))
        # That nothing has changed says little where the walker has the scenery's colour.
        ratio = max(ratio, short(min(shares[at], short(-LEAST_ODDS)) - distance))
        doubted = short(ratio - min(distance, short(doubts[at])))
        odds[at] = 128 + max(doubted, min(ratio, short(0)), short(-MAX_ODDS))
    return odds
