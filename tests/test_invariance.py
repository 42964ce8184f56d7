"""Seeded properties: how a walk was framed does not change its angles, and no mask crashes the extractor."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import cache

import cv2
import numpy as np
import pytest

import kinegait
from kinegait.simulate import simulate

ANGLES = [f"{side}_{joint}_deg" for side in ("left", "right") for joint in ("hip", "knee", "ankle")]
SEEDS = range(3)
FPS = 30


def film(seed, fps=FPS):
    random = np.random.default_rng(seed)
    speed_m_s, start_phase = random.uniform(0.9, 1.5), random.random()
    return simulate(seed=seed, speed_m_s=speed_m_s, start_phase=start_phase, size=(480, 270), fps=fps).masks


@cache
def original(seed):
    masks = film(seed)
    return masks, kinegait.extract(masks, fps=FPS).angles


def difference_deg(angles, expected, columns=ANGLES):
    at_same_times = [np.interp(angles["time_s"], expected["time_s"], expected[name]) for name in ANGLES]
    difference = np.abs(angles[columns].to_numpy().T - at_same_times)
    assert np.isfinite(difference).mean() > 0.9
    return np.nanmean(difference)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mirror_exchanges_the_sides(seed):
    masks, expected = original(seed)
    angles = kinegait.extract(masks[:, :, ::-1], fps=FPS).angles
    assert difference_deg(angles, expected, ANGLES[3:] + ANGLES[:3]) < 0.3
    assert (angles["left_knee_x_px"] + expected["right_knee_x_px"]).mean() == pytest.approx(479, abs=0.3)


@pytest.mark.parametrize(("seed", "scale"), [(0, 0.7), (1, 1.6), (2, 4)])
def test_scale(seed, scale):
    masks, expected = original(seed)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    angles = kinegait.extract([cv2.resize(m, None, None, scale, scale, how) for m in masks], fps=FPS).angles
    assert difference_deg(angles, expected) < 1
    assert ((angles["left_knee_y_px"] + 0.5) / scale - 0.5 - expected["left_knee_y_px"]).abs().mean() < 1


@pytest.mark.parametrize("seed", SEEDS)
def test_shift(seed):
    masks, expected = original(seed)
    down, right = np.random.default_rng(seed).integers(10, 80, 2)
    angles = kinegait.extract(np.pad(masks, [(0, 0), (down, 0), (right, 0)]), fps=FPS).angles
    assert difference_deg(angles, expected) < 1
    assert (angles["left_knee_x_px"] - expected["left_knee_x_px"]).mean() == pytest.approx(right, abs=1)


@pytest.mark.parametrize(("seed", "fps"), [(0, 15), (1, 50), (2, 240)])
def test_frame_rate(seed, fps):
    assert difference_deg(kinegait.extract(film(seed, fps), fps=fps).angles, original(seed)[1]) < 1


def arbitrary_masks(seed):
    """Noise, moving shapes, or a walk that has been cut up, so as to get past the early checks."""
    random = np.random.default_rng(seed)
    if seed % 4 == 0:
        shape = random.integers((1, 8, 8), (60, 120, 160))
        noise = np.array([cv2.blur(random.random(shape[1:]), (1 + seed % 13,) * 2) for _ in range(shape[0])])
        return noise > np.quantile(noise, random.random())
    if seed % 4 == 1:
        masks = np.zeros((random.integers(3, 90), 120, 240), np.uint8)
        for start, step, swing in random.normal(0, 1, (random.integers(1, 5), 3, 4)):
            for time, mask in enumerate(masks):
                ends = (
                    60
                    + 40 * start
                    + 2 * time * step[0] * np.array([1, 0, 1, 0])
                    + 15 * swing * np.sin(time / 4)
                ).astype(int)
                cv2.line(mask, ends[:2], ends[2:], 255, 3 + seed % 23)
        return masks
    masks = original(seed % len(SEEDS))[0].copy()
    for fault in random.choice(len(FAULTS), random.integers(1, 4)):
        masks = FAULTS[fault](masks, random)
    return masks


def span(size, random):
    start = random.integers(size - 1)
    return slice(start, random.integers(start, size) + 1)


def blot(masks, random):
    masks[tuple(span(size, random) if size > 1 else 0 for size in masks.shape)] = random.choice([0, 255])
    return masks


FAULTS = [
    blot,
    lambda masks, random: masks[:: random.integers(2, 9)],
    lambda masks, random: masks[: random.integers(1, len(masks) + 1)],
    lambda masks, random: masks[:, : random.integers(8, masks.shape[1] + 1)],
    lambda masks, random: masks[:, -random.integers(8, masks.shape[1] + 1) :],
    lambda masks, random: masks[:, :, : random.integers(8, masks.shape[2] + 1)],
    lambda masks, random: masks[:, :: random.integers(1, 5), :: random.integers(1, 5)],
    lambda masks, random: np.flip(masks, random.integers(3)),
    lambda masks, random: masks.transpose(0, 2, 1),
    lambda masks, random: masks[np.argsort(np.arange(len(masks)) + random.normal(0, 3, len(masks)))],
    lambda masks, random: masks * (random.random(len(masks)) < random.random())[:, None, None],
    lambda masks, random: masks | np.roll(masks, random.integers(300), axis=random.integers(3)),
]


def survive(seeds):
    """How many of these arbitrary masks gave a result. Anything but a result or a kinegait error raises."""
    results = 0
    for seed in seeds:
        with suppress(kinegait.KinegaitError):
            analysis = kinegait.extract(arbitrary_masks(seed), fps=[None, 5, FPS, 1000][seed // 4 % 4])
            assert analysis.walks and not np.isinf(analysis.angles[ANGLES]).any(axis=None)
            results += 1
    return results


def test_arbitrary_masks_give_a_result_or_a_kinegait_error():
    assert 0 < survive(range(48)) < 48


@pytest.mark.slow
def test_no_kernel_reads_out_of_bounds(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_arbitrary_masks_give_a_result_or_a_kinegait_error"
    result = subprocess.run(
        [sys.executable, "-m", "pytest", test], env=checked, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
