"""The camera's own movement, as a homography from the scene to each picture.

A hand that holds a phone mostly turns it, and a homography undoes a turn at every depth at once.
Pictures are aligned on their edges, since a corridor has long edges but few corners.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image
from kinegait.silhouettes.warping import scaling, shrink, transform, translation

# The finest level has at most this many pixels, and distances below are in those of a level.
MAX_PIXELS = 480 * 272
LEVELS = 4
# One edge point in each of this many cells, or a patterned shirt would outvote a plain room.
CELLS = 900
# In grey levels: what noise leaves of a band-passed picture. An edge needs that slope per pixel.
NOISE = 0.7
TOLERANCE_PX = 0.5
STILL_PX = 0.25
SETTLED_PX = 0.2
STILLNESS_CHECKS = 4
STRIPS = 5
# Agreement that falls below this share of the last frame's calls for a search from the coarsest level.
LOST = 0.93
# And below this share of what it was some frames after the key, for a new key. The very next frames
# agree too well, since a compressed video repeats its noise.
STALE, SETTLING = 0.4, 12
# Unrelated pictures agree less than this.
CHANCE = 0.2
# The weight, in edge points, of the belief that the picture only shifts, rolls and zooms, and of
# the belief that it stays put. They decide what the edges leave open.
RIGIDITY, INERTIA = 1.0, 0.5


def camera_motion(pictures: Sequence[Image] | Image) -> Floats:
    """[picture, 3, 3] homographies from the middle picture to each. A still camera gets exact identities."""
    motion: Floats = np.tile(np.eye(3), (len(pictures), 1, 1))
    key = _Key(_grey(pictures[0]))
    checks = np.linspace(0, len(pictures) - 1, STILLNESS_CHECKS + 1).astype(int)[1:]
    if all(key.is_still_in(_grey(pictures[index])) for index in checks):
        return motion

    to_key: Floats = np.eye(3)
    from_key = to_key
    agreements: list[float] = []
    for index in range(1, len(pictures)):
        grey = _grey(pictures[index])
        enough = LOST * agreements[-1] if agreements else 1.0
        last, (from_key, agreement) = from_key, key.locate(grey, from_key, enough)
        # In a pan the walker stays put, and the search may lock onto them unless it is expected.
        shift = motion[index - 1, :2, 2] - motion[max(index - 2, 0), :2, 2]
        if np.hypot(*shift) * key.to_pixels[0, 0] > 2 * TOLERANCE_PX:
            panned = key.locate(grey, translation(*shift) @ last, 0.0)
            if LOST * panned[1] > agreement:
                from_key, agreement = panned
        motion[index] = from_key @ to_key
        agreements.append(agreement)
        if agreement <= max(STALE * agreements[min(SETTLING, len(agreements) - 1)], CHANCE / 2):
            key, to_key, from_key, agreements = _Key(grey), motion[index], np.eye(3), []
    to_pixels = scaling(*np.divide(pictures[0].shape[1::-1], key.size)) @ key.to_pixels
    motion = to_pixels @ motion @ np.linalg.inv(to_pixels @ motion[len(motion) // 2])
    return motion / motion[:, 2:, 2:]


def _grey(picture: Image) -> Image:
    rows, columns = picture.shape[:2]
    size = (columns // 2, rows // 2) if rows * columns > MAX_PIXELS else (columns, rows)
    return shrink(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size).astype(np.float32)


def _bands(grey: Image) -> Iterator[Image]:
    """Band-passed pictures, which soft shadows leave alone, each half the size of the last."""
    for _ in range(LEVELS):
        yield cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (7, 7))
        grey = cv2.pyrDown(grey)


class _Key:
    """A picture that later ones are compared with, so that errors do not add up frame by frame.

    Its homographies work on coordinates that run from -1 to 1 along the picture's longer side.
    """

    def __init__(self, grey: Image) -> None:
        self.size = columns, rows = grey.shape[::-1]
        half = max(self.size) / 2
        self.to_pixels = np.array([[half, 0, (columns - 1) / 2], [0, half, (rows - 1) / 2], [0, 0, 1]])
        self._frames = [self.to_pixels[:2] / 2**level for level in range(LEVELS)]
        self._edges = [
            _edge_points(band, frame, max(2, round(np.sqrt(band.size / CELLS))))
            for band, frame in zip(_bands(grey), self._frames, strict=True)
        ]

    def is_still_in(self, grey: Image) -> bool:
        edges, band, frame = self._edges[0], next(_bands(grey)), self._frames[0]
        if not len(edges):
            return True
        found, agreement = _align(edges, band, frame, np.eye(3))
        shifts = np.hypot(*(transform(found, edges[:, :2]) - edges[:, :2]).T) * self.to_pixels[0, 0]
        # Level edges agree whatever the pan. Upright ones do not, and a walker hides few strips of them.
        upright = edges[abs(edges[:, 3]) > abs(edges[:, 4])]
        strips = np.floor(STRIPS * upright[:, 0] / 2)
        upright_agreements = [
            _normal_equations(upright[strips == strip], band, frame, found, TOLERANCE_PX)[2]
            for strip in np.unique(strips)
        ]
        agreement = min(agreement, max(upright_agreements, default=1.0))
        return agreement > CHANCE and bool(np.median(shifts) < STILL_PX)

    def locate(self, grey: Image, guess: Floats, enough: float) -> tuple[Floats, float]:
        """The homography from the key to the picture, and the share of the key's edges that agree."""
        bands = _bands(grey)
        finest = next(bands)
        near = _align(self._edges[0], finest, self._frames[0], guess)
        if near[1] >= enough:
            return near
        for edges, band, frame in reversed(
            list(zip(self._edges, [finest, *bands], self._frames, strict=True))
        ):
            guess, agreement = _align(edges, band, frame, guess)
        # At coarse levels the walker seems nearly still and may drag the picture along.
        return (guess, agreement) if LOST * agreement > near[1] else near


@kernel
def _edge_points(band: Image, frame: Floats, cell: int) -> Floats:
    """[point, x | y | value | slope along x | slope along y]: the steepest pixel of each cell."""
    rows, columns = band.shape
    points = np.empty(((rows // cell + 1) * (columns // cell + 1), 5))
    count, border = 0, 3
    for top in range(border, rows - border, cell):
        for left in range(border, columns - border, cell):
            steepest, point = NOISE**2, points[count]
            for row in range(top, min(top + cell, rows - border)):
                for column in range(left, min(left + cell, columns - border)):
                    along_x = (band[row, column + 1] - band[row, column - 1]) / 2
                    along_y = (band[row + 1, column] - band[row - 1, column]) / 2
                    if along_x**2 + along_y**2 > steepest:
                        steepest = along_x**2 + along_y**2
                        point[0], point[1] = (
                            (column - frame[0, 2]) / frame[0, 0],
                            (row - frame[1, 2]) / frame[1, 1],
                        )
                        point[2], point[3], point[4] = band[row, column], along_x, along_y
            count += steepest > NOISE**2
    return points[:count]


# The four ways in which a homography departs from a similarity, on its first eight entries.
_DISTORTIONS = np.array(
    [[1, 0, 0, 0, -1, 0, 0, 0], [0, 1, 0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 0, 0, 1]]
)
_STIFFNESS = RIGIDITY * _DISTORTIONS.T @ _DISTORTIONS
_DAMPING, _SAME = _STIFFNESS + INERTIA * np.eye(8), np.eye(3)


def _align(edges: Floats, band: Image, frame: Floats, guess: Floats) -> tuple[Floats, float]:
    """Gauss-Newton steps on the homography, from a wide tolerance to a narrow one."""
    found, agreement, tolerances = guess, 0.0, [3, 2, 1, 1]
    while tolerances:
        tolerance = tolerances.pop(0)
        normal, pull, agreement = _normal_equations(edges, band, frame, found, tolerance * TOLERANCE_PX)
        pull -= _STIFFNESS @ (found - _SAME).ravel()[:8] + INERTIA * (found - guess).ravel()[:8]
        step = np.zeros(9)
        step[:8] = cv2.solve(normal + _DAMPING, pull[:, None], flags=cv2.DECOMP_CHOLESKY)[1][:, 0]
        found = found + found @ step.reshape(3, 3)
        found /= found[2, 2]
        if abs(step).max() * frame[0, 0] < SETTLED_PX:
            tolerances = [1] if tolerance > 1 else []
    return found, agreement


@kernel
def _normal_equations(
    edges: Floats, band: Image, frame: Floats, homography: Floats, tolerance: float
) -> tuple[Floats, Floats, float]:
    """Each edge point asks, with a weight of at most one, to be moved along its own slope."""
    # The eight slopes of each point, and its miss.
    slopes, weights = np.empty((9, len(edges)), np.float32), np.empty(len(edges), np.float32)
    count, agreeing, total = 0, 0.0, 1e-9
    for index in range(len(edges)):
        x, y, value = edges[index, 0], edges[index, 1], edges[index, 2]
        along_x, along_y = edges[index, 3], edges[index, 4]
        variance = along_x**2 + along_y**2 + (NOISE / TOLERANCE_PX) ** 2
        clarity = (along_x**2 + along_y**2) / variance
        total += clarity
        scale = frame[0, 0] / (homography[2, 0] * x + homography[2, 1] * y + homography[2, 2])
        u = (homography[0, 0] * x + homography[0, 1] * y + homography[0, 2]) * scale + frame[0, 2]
        v = (homography[1, 0] * x + homography[1, 1] * y + homography[1, 2]) * scale + frame[1, 2]
        if not (0 <= u < band.shape[1] - 1 and 0 <= v < band.shape[0] - 1):
            continue
        column, row = int(u), int(v)
        upper_slope = band[row, column + 1] - band[row, column]
        lower_slope = band[row + 1, column + 1] - band[row + 1, column]
        upper = band[row, column] + (u - column) * upper_slope
        lower = band[row + 1, column] + (u - column) * lower_slope
        miss = value - upper - (v - row) * (lower - upper)
        # An edge that has gone leaves the same value, zero, but not the same slope.
        unlike = (along_x - (upper_slope + lower_slope) / 2) ** 2 + (along_y - lower + upper) ** 2
        trust = 1 / (1 + (miss**2 + unlike / 2) / (variance * tolerance**2)) ** 2
        agreeing += clarity * trust
        outward = along_x * x + along_y * y
        slopes[0, count], slopes[1, count], slopes[2, count] = along_x * x, along_x * y, along_x
        slopes[3, count], slopes[4, count], slopes[5, count] = along_y * x, along_y * y, along_y
        slopes[6, count], slopes[7, count] = -outward * x, -outward * y
        slopes[8, count], weights[count] = miss / frame[0, 0], trust / variance
        count += 1
    sums = np.empty((9, 9))
    for first in range(9):
        for second in range(first + 1):
            one, other, product = slopes[first], slopes[second], np.float32(0)
            for point in range(count):
                product += one[point] * other[point] * weights[point]
            sums[first, second] = sums[second, first] = product
    return sums[:8, :8], sums[8, :8], agreeing / total
