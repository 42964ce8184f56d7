"""The search's kernels against slow twins, and what the search finds."""

from itertools import product

import numpy as np
import pytest

from kinegait.calibration import find_courses
from kinegait.conventions import HEEL, HIP
from kinegait.search import gather_evidence, template_family
from kinegait.search.reading import Reading, place_cycles
from kinegait.search.side_view import CELL, COLUMNS, HEIGHTS, SideView
from kinegait.search.voting import FOOT, SHANK, THIGH, gather, leg_spans, tally, vote
from kinegait.silhouettes import find_passes
from kinegait.simulate import simulate
from kinegait.sources import open_recording


def search(masks):
    silhouettes = next(find_passes(open_recording(masks))).silhouettes
    return gather_evidence(silhouettes, find_courses(silhouettes), template_family())


@pytest.mark.parametrize("seed", range(3))
def test_votes_are_the_evidence_under_either_leg(seed):
    random = np.random.default_rng(seed)
    view = SideView(random.uniform(-1, 1, (len(HEIGHTS), COLUMNS, 5)).astype(np.float32))
    firsts = random.integers(-10, COLUMNS, (4, 2, len(HEIGHTS), 2))
    spans = np.stack([firsts, firsts + random.integers(-5, 50, firsts.shape)], axis=-1).astype(np.int16)
    shifts = np.array([-3, 2])
    columns = np.arange(COLUMNS) - shifts[:, None]
    first, end = np.moveaxis(spans, -1, 0)[..., None, None]
    covered = ((first <= columns) & (columns < end)).any(axis=(1, 3))
    assert vote(view.sums(), spans, shifts) == pytest.approx(
        np.einsum("prsc,rcf->psf", covered, view.evidence), abs=1e-3
    )


def test_spans_reach_from_the_first_cell_in_a_disc_to_the_last():
    points = place_cycles([Reading((one, one), one.stride, 0.6) for one in template_family()[::4]])
    spans = leg_spans(points, np.full(len(points), 0.9), 1.2)
    points = (points - points[..., HIP].real.mean(axis=2)[..., None, None]) / 0.9
    cells = np.add.outer(1j * HEIGHTS, CELL * (np.arange(COLUMNS) + 0.5 - COLUMNS / 2))
    for part, discs in enumerate((THIGH, SHANK + FOOT)):
        inside = np.zeros((*points.shape[:3], *cells.shape), bool)
        for start, end, share, front, radius in discs:
            bone = points[..., end] - points[..., start]
            centre = points[..., start] + bone * (share + 1j * front / abs(bone))
            inside |= abs(cells - centre[..., None, None]) < radius * (1 if start == HEEL else 1.2)
        between = np.maximum.accumulate(inside, -1) & np.maximum.accumulate(inside[..., ::-1], -1)[..., ::-1]
        spanned = (spans[..., part, :1] <= np.arange(COLUMNS)) & (np.arange(COLUMNS) < spans[..., part, 1:])
        assert (spanned != between).sum() < 0.01 * between.sum()


@pytest.mark.parametrize("seed", range(6))
def test_gathering_finds_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    frames, readings, phases, drift_cost, change_cost = 5, 3, 6, 0.3, 0.2
    votes = random.random((frames, readings, phases)).astype(np.float32)
    steps = random.integers(-3, 4, (frames, readings))
    moves = {(0, 0): 0, (0, 1): drift_cost, (0, -1): drift_cost, (1, 0): change_cost, (-1, 0): change_cost}
    paths = []
    for reading, phase, choices in product(range(readings), range(phases), product(moves, repeat=frames - 1)):
        total, path = votes[0, reading, phase], [(reading, phase)]
        for frame, (change, drift) in enumerate(choices, 1):
            if not 0 <= (reading := reading + change) < readings:
                break
            phase = (phase + steps[frame, reading] + drift) % phases
            total += votes[frame, reading, phase] - moves[change, drift]
            path.append((reading, phase))
        else:
            paths.append((total, path))
    total, chosen, path = gather(votes, steps, np.full(frames, drift_cost), change_cost)
    assert (pytest.approx(total), list(zip(chosen, path % phases, strict=True))) == max(paths)


def test_a_tally_is_the_best_gathering_over_the_shifts():
    random = np.random.default_rng(0)
    sums = SideView(random.uniform(-1, 1, (len(HEIGHTS), COLUMNS, 7)).astype(np.float32)).sums()
    spans = np.sort(random.integers(0, COLUMNS, (2, 6, 2, len(HEIGHTS), 2, 2))).astype(np.int16)
    shifts, steps, costs = np.array([-3, 0, 2]), random.integers(0, 3, (2, 3, 7)), np.full(7, 5.0)
    found = tally(sums, spans, shifts, steps, costs)
    for reading, cadence in np.ndindex(2, 3):
        own, tried = steps[reading, cadence], []
        for shift, votes in zip(shifts, vote(sums, spans[reading], shifts).transpose(1, 2, 0), strict=True):
            total, _, path = gather(votes[:, None].copy(), own[:, None], costs / (own.sum() + 1), 0.0)
            tried.append((total, shift, path[-1] - path[0]))
        assert [table[reading, cadence] for table in found] == pytest.approx(max(tried))


@pytest.mark.parametrize(
    "scenario",
    [
        {},
        {"speed_m_s": 0.4},
        {"treadmill": True, "direction": "left"},
        {"running": True},
        {"backwards": True},
    ],
    ids=str,
)
def test_the_votes_find_cadence_stride_and_facing(scenario):
    clip = simulate(**scenario)
    best, *rivals = search(clip.masks)
    cycles = clip.times[-1] / clip.stride_time_s * (-1 if clip.scenario.backwards else 1)
    assert best.cycles == pytest.approx(cycles, abs=0.15)
    assert best.reading.stride == pytest.approx(clip.stride_length_m / 1.75, rel=0.15)
    assert best.course.camera.facing == (1 if clip.scenario.facing == "right" else -1)
    assert best.in_place == clip.scenario.treadmill
    assert any(rival.is_rival_of(best) for rival in rivals)


def test_frames_without_legs_are_outvoted(clip):
    masks = clip.masks.copy()
    masks[30:45, 200:] = masks[::3, 200:] = 0
    assert search(masks)[0].cycles == pytest.approx(clip.times[-1] / clip.stride_time_s, abs=0.15)


@pytest.mark.parametrize("hidden", [slice(50, 85), slice(45, 95)], ids=str)
def test_no_step_is_lost_while_the_legs_are_hidden(hidden):
    clip = simulate(duration_s=4.5, size=(960, 360))
    masks = clip.masks.copy()
    masks[hidden, 200:] = 0
    assert search(masks)[0].cycles == pytest.approx(clip.times[-1] / clip.stride_time_s, abs=0.15)
