"""The type in the middle checks what it is given, and comes back from a saved result."""

from dataclasses import replace

import numpy as np
import pytest

import kinegait


@pytest.fixture(scope="module")
def walk(clip, true_analysis):
    return true_analysis(clip).trajectories[0]


def test_swapping_exchanges_the_sides(walk):
    swapped = replace(walk, side_confidence=0.25).swapped()
    assert swapped.side_confidence == 0.75
    for name in ("angles_deg", "points", "pixels"):
        np.testing.assert_array_equal(getattr(swapped, name)[:, 0], getattr(walk, name)[:, 1])


def test_it_keeps_its_own_arrays(walk):
    lean = np.zeros(len(walk))
    upright = replace(walk, lean_deg=lean)
    lean += 1
    assert not upright.lean_deg.any()
    with pytest.raises(ValueError, match="read-only"):
        upright.lean_deg[0] = 1


@pytest.mark.parametrize("name", ["clock", "angles_deg", "facing", "gait", "side_confidence"])
def test_nonsense_is_refused(name, walk):
    wrong = {"clock": walk.clock[::-1], "angles_deg": walk.angles_deg[:, 0], "side_confidence": 2}
    with pytest.raises(ValueError, match=name):
        replace(walk, **{name: wrong.get(name, "up")})


def test_a_result_of_format_1_gives_trajectories(shared_data):
    analysis = kinegait.load(shared_data / "stored_v1/results/visit")
    (walk,) = analysis.trajectories
    assert (walk.model, walk.gait, walk.backwards) == ("0.1.0", "walking", False)
    assert np.isnan(walk.uncertainty_deg).all()
    assert np.nanmin(walk.points[..., 1]) == pytest.approx(0, abs=0.03)
    np.testing.assert_array_equal(walk.angles_deg[:, 1, 1], analysis.angles["right_knee_deg"][2:119])
