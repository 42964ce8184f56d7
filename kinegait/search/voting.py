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
_DISCS = np.array([*THIGH, *SHANK, *FOOT])
_THIGH_DISCS = len(THIGH)
single = np.float32


@kernel
def leg_spans(points: Complexes, statures: Floats, girth: float) -> Ints:
    """[reading, step, leg, row, thigh | lower leg, first | end] the columns that the legs cover.

    `points` are as from `place_cycles`, and `statures` [reading] the view's unit in theirs.
    """
    readings, steps = points.shape[:2]
    spans = np.empty((readings, steps, 2, len(HEIGHTS), 2, 2), np.int16)
    # The legs are last, so that the loops over them vectorise.
    x, y = np.empty((len(POINTS), 2 * steps), single), np.empty((len(POINTS), 2 * steps), single)
    ends = np.empty((len(HEIGHTS), 2, 2, 2 * steps), single)
    for reading in range(readings):
        scale = 1 / (statures[reading] * CELL)
        for step, leg, point in np.ndindex(steps, 2, len(POINTS)):
            hips = (points[reading, step, 0, HIP].real + points[reading, step, 1, HIP].real) / 2
            x[point, 2 * step + leg] = (points[reading, step, leg, point].real - hips) * scale + COLUMNS / 2
            y[point, 2 * step + leg] = points[reading, step, leg, point].imag * scale
        _cover(x, y, girth, ends)
        for step, leg, row, part in np.ndindex(spans.shape[1:5]):
            spans[reading, step, leg, row, part, 0] = ends[row, part, 0, 2 * step + leg] + single(0.5)
            spans[reading, step, leg, row, part, 1] = ends[row, part, 1, 2 * step + leg] + single(0.5)
    return spans


@kernel
def _cover(x: Floats, y: Floats, girth: float, ends: Floats) -> None:
    """Fill [row, part, first | end, leg] from the points [point, leg], all in cells."""
    legs = x.shape[1]
    across, up = np.empty(legs, single), np.empty(legs, single)
    for row, part, leg in np.ndindex(len(HEIGHTS), 2, legs):
        ends[row, part, 0, leg], ends[row, part, 1, leg] = COLUMNS, 0
    for disc in range(len(_DISCS)):
        start, end, share = int(_DISCS[disc, 0]), int(_DISCS[disc, 1]), single(_DISCS[disc, 2])
        front = single(_DISCS[disc, 3] / CELL)
        radius = _DISCS[disc, 4] / CELL * (1 if start == HEEL else girth)
        for leg in range(legs):
            run, rise = x[end, leg] - x[start, leg], y[end, leg] - y[start, leg]
            ahead = front / np.sqrt(run * run + rise * rise)
            across[leg] = x[start, leg] + share * run - ahead * rise
            up[leg] = y[start, leg] + share * rise + ahead * run
        part, lowest, highest = int(disc >= _THIGH_DISCS), min(up) - radius, max(up) + radius
        for row, height in enumerate(HEIGHTS / CELL):
            firsts, lasts = ends[row, part, 0], ends[row, part, 1]
            for leg in range(legs * (lowest < height < highest)):
                square = single(radius**2) - (single(height) - up[leg]) * (single(height) - up[leg])
                half = np.sqrt(square) if square > 0 else single(-1000)
                firsts[leg] = min(firsts[leg], across[leg] - half)
                lasts[leg] = max(lasts[leg], across[leg] + half)


@kernel
def vote(sums: Floats, spans: Ints, shifts: Ints) -> Floats:
    """[pose, shift, frame] the evidence under either leg of each pose.

    `sums` is as from `SideView.sums`, `spans` [pose, leg, row, part, first | end], and `shifts` in columns.
    """
    votes = np.zeros((len(spans), len(shifts), sums.shape[2]), single)
    runs, last = np.zeros((spans[0].size // 2 + 4, 3), np.int64), sums.shape[1] - 1

    def ends(run: int, shift: int) -> tuple[Floats, Floats]:
        row, first, end = runs[run, 0], runs[run, 1] + shift, runs[run, 2] + shift
        return sums[row, min(max(first, 0), last)], sums[row, min(max(end, 0), last)]

    for pose in range(len(spans)):
        count = _runs(spans[pose], runs)
        for number, shift in enumerate(shifts):
            own = votes[pose, number]
            # Four runs at a time, since a loop this short takes longer to start than to finish.
            for run in range(0, count, 4):
                (a, b), (c, d) = ends(run, shift), ends(run + 1, shift)
                (e, f), (g, h) = ends(run + 2, shift), ends(run + 3, shift)
                for at in range(len(own)):
                    own[at] += b[at] - a[at] + d[at] - c[at] + f[at] - e[at] + h[at] - g[at]
    return votes


@kernel
def _runs(spans: Ints, runs: Ints) -> int:
    """Fill [run, row | first | end] with the cells that one pose covers, each once. Empty runs follow."""
    count = 0
    for row in range(spans.shape[1]):
        a, b = _in_order(_span(spans, 0, row, 0), _span(spans, 1, row, 0))
        c, d = _in_order(_span(spans, 0, row, 1), _span(spans, 1, row, 1))
        (a, c), (b, d) = _in_order(a, c), _in_order(b, d)
        b, c = _in_order(b, c)
        covered = -COLUMNS
        for first, end in (a, b, c, d):
            first, covered = max(first, covered), max(end, covered)
            runs[count, 0], runs[count, 1], runs[count, 2] = row, first, end
            count += first < end
    runs[count : count + 4] = 0
    return count


Span = tuple[int, int]


@kernel
def _span(spans: Ints, leg: int, row: int, part: int) -> Span:
    return int(spans[leg, row, part, 0]), int(spans[leg, row, part, 1])


@kernel
def _in_order(one: Span, other: Span) -> tuple[Span, Span]:
    return (one, other) if one[0] <= other[0] else (other, one)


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
    total, reading, phase = single(-np.inf), 0, 0
    for row, at in np.ndindex(readings, phases):
        if totals[frames, row + 1, at + 1] > total:
            total, reading, phase = totals[frames, row + 1, at + 1], row, at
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
    return float(total), chosen, path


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
                costs = drift_costs / (abs(sum(own)) + 1)
                total, _, path = gather(by_frame, own.reshape(-1, 1), costs, 0.0)
                if total > totals[reading, cadence]:
                    totals[reading, cadence], best_shifts[reading, cadence] = total, shifts[shift]
                    moves[reading, cadence] = path[-1] - path[0]
    return totals, best_shifts, moves
