"""The legs seen square-on: a few rows of evidence for each frame, about the walker's hips."""

from dataclasses import dataclass

import numpy as np

from kinegait.calibration import Course
from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Image
from kinegait.silhouettes import CERTAIN, Silhouettes

# In body heights. The rows are closest at the feet, which tell most. They span a sprinter's stride.
HEIGHTS = np.array([0.012, 0.03, 0.05, 0.075, 0.105, 0.14, 0.18, 0.22, 0.26, 0.3, 0.345, 0.39, 0.44])
CELL, COLUMNS = 0.01, 120
# A row is straight enough in the picture between this many points.
ROW_POINTS = 5
# Fainter evidence, which is often a shadow, counts in proportion.
CLEAR_EVIDENCE = 0.6
# A frame with less than this share of the usual legs abstains. It would vote for the narrowest pose.
LEAST_AREA = 0.3
# The width of one leg at these rows, in body heights, in clothes of the usual cut.
SHANK_ROWS, SHANK_WIDTH = slice(5, 9), 0.066


@dataclass(frozen=True)
class SideView:
    """evidence: [row, column, frame] from -1 to 1. Frames are last, so that all of them vote at once."""

    evidence: Floats

    def turned_round(self) -> "SideView":
        return SideView(self.evidence[:, ::-1])

    def sums(self) -> Floats:
        """Running sums along the rows, so that the evidence between two columns takes two look-ups."""
        return _running_sums(self.evidence)

    @property
    def areas(self) -> Floats:
        """[frame] how much evidence there is of legs."""
        return np.maximum(self.evidence, 0).sum(axis=(0, 1))

    @property
    def girth(self) -> float:
        """How much wider than usual the legs are, from the frames in which both show."""
        widths = (self.evidence[SHANK_ROWS] > 0).sum(axis=1).mean(axis=0) * CELL / 2
        return float(np.clip(np.percentile(widths, 75) / SHANK_WIDTH, 0.85, 1.35))


def view_side(silhouettes: Silhouettes, course: Course) -> SideView:
    grid = np.add.outer(1j * HEIGHTS, CELL * COLUMNS * np.linspace(-0.5, 0.5, ROW_POINTS))
    grid += 1j * course.camera.slope * grid.real
    pixels = course.view.to_crops(course.advance[:, None] + grid.ravel()).reshape(-1, *grid.shape)
    view = SideView(_read_rows(silhouettes.evidence, pixels, 1 / (CLEAR_EVIDENCE * CERTAIN)))
    areas = view.areas
    view.evidence[..., areas < LEAST_AREA * np.percentile(areas, 75)] = 0
    return view


@kernel
def _read_rows(evidence: Image, pixels: Complexes, gain: float) -> Floats:
    frames, rows, points = pixels.shape
    _, height, width = evidence.shape
    view = np.zeros((rows, COLUMNS, frames), np.float32)
    cells = COLUMNS // (points - 1)
    for frame in range(frames):
        for row in range(rows):
            for piece in range(points - 1):
                start = pixels[frame, row, piece]
                stride = (pixels[frame, row, piece + 1] - start) * (1 / cells)
                for cell in range(cells):
                    pixel = start + (cell + 0.5) * stride
                    # The walker's crop leaves out no part of them, so its rim stands for what lies beyond.
                    x = int(min(max(pixel.real + 0.5, 0), width - 1))
                    y = int(min(max(pixel.imag + 0.5, 0), height - 1))
                    view[row, piece * cells + cell, frame] = min(max(evidence[frame, y, x] * gain, -1), 1)
    return view


@kernel
def _running_sums(evidence: Floats) -> Floats:
    rows, columns, frames = evidence.shape
    sums = np.zeros((rows, columns + 1, frames), np.float32)
    for row, column in np.ndindex(rows, columns):
        before, after, cells = sums[row, column], sums[row, column + 1], evidence[row, column]
        for frame in range(frames):
            after[frame] = before[frame] + cells[frame]
    return sums
