"""The evidence within a pass, against the simulator's true outline."""

import cv2
import numpy as np
import pytest

import kinegait
from kinegait import NoWalkError
from kinegait.silhouettes import CERTAIN, find_passes
from kinegait.silhouettes.background import exposure_gain, median
from kinegait.silhouettes.bins import COLOURS, SPILL
from kinegait.silhouettes.contrast import as_foreground
from kinegait.silhouettes.matting import enlarge
from kinegait.silhouettes.steadying import camera_motion
from kinegait.silhouettes.warping import corners, transform
from kinegait.silhouettes.windows import thumbnail
from kinegait.simulate import simulate
from kinegait.simulate.hardships import HARDSHIPS, spoil
from kinegait.sources import open_recording

ANGLES = [f"{side}_{joint}_deg" for side in ("left", "right") for joint in ("hip", "knee", "ankle")]


@pytest.fixture(scope="module")
def walk():
    return simulate(seed=3, size=(480, 240), height_px=170, scene_seed=2)


@pytest.fixture(scope="module")
def frames(walk):
    return np.array(list(walk.frames()))


def only_pass(images):
    (found,) = find_passes(open_recording(images, fps=30))
    return found


def cropped(masks, silhouettes):
    """The true coverage, 0 to 1, of each pixel of the crops."""
    size, flags = silhouettes.evidence.shape[:0:-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    places = zip(silhouettes.frames, silhouettes.to_picture, silhouettes.origins, strict=True)
    return np.array(
        [
            cv2.warpPerspective(masks[frame], warp @ [[1, 0, x], [0, 1, y], [0, 0, 1]], size, flags=flags)
            / 255
            for frame, warp, (x, y) in places
        ]
    )


def leg_outline_errors(evidence, truth):
    """By how many pixels the legs' outline is too far out on average, and how far it is off either way."""
    legs = np.s_[:, truth.shape[1] * 6 // 10 :]
    length = np.hypot(*np.gradient(truth[legs], axis=(1, 2))).sum()
    extra, missing = (evidence > 0) & (truth < 0.5), (evidence < 0) & (truth > 0.5)
    return (extra[legs].sum() - missing[legs].sum()) / length, (extra | missing)[legs].sum() / length


def test_the_second_segmentation_finds_the_outline_and_not_the_body_it_was_given(walk, frames):
    found = only_pass(frames)
    truth = cropped(walk.masks, found.silhouettes)
    misplaced = np.roll(truth > 0.5, (2, 3), axis=(1, 2)).astype(np.uint8)
    bias, error = leg_outline_errors(found.resegment(misplaced).evidence, truth)
    assert abs(bias) < 0.15
    assert error < 0.25


def test_a_contact_shadow_that_the_first_fit_took_for_the_foot_is_unlearnt(walk, frames):
    soles = np.roll(walk.masks > 127, 3, axis=1) & (walk.masks < 128)
    soles[:, : np.flatnonzero(walk.masks.any(axis=(0, 2)))[-8]] = False
    found = only_pass(np.where(soles[..., None], 0.6 * frames, frames).astype(np.uint8))
    truth, shadow = (cropped(each, found.silhouettes) > 0.5 for each in (walk.masks, np.uint8(255) * soles))
    assert (found.resegment((truth | shadow).astype(np.uint8)).evidence[shadow] > 0).mean() < 0.3


def test_a_leg_that_the_first_fit_missed_stays_in_the_evidence(walk, frames):
    found = only_pass(frames)
    truth = cropped(walk.masks, found.silhouettes)
    body = (truth > 0.5).astype(np.uint8)
    missed = np.s_[20:30, truth.shape[1] * 7 // 10 :, truth.shape[2] // 2 :]
    body[missed] = 0
    assert (found.resegment(body).evidence[missed][truth[missed] == 1] > 0).mean() > 0.9


@pytest.fixture(scope="module")
def clean_angles(frames):
    return kinegait.extract(frames, fps=30).angles[ANGLES]


@pytest.mark.parametrize("hardship", [name for name in HARDSHIPS if name != "none"])
def test_angles_hold_under_hardship(walk, frames, clean_angles, hardship):
    angles = kinegait.extract(spoil(hardship, frames, walk.masks), fps=30).angles[ANGLES]
    assert angles.notna().all(axis=1).mean() > 0.7
    assert abs(angles - clean_angles).mean().max() < 2.5


@pytest.mark.parametrize("kind", ["masks", "video"])
def test_behind_a_post_the_picture_cannot_tell(walk, frames, kind):
    images = (walk.masks if kind == "masks" else frames).copy()
    post = np.zeros_like(walk.masks)
    images[:, :, 190:206], post[:, :, 190:206] = 0, 255
    silhouettes = only_pass(images).silhouettes
    truth, behind = cropped(walk.masks, silhouettes), cropped(post, silhouettes) == 1
    assert (silhouettes.evidence[behind & (truth > 0.5)] == 0).mean() > 0.95
    assert (silhouettes.evidence[~behind & (truth == 1)] > 0).mean() > 0.95


def test_masks_are_mended_without_moving_the_outline(walk):
    broken = walk.masks.copy()
    rows = np.flatnonzero(broken.any(axis=(0, 2)))
    broken[:, rows[0] + 50 : rows[0] + 55] = 0
    broken[np.random.default_rng(0).random(broken.shape) < 0.004] ^= 255
    silhouettes = only_pass(broken).silhouettes
    evidence, truth = silhouettes.evidence, cropped(walk.masks, silhouettes)
    assert (evidence[truth == 1] > 0).mean() > 0.99
    assert (evidence[truth == 0] > 0).mean() < 0.002
    assert abs(leg_outline_errors(evidence, truth)[0]) < 0.1
    assert evidence.min() == -CERTAIN and evidence.max() == CERTAIN


def test_the_body_does_not_draw_its_own_outline_in_a_muddle(walk, frames):
    cluttered, rows = frames.copy(), np.flatnonzero(walk.masks.any(axis=(0, 2)))
    leaves = np.random.default_rng(0).integers(256, size=(12, 20, 120, 3), dtype=np.uint8)
    cluttered[30:42, rows[-1] - 70 : rows[-1] + 10] = leaves.repeat(4, axis=1).repeat(4, axis=2)
    found = only_pass(cluttered)
    truth = cropped(walk.masks, found.silhouettes)
    evidence = found.resegment((truth > 0.5).astype(np.uint8)).evidence
    shins = np.s_[33:39, truth.shape[1] * 7 // 10 : truth.shape[1] * 9 // 10]
    on_the_body = truth[shins] > 0.5
    beside = ~on_the_body & (np.roll(on_the_body, 6, axis=2) | np.roll(on_the_body, -6, axis=2))
    assert (evidence[shins][on_the_body] > 0).mean() + (evidence[shins][beside] < 0).mean() < 1.3


def test_a_pan_along_level_stripes_is_no_still_camera():
    random = np.random.default_rng(0)
    wall = cv2.resize(random.integers(60, 200, (30, 1, 3), dtype=np.uint8), (600, 180), interpolation=0)
    for x in random.integers(600, size=14):
        cv2.circle(wall, (x, random.integers(180)), 9, (20, 20, 20), cv2.FILLED)
    motion = camera_motion([wall[:, left : left + 320] for left in range(0, 240, 3)])
    assert motion[0, 0, 2] - motion[-1, 0, 2] == pytest.approx(237, abs=2)


def test_a_still_camera_is_left_alone(frames):
    assert (camera_motion(frames) == np.eye(3)).all()


def test_a_turning_camera_is_undone_to_a_fraction_of_a_pixel(frames):
    size, time = frames.shape[2:0:-1], np.arange(len(frames)) - len(frames) // 2
    lens = np.array([[400, 0, size[0] / 2], [0, 400, size[1] / 2], [0, 0, 1]])
    turns = 0.025 * np.sin(np.outer(time, [0.13, 0.07, 0.1]))
    true = np.array([lens @ cv2.Rodrigues(turn)[0] @ np.linalg.inv(lens) for turn in turns])
    shaken = [
        cv2.warpPerspective(*pair, size, borderMode=cv2.BORDER_REPLICATE)
        for pair in zip(frames, true, strict=True)
    ]
    points = (corners(size) + np.divide(size, 2)) / 2
    assert abs(transform(camera_motion(shaken), points) - transform(true, points)).mean() < 0.3


def test_the_median_skips_unusable_samples():
    random = np.random.default_rng(0)
    samples = random.integers(256, size=(13, 9, 70, 3), dtype=np.uint8)
    usable = random.random(samples.shape[:3]) < 0.6
    values = np.where(usable[..., None], samples, np.nan)
    expected = np.nanquantile(values, 0.5, axis=0, method="lower")
    np.testing.assert_array_equal(median(samples, 255 * usable.astype(np.uint8)), expected)


def test_the_fast_thumbnail_and_enlargement_are_opencvs():
    random = np.random.default_rng(0)
    picture = random.integers(256, size=(26, 43, 3), dtype=np.uint8)
    expected = cv2.resize(picture[:24, :40], (10, 6), interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(thumbnail(picture, 4), expected, atol=1)

    odds, told = picture[..., 0].copy(), np.where(picture[..., 1] > 40, 255, 0).astype(np.uint8)
    evidence = np.empty((52, 86), np.int8)
    enlarge(odds, told, 2.0, evidence)
    cells = (2 * (odds - 128.0)).clip(-CERTAIN, CERTAIN) * (told > 0)
    np.testing.assert_allclose(evidence, cv2.resize(cells, (86, 52)), atol=0.51)


def test_a_density_is_the_counts_spread_over_their_neighbours():
    counts = np.random.default_rng(0).poisson(0.1, (3, 2 * COLOURS.size)).astype(np.float32)
    spread = counts.ravel()
    for stride in (np.prod(COLOURS.shape[1:]), COLOURS.shape[2], 1, counts.shape[1]):
        padded = np.pad(spread, stride)
        spread = spread + SPILL * (padded[: -2 * stride] + padded[2 * stride :])
    spread = spread.reshape(counts.shape)
    expected = (spread / (spread.sum(axis=1, keepdims=True) + 10) + 1e-6) / np.tile(COLOURS.volumes, 2)
    np.testing.assert_allclose(COLOURS.density(counts, np.float32([1e-6])), expected, rtol=1e-4)


def test_the_foreground_is_relative_to_the_clearest_things_in_its_frame():
    contrast = np.zeros((3, 20, 30), np.uint8)
    contrast[:2, :, :5], contrast[0, :, 10:15], contrast[1, :, 10:15] = 12, 40, 200
    assert as_foreground(contrast)[:, 0, [0, 10, 20]].tolist() == [[255, 255, 0], [0, 255, 0], [0, 0, 0]]


def test_the_exposure_is_measured_past_the_walker(walk, frames):
    dimmed = (frames[30] * [0.6, 0.7, 0.8]).round().astype(np.uint8)
    gain = exposure_gain(dimmed, walk.background, np.full(dimmed.shape[:2], 255, np.uint8))
    np.testing.assert_allclose(1 / gain, [0.6, 0.7, 0.8], atol=0.01)


@pytest.mark.parametrize(
    ("name", "passes"),
    [("lowres_four_passes_indoor.avi", 4), ("phone_wall_shadow.mp4", 1)],
)
def test_real_footage_has_its_passes(shared_data, name, passes):
    assert len(list(find_passes(open_recording(shared_data / "footage" / "measure" / name)))) == passes


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("footage/refuse/crowd.avi", "crowd"),
        ("footage/refuse/walking_away.mp4", "toward or away"),
        ("casia_a/fyc/90_1", "toward or away"),
    ],
)
def test_real_footage_is_refused_for_the_right_cause(shared_data, path, cause):
    with pytest.raises(NoWalkError, match=cause):
        next(find_passes(open_recording(shared_data / path)))
