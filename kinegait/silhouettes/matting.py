"""The outline to a fraction of a pixel.

A pixel on the outline is a mix of walker and scenery. Any classifier gives it to whichever side
is more varied, which thickens the limbs; unmixing it says how much of it is covered.
"""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Image
from kinegait.silhouettes.model import CERTAIN

# The side of the box that the mask is blurred with. It reaches as far as the outline may move.
BOX = 5
# Video keeps lightness at every pixel, but smears hue over several.
HUE_WEIGHT = 0.25
# In grey levels: the contrast at which unmixing is trusted as much as the classifier.
EVEN_CONTRAST = 10.0


@kernel
def unmix(crop: Image, scenery: Image, mask: Image, blurred: Image, depth: float, evidence: Image) -> None:
    """Redo `evidence` near the outline of `mask`, from the pure colours `depth` pixels either side of it."""
    rows, columns = mask.shape
    for row in range(1, rows - 1):
        for column in range(1, columns - 1):
            share = blurred[row, column]
            if share < 40 or share > 215:
                continue
            inward_x = float(blurred[row, column + 1]) - float(blurred[row, column - 1])
            inward_y = float(blurred[row + 1, column]) - float(blurred[row - 1, column])
            length = np.sqrt(inward_x**2 + inward_y**2)
            if length < 20:
                continue
            inward_x, inward_y = inward_x / length, inward_y / length
            inside = BOX * (share / 255 - 0.5)
            step = max(depth - inside, 1.0)
            in_row, in_column = int(row + step * inward_y + 0.5), int(column + step * inward_x + 0.5)
            step = max(depth + inside, 1.0)
            out_row, out_column = int(row - step * inward_y + 0.5), int(column - step * inward_x + 0.5)
            if min(in_row, out_row, in_column, out_column) < 0:
                continue
            if (
                max(in_row, out_row) >= rows
                or max(in_column, out_column) >= columns
                or not mask[in_row, in_column]
            ):
                continue
            # The scenery behind the pixel lies in the same shadow as that just outside.
            shade = 1.0
            if not mask[out_row, out_column]:
                shade = (_light(crop, out_row, out_column) + 4) / (_light(scenery, out_row, out_column) + 4)
            along, squared, seen_light, pure_light = 0.0, 0.0, 0.0, 0.0
            for channel, weight in enumerate((0.114, 0.587, 0.299)):
                behind = shade * scenery[row, column, channel]
                seen, pure = crop[row, column, channel] - behind, crop[in_row, in_column, channel] - behind
                along, squared = along + weight * seen * pure, squared + weight * pure * pure
                seen_light, pure_light = seen_light + weight * seen, pure_light + weight * pure
            along = HUE_WEIGHT * along + (1 - HUE_WEIGHT) * seen_light * pure_light
            squared = HUE_WEIGHT * squared + (1 - HUE_WEIGHT) * pure_light**2
            covered = min(max(along / (squared + 1e-6), 0.0), 1.0)
            trust = squared / (squared + EVEN_CONTRAST**2)
            evidence[row, column] = trust * CERTAIN * (2 * covered - 1) + (1 - trust) * evidence[row, column]


@kernel
def _light(picture: Image, row: int, column: int) -> float:
    return 0.114 * picture[row, column, 0] + 0.587 * picture[row, column, 1] + 0.299 * picture[row, column, 2]
