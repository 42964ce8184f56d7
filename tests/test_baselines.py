"""The HumanID baseline and the gait energy image."""

import numpy as np
import pytest

from kinegait import NoWalkError
from kinegait.evaluation.baselines import (
    NormalisedWalk,
    energy_image,
    energy_similarity,
    humanid_similarity,
    normalise_walk,
)
from kinegait.simulate import simulate
from kinegait.sources import open_recording


def plain_similarity(probe, gallery):
    """Equations 1 and 2 of Sarkar and Liu, as means over the period."""
    length = min(probe.period, len(gallery.silhouettes))
    best = []
    for start in range(0, len(probe.silhouettes) - length + 1, length):
        stride = probe.silhouettes[start : start + length]
        shifts = range(len(gallery.silhouettes) - length + 1)
        windows = (gallery.silhouettes[shift : shift + length] for shift in shifts)
        best.append(
            max(((stride & w).sum(axis=(1, 2)) / (stride | w).sum(axis=(1, 2))).mean() for w in windows)
        )
    return np.median(best)


@pytest.fixture(scope="module")
def walk(clip):
    return normalise_walk(open_recording(clip.masks))


def test_packed_correlation_matches_its_plain_twin():
    random = np.random.default_rng(0)
    walks = [NormalisedWalk(random.random((frames, 128, 88)) < 0.3, 7) for frames in (23, 15, 30)]
    gallery = [*walks, NormalisedWalk(walks[0].silhouettes[:4], 4)]
    expected = [[plain_similarity(probe, other) for other in gallery] for probe in walks]
    assert humanid_similarity(walks, gallery) == pytest.approx(np.array(expected))


def test_silhouettes_are_128_high_and_centred_on_the_torso(walk):
    assert walk.silhouettes.shape[1:] == (128, 88)
    assert walk.silhouettes[:, :2].any(axis=(1, 2)).all() and walk.silhouettes[:, -2:].any(axis=(1, 2)).all()
    assert np.nonzero(walk.silhouettes[:, :64])[2].mean() == pytest.approx(43.5, abs=0.5)


def test_period_is_the_stride(walk, clip):
    assert walk.period == pytest.approx(clip.stride_time_s * 30, abs=1.5)


def test_em_segments_a_video_as_its_masks_show(walk, clip_video):
    segmented = normalise_walk(open_recording(clip_video))
    assert humanid_similarity([segmented], [walk])[0, 0] > 0.75
    assert abs(segmented.period - walk.period) <= 1


@pytest.mark.parametrize("similarity", [humanid_similarity, energy_similarity])
def test_the_same_person_is_closer_at_another_size_and_heading_the_other_way(walk, similarity):
    again, other = (simulate(seed=seed, direction="left", height_px=150, start_phase=0.6) for seed in (0, 1))
    same, different = similarity([walk], [normalise_walk(open_recording(c.masks)) for c in (again, other)])[0]
    assert same > different


def test_energy_image_averages_whole_steps_only():
    frames = np.zeros((7, 128, 88), bool)
    frames[::3] = True
    assert energy_image(NormalisedWalk(frames, 6)) == pytest.approx(1 / 3)


def test_an_empty_scene_is_refused(clip):
    with pytest.raises(NoWalkError):
        normalise_walk(open_recording(np.repeat(clip.background[None], 5, axis=0)))
