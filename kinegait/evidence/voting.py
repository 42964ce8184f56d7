"""Votes for two free parameters of a limb's placement."""

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats

# In cells. A limb further from the silhouette than this is simply not there.
FARTHEST = 4.0


def depth_maps(evidence: Floats) -> Floats:
    """How many cells each cell lies inside the silhouette, negative outside, [frame, row, column].

    What the picture cannot tell counts as inside, since a limb may be there.
    """
    # Each frame's last row is repeated so that stacking them, for a single call, joins no two.
    inside = np.pad(evidence >= 0, ((0, 0), (0, 4), (0, 0)), mode="edge")
    inside[:, -2:] = False
    stacked = inside.reshape(-1, inside.shape[2]).view(np.uint8)
    depth = cv2.distanceTransform(stacked, cv2.DIST_L2, 3) - cv2.distanceTransform(
        1 - stacked, cv2.DIST_L2, 3
    )
    depth = depth.reshape(inside.shape)[:, : evidence.shape[1]]
    # Distances run between cell centres; the grey level of an edge cell says where in it the edge is.
    return np.maximum(np.where(abs(depth) < 1, 0.5 * evidence, depth - 0.5 * np.sign(depth)), -FARTHEST)


@kernel
def vote(depths: Floats, samples: Floats, moves: Floats, radii: Floats, steps: Floats) -> Floats:
    """Accumulators [frame, leg, first parameter, second parameter].

    A limb is a few discs: `samples` [frame, leg, disc, xy] in cells, with their `radii`. A unit of
    each parameter shifts them by `moves` [parameter, disc, xy], and each is tried at all `steps`.
    A disc votes its depth in the silhouette, up to the depth at which it fits.
    """
    frames, legs, discs, _ = samples.shape
    _, rows, columns = depths.shape
    votes = np.zeros((frames, legs, len(steps), len(steps)))
    for frame in range(frames):
        depth = depths[frame]
        for leg in range(legs):
            for disc in range(discs):
                x0, y0 = samples[frame, leg, disc, 0], samples[frame, leg, disc, 1]
                first_x, first_y = moves[0, disc, 0], moves[0, disc, 1]
                second_x, second_y = moves[1, disc, 0], moves[1, disc, 1]
                radius = radii[disc]
                for i in range(len(steps)):
                    for j in range(len(steps)):
                        x = min(max(x0 + steps[i] * first_x + steps[j] * second_x, 0.0), columns - 1.001)
                        y = min(max(y0 + steps[i] * first_y + steps[j] * second_y, 0.0), rows - 1.001)
                        column, row = np.uint32(x), np.uint32(y)
                        right, up = x - column, y - row
                        below = (1 - right) * depth[row, column] + right * depth[row, column + 1]
                        above = (1 - right) * depth[row + 1, column] + right * depth[row + 1, column + 1]
                        votes[frame, leg, i, j] += min((1 - up) * below + up * above, radius)
    return votes
