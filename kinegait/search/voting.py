"""The hot loops of the search: each frame's votes for a pair of legs, and their gathering over the pass."""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, POINTS, TOE, Complexes, Floats, Ints
from kinegait.search.side_view import CELL, COLUMNS, HEIGHTS

# A leg is a chain of discs: (from point, to point, share of the way, distance in front, radius), in body
# heights.
THIGH = [(HIP, KNEE, share, 0.004, 0.056 - 0.021 * share) for share in np.linspace(0.1, 1, 7)]
SHANK = [(KNEE, ANKLE, share, -0.003, 0.036 - 0.011 * share) for share in np.linspace(0.1, 1, 9)]
FOOT = [
    (HEEL, TOE, share, 0.024 - 0.008 * share, 0.024 - 0.007 * share) for share in np.linspace(0.15, 1.3, 6)
]
_STARTS, _ENDS, _SHARES, _FRONTS, _RADII = np.transpose([*THIGH, *SHANK, *FOOT])
_BONES, _BONE_OF_DISC = np.unique(np.column_stack([_STARTS, _ENDS]).astype(int), axis=0, return_inverse=True)
# [point, then the front of each bone, disc] what makes up the disc's centre.
_PLACES = np.vstack(
    [
        np.equal.outer(range(len(POINTS)), _STARTS) * (1 - _SHARES)
        + np.equal.outer(range(len(POINTS)), _ENDS) * _SHARES,
        np.equal.outer(range(len(_BONES)), _BONE_OF_DISC.ravel()) * _FRONTS,
    ]
)


def leg_spans(points: Complexes, girth: float) -> Ints:
    """[..., row, thigh | lower leg, first | end] the columns that legs [..., point] cover."""
    flat = points.reshape(-1, len(POINTS))
    bones = flat[:, _BONES[:, 1]] - flat[:, _BONES[:, 0]]
    centres = np.hstack([flat, 1j * bones / abs(bones)]) @ _PLACES
    radii = _RADII * np.where(_STARTS == HEEL, 1, girth)
    spans = _spans(centres / CELL + COLUMNS / 2, radii / CELL, len(THIGH), HEIGHTS / CELL)
    return spans.reshape(*points.shape[:-1], *spans.shape[1:])


@kernel
def _spans(centres: Complexes, radii: Floats, thigh_discs: int, heights: Floats) -> Ints:
    spans = np.zeros((len(centres), len(heights), 2, 2), np.int16)
    spans[..., 0] = 30000
    for leg in range(len(centres)):
        for disc in range(len(radii)):
            x, y, part = centres[leg, disc].real, centres[leg, disc].imag, int(disc >= thigh_discs)
            for row in range(len(heights)):
                if abs(heights[row] - y) < radii[disc]:
                    half = np.sqrt(radii[disc] ** 2 - (heights[row] - y) ** 2)
                    spans[leg, row, part, 0] = min(spans[leg, row, part, 0], int(x - half + 0.5))
                    spans[leg, row, part, 1] = max(spans[leg, row, part, 1], int(x + half + 0.5))
    return spans


@kernel
def vote(sums: Floats, spans: Ints, shifts: Ints) -> Floats:
    """[pose, shift, frame] the evidence under either leg of each pose.

    `sums` is as from `SideView.sums`, `spans` [pose, leg, row, part, first | end], and `shifts` in columns.
    """
    poses, legs, rows, parts, _ = spans.shape
    last, frames = sums.shape[1] - 1, sums.shape[2]
    votes = np.zeros((poses, len(shifts), frames), np.float32)
    firsts, ends = np.empty((2, legs * parts), np.int64)
    for pose in range(poses):
        for row in range(rows):
            count = 0
            for leg in range(legs):
                for part in range(parts):
                    first, end = spans[pose, leg, row, part, 0], spans[pose, leg, row, part, 1]
                    if first < end:
                        place = count
                        while place > 0 and firsts[place - 1] > first:
                            firsts[place], ends[place] = firsts[place - 1], ends[place - 1]
                            place -= 1
                        firsts[place], ends[place] = first, end
                        count += 1
            # Spans that overlap are joined, so that no cell votes twice.
            index = 0
            while index < count:
                first, end = firsts[index], ends[index]
                index += 1
                while index < count and firsts[index] <= end:
                    end = max(end, ends[index])
                    index += 1
                for shift in range(len(shifts)):
                    left = np.uint32(min(max(first + shifts[shift], 0), last))
                    right = np.uint32(min(max(end + shifts[shift], 0), last))
                    for frame in range(frames):
                        votes[pose, shift, frame] += sums[row, right, frame] - sums[row, left, frame]
    return votes


@kernel
def gather(votes: Floats, steps: Ints, drift_costs: Floats, change_cost: float) -> tuple[float, Ints, Ints]:
    """The best total of votes [frame, reading, phase] along a path, and the path's readings and phases.

    A reading expects the phase to move on by `steps` [frame, reading] into each frame. At `drift_costs`
    [frame] the path may gain or lose one more, and at `change_cost` pass to the next reading either way. Its
    phases go on past a whole cycle.
    """
    frames, readings, phases = votes.shape
    # With a margin all round: the phases wrap, and the readings end.
    totals = np.full((frames + 1, readings + 2, phases + 2), -np.inf, np.float32)
    totals[0] = 0
    drifts, change = drift_costs.astype(np.float32), np.float32(change_cost)
    best = np.empty(2 * phases, np.float32)
    for frame in range(frames):
        for reading in range(readings):
            lower, same, higher = (
                totals[frame, reading],
                totals[frame, reading + 1],
                totals[frame, reading + 2],
            )
            for phase in range(phases):
                drifted = max(same[phase], same[phase + 2]) - drifts[frame]
                changed = max(lower[phase + 1], higher[phase + 1]) - change
                best[phase] = best[phase + phases] = max(same[phase + 1], max(drifted, changed))
            moved, now = best[phases - steps[frame, reading] % phases :], totals[frame + 1, reading + 1]
            for phase in range(phases):
                now[phase + 1] = moved[phase] + votes[frame, reading, phase]
            now[0], now[-1] = now[-2], now[1]

    chosen, path = np.empty((2, frames), np.int64)
    reading, phase = divmod(totals[frames, 1:-1, 1:-1].argmax(), phases)
    total = totals[frames, reading + 1, phase + 1]
    for frame in range(frames - 1, -1, -1):
        chosen[frame], path[frame] = reading, phase
        phase -= steps[frame, reading]
        before, row, at = totals[frame], reading + 1, phase % phases + 1
        drifted = max(before[row, at - 1], before[row, at + 1]) - drifts[frame]
        changed = max(before[row - 1, at], before[row + 1, at]) - change
        if drifted > before[row, at] and drifted >= changed:
            phase += 1 if before[row, at + 1] > before[row, at - 1] else -1
        elif changed > before[row, at]:
            reading += 1 if before[row + 1, at] > before[row - 1, at] else -1
    return total, chosen, path


@kernel
def tally(
    sums: Floats, spans: Ints, shifts: Ints, steps: Ints, drift_costs: Floats
) -> tuple[Floats, Ints, Ints]:
    """For each [reading, cadence]: the best total of votes, its shift, and how far its phase moves on.

    `spans` and `steps` are as for `vote` and `gather`, for each [reading] and [reading, cadence, frame]. A
    phase that runs at twice the rate of its steps costs the mean of `drift_costs` [frame].
    """
    totals = np.full(steps.shape[:2], -np.inf)
    best_shifts, moves = np.zeros(totals.shape, np.int64), np.zeros(totals.shape, np.int64)
    for reading in range(len(spans)):
        votes = vote(sums, spans[reading], shifts)
        for shift in range(len(shifts)):
            by_frame = np.ascontiguousarray(votes[:, shift].T).reshape(-1, 1, len(votes))
            for cadence in range(steps.shape[1]):
                own = steps[reading, cadence]
                total, _, path = gather(by_frame, own.reshape(-1, 1), drift_costs / (abs(own.sum()) + 1), 0.0)
                if total > totals[reading, cadence]:
                    totals[reading, cadence], best_shifts[reading, cadence] = total, shifts[shift]
                    moves[reading, cadence] = path[-1] - path[0]
    return totals, best_shifts, moves
