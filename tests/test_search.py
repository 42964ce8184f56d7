"""From silhouettes to the legs' first positions: the course, the strikes and the votes."""

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from kinegait.camera import transform
from kinegait.conventions import KNEE, SIDES
from kinegait.evidence import gather_evidence
from kinegait.evidence.voting import depth_maps, vote
from kinegait.floor import CELL, find_course
from kinegait.motion import load_template, place
from kinegait.silhouettes import find_passes
from kinegait.simulate import simulate
from kinegait.sources import open_recording
from kinegait.strikes import find_strikes
from kinegait.strikes.trail import find_trail


def follow(clip):
    silhouettes = next(find_passes(open_recording(clip.masks, 30))).silhouettes
    course = find_course(silhouettes)
    return silhouettes, course, silhouettes.to_picture @ course.to_scene


@pytest.mark.parametrize("scenario", [{}, {"speed_m_s": 0.6, "direction": "left"}, {"treadmill": True}])
def test_strikes_are_where_and_when_the_heels_land(scenario):
    clip = simulate(**scenario)
    _, course, to_picture = follow(clip)
    strikes = find_strikes(course)
    landed = clip.events.query("event == 'heel_strike' and 0.3 < time_s")
    found = abs(strikes.clock - landed[["time_s"]].to_numpy()).argmin(axis=1)
    assert len(found) >= 4
    assert (np.diff(found) == 1).all()
    assert strikes.clock[found] == pytest.approx(landed["time_s"], abs=0.06)
    heels = np.c_[strikes.x[found], 0 * found][:, None]
    pixels = transform(to_picture[landed["frame"].round().astype(int)], heels)[:, 0]
    assert pixels[:, 0] == pytest.approx(landed["x_px"], abs=8)


def test_the_trail_bridges_a_hidden_footprint_and_skips_a_false_one():
    columns = np.arange(220)
    bumps = {20: 1, 50: 1, 80: 1, 96: 0.6, 140: 1, 170: 1, 200: 1}
    profile = sum(height * np.exp(-(((columns - at) / 2) ** 2)) for at, height in bumps.items()) - 0.1
    assert find_trail(profile) * CELL == pytest.approx(np.arange(20, 201, 30) * CELL, abs=0.02)


def plain_vote(depths, samples, moves, radii, steps):
    votes = np.zeros((*samples.shape[:2], len(steps), len(steps)))
    for frame, leg, first, second in np.ndindex(votes.shape):
        x, y = (samples[frame, leg] + steps[first] * moves[0] + steps[second] * moves[1]).T
        depth = map_coordinates(depths[frame], [y, x], order=1, mode="nearest")
        votes[frame, leg, first, second] = np.minimum(depth, radii).sum()
    return votes


def test_the_compiled_vote_matches_its_plain_twin():
    random = np.random.default_rng(0)
    depths = random.normal(size=(4, 12, 15)).astype(np.float32)
    samples, moves = random.uniform(-3, 18, (4, 2, 3, 2)), random.normal(size=(2, 3, 2))
    arguments = depths, samples, moves, np.array([0.3, 0.8, 2.0]), np.linspace(-1, 1, 5)
    assert vote(*arguments) == pytest.approx(plain_vote(*arguments), abs=0.01)


def test_depth_is_measured_from_the_edge():
    evidence = np.full((2, 20, 20), -1, np.float32)
    evidence[:, :, 6:13] = 1
    assert depth_maps(evidence)[1, 8, 4:10] == pytest.approx([-1.5, -0.5, 0.5, 1.5, 2.5, 3.5], abs=0.2)


def test_the_search_moves_the_template_onto_an_odd_walker():
    clip = simulate(stiff_knee="right")
    silhouettes, course, to_picture = follow(clip)
    placement = place(load_template(), find_strikes(course), course.clock)
    names = [f"{side}_{point}_{axis}_px" for side in SIDES for point in ("knee", "ankle") for axis in "xy"]
    true = clip.angles[names].to_numpy()[silhouettes.frames].reshape(-1, 2, 2, 2)

    def miss(points):
        pixels = transform(to_picture[:, None], points[:, :, KNEE : KNEE + 2])
        return min(np.linalg.norm(legs - true, axis=-1).mean() for legs in (pixels, pixels[:, ::-1]))

    assert miss(gather_evidence(course.view, placement).points) < 0.8 * miss(placement.points)
