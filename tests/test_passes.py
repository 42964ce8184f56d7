"""Which frames of a recording make which passes, and what is refused."""

import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest

from kinegait import InputError, NoWalkError
from kinegait.silhouettes import Silhouettes, find_passes, windows
from kinegait.silhouettes.refusals import Refusal, likeliest
from kinegait.silhouettes.warping import transform
from kinegait.simulate import simulate
from kinegait.sources import Frame, Recording

SIZE = (320, 180)


def recording(images, numbers=None, **fields):
    numbers = range(len(images)) if numbers is None else numbers
    frames = [Frame(number, number / 30, image) for number, image in zip(numbers, images, strict=True)]
    return Recording(lambda: iter(frames), images[0].ndim == 2, **fields)


def spans(images, **options):
    return [tuple(each.silhouettes.frames[[0, -1]]) for each in find_passes(recording(images), **options)]


def filmed(clip):
    return np.array(list(clip.frames()))


def farther(masks, scale, shift):
    """The same walker, smaller and higher in the picture."""
    matrix = np.array([[scale, 0, shift], [0, scale, 20.0]])
    return np.array([cv2.warpAffine(mask, matrix, SIZE) for mask in masks])


@pytest.fixture(scope="module")
def walk():
    return simulate(size=SIZE)


@pytest.fixture(scope="module")
def treadmill():
    return simulate(size=SIZE, treadmill=True, duration_s=8)


@pytest.fixture(scope="module", params=["masks", "video"])
def images(request, walk):
    return walk.masks if request.param == "masks" else filmed(walk)


def test_a_walk_across_is_one_pass(images):
    assert spans(images) == [(0, len(images) - 1)]


def test_there_and_back_is_cut_at_the_turn(images):
    count = len(images)
    found = spans(np.concatenate([images, images[::-1]]))
    np.testing.assert_allclose(found, [(0, count), (count, 2 * count)], atol=3)
    assert found[0][1] < found[1][0]


def test_standing_is_left_out_even_when_it_takes_most_of_the_time(images):
    count, half, wait = len(images), len(images) // 2, 150
    order = [0] * wait + [*range(half)] + [half] * wait + [*range(half, count)]
    expected = [(wait, wait + half), (2 * wait + half, 2 * wait + count)]
    np.testing.assert_allclose(spans(images[order]), expected, atol=6)


def test_missing_frames_stay_gaps(walk):
    numbers = [number for number in range(len(walk.masks)) if not 40 <= number < 50]
    (found,) = find_passes(recording(walk.masks[numbers], numbers))
    assert found.silhouettes.frames.tolist() == numbers


def test_frames_with_the_walker_half_in_view_are_kept():
    masks = simulate(size=SIZE, duration_s=7).masks
    areas = masks.sum(axis=(1, 2))
    half_seen = np.flatnonzero(areas > 0.4 * areas.max())
    ((first, last),) = spans(masks)
    assert first <= half_seen[0] and last >= half_seen[-1]


@pytest.mark.parametrize(("person", "heading"), [(1, 1), (2, -1)])
def test_people_who_cross_are_followed_to_the_end(walk, person, heading):
    both = np.maximum(walk.masks, farther(walk.masks, 0.7, 50)[:, :, ::-1])
    (found,) = find_passes(recording(both), person=person)
    assert len(found.silhouettes.frames) > 0.9 * len(both)
    assert (heading * np.diff(found.silhouettes.origins[::5, 0]) > 0).all()


def test_asking_for_someone_who_is_not_there(walk):
    with pytest.raises(NoWalkError, match="fewer people"):
        spans(walk.masks, person=2)


def test_a_treadmill_video_needs_no_background(treadmill):
    frames = filmed(treadmill)[:90]
    assert spans(frames, background=treadmill.background) == spans(frames) == [(0, 89)]
    with pytest.raises(InputError, match="180 x 320"):
        spans(frames, background=treadmill.background.swapaxes(0, 1))


def test_a_long_pass_comes_in_overlapping_windows(treadmill, monkeypatch):
    monkeypatch.setattr(windows, "MAX_WINDOW_FRAMES", 100)
    monkeypatch.setattr(windows, "MIN_WINDOW_S", 1)
    passes = list(find_passes(recording(treadmill.masks)))
    assert [each.continues for each in passes] == [False, True, True]
    assert [tuple(each.silhouettes.frames[[0, -1]]) for each in passes] == [(0, 99), (70, 169), (140, 239)]


@pytest.mark.parametrize("window_frames", [170, 200, 260])
def test_passes_do_not_depend_on_where_windows_end(images, window_frames, monkeypatch):
    long = np.concatenate([images, images[::-1]] * 2)
    whole = spans(long)
    monkeypatch.setattr(windows, "MAX_WINDOW_FRAMES", window_frames)
    monkeypatch.setattr(windows, "MIN_WINDOW_S", 1)
    joined = []
    for each in find_passes(recording(long)):
        first, last = each.silhouettes.frames[[0, -1]]
        joined.append((joined.pop()[0] if each.continues else first, last))
    np.testing.assert_allclose(joined, whole, atol=3)


def test_passes_come_before_the_recording_is_read_to_its_end(walk):
    def endless():
        for number in range(10**9):
            assert number < 2000
            yield Frame(number, number / 30, walk.masks[min(number, len(walk.masks) - 1)])

    assert next(find_passes(Recording(endless, shows_masks=True))).silhouettes.frames[0] == 0


@pytest.mark.parametrize(("size", "aspect"), [((1280, 720), 1.0), ((960, 540), 1.0), ((240, 360), 8 / 3)])
def test_evidence_maps_back_onto_the_input(clip, size, aspect):
    masks = np.array([cv2.resize(mask, size) for mask in clip.masks[:60]])
    (found,) = find_passes(recording(masks, pixel_aspect=aspect))
    silhouettes = found.silhouettes
    assert silhouettes.scene_size[0] / silhouettes.scene_size[1] == pytest.approx(16 / 9, rel=0.01)
    assert silhouettes.evidence.shape[1] < 350

    rows, columns = np.nonzero(silhouettes.evidence[30] > 0)
    found_points = transform(
        silhouettes.to_picture[30], np.column_stack([columns, rows]) + silhouettes.origins[30]
    )
    true_points = np.argwhere(masks[30] > 127)[:, ::-1]
    # The shanks and the feet, since gaps between an arm and the trunk are filled.
    knee = 0.67 * size[1]
    np.testing.assert_allclose(*(p[p[:, 1] > knee].mean(axis=0) for p in (found_points, true_points)), atol=1)
    assert found.resegment(np.ones_like(silhouettes.evidence, np.uint8)) is silhouettes


def test_an_empty_room_and_a_single_picture_are_refused(walk):
    noise = np.random.default_rng(0).normal(0, 3, (40, *walk.background.shape))
    empty = (walk.background + noise).clip(0, 255).astype(np.uint8)
    with pytest.raises(NoWalkError, match="empty room"):
        spans(empty)
    with pytest.raises(NoWalkError, match="single picture"):
        spans(empty[:1])


def test_walking_at_the_camera_is_refused():
    clip = simulate(size=SIZE, view_angle_deg=0, height_px=80)
    for images in (clip.masks, filmed(clip)):
        with pytest.raises(NoWalkError, match="toward or away"):
            spans(images)


def test_a_crowd_is_refused(walk):
    crowd = np.max([farther(walk.masks, 0.5, shift) for shift in range(0, 200, 40)], axis=0)
    with pytest.raises(NoWalkError, match="crowd"):
        spans(crowd)


def test_a_camera_that_travels_with_the_walker_keeps_them_in_place(treadmill):
    share = treadmill.masks[:90, ..., None] / 255
    sliding = np.array([np.roll(treadmill.background, -2 * index, axis=1) for index in range(90)])
    # Nearer things slide faster, which no turn of the camera explains.
    sliding[:, 120:] = [np.roll(frame[120:], -index, axis=1) for index, frame in enumerate(sliding)]
    frames = (sliding + share * (filmed(treadmill)[:90] - sliding.astype(float))).astype(np.uint8)
    (found,) = find_passes(recording(frames))
    silhouettes = found.silhouettes
    assert len(silhouettes.frames) > 85
    assert np.ptp(silhouettes.origins[:, 0]) < 0.1 * silhouettes.evidence.shape[1]


def test_a_distant_walker_is_refused(walk):
    with pytest.raises(NoWalkError, match="too small"):
        spans(farther(walk.masks, 0.25, 50))


def test_a_recording_without_a_frame_rate_keeps_frame_numbers_as_its_clock(walk):
    frames = [replace(frame, time_s=np.nan) for frame in recording(walk.masks).frames()]
    (found,) = find_passes(Recording(lambda: iter(frames), shows_masks=True))
    np.testing.assert_array_equal(found.silhouettes.clock, found.silhouettes.frames)


def passes_and_warnings(images):
    read = recording(images)
    return [each.silhouettes for each in find_passes(read)], " ".join(read.warnings)


def overlap_with_truth(silhouettes, masks):
    """Intersection over union below the hips, in the input's own pixels."""
    shared = either = 0
    for frame in range(0, len(silhouettes.frames), 3):
        x, y = silhouettes.origins[frame]
        warp = silhouettes.to_picture[frame] @ [[1, 0, x], [0, 1, y], [0, 0, 1]]
        truth = masks[silhouettes.frames[frame]]
        true = cv2.warpPerspective(truth, warp, silhouettes.evidence.shape[:0:-1], flags=cv2.WARP_INVERSE_MAP)
        found, true = (each[len(true) // 2 :] for each in (silhouettes.evidence[frame] > 0, true > 127))
        shared, either = shared + (found & true).sum(), either + (found | true).sum()
    return shared / either


@pytest.mark.parametrize(
    "scenario",
    [
        {"duration_s": 1.1},
        {"stride_heights": 0.2, "duration_s": 2.5},
        {"running": True},
        {"treadmill": True, "duration_s": 3},
        {"treadmill": True, "running": True, "duration_s": 2},
    ],
    ids=["one stride", "shuffle", "running", "treadmill", "running on a treadmill"],
)
def test_the_legs_are_found_with_no_empty_scene(scenario):
    clip = simulate(size=SIZE, **scenario)
    (silhouettes,), warnings = passes_and_warnings(filmed(clip))
    assert len(silhouettes.frames) > 0.95 * len(clip.masks)
    assert overlap_with_truth(silhouettes, clip.masks) > 0.7
    assert not warnings


@pytest.mark.parametrize("floor", [180, 120])
def test_a_bare_backdrop_is_a_still_camera(walk, floor):
    backdrop = np.full_like(walk.background, 180)
    backdrop[130:] = floor
    (silhouettes,), _ = passes_and_warnings(np.array(list(walk.frames(backdrop))))
    assert np.ptp(silhouettes.origins[:, 0]) > SIZE[0] / 2
    assert overlap_with_truth(silhouettes, walk.masks) > 0.7


def test_the_crops_of_legs_alone_hold_the_whole_stride(walk):
    rows = np.flatnonzero(walk.masks.any(axis=(0, 2)))
    (silhouettes,), _ = passes_and_warnings(walk.masks[:, rows[len(rows) * 45 // 100] :])
    assert (silhouettes.evidence[..., [0, -1]] <= 0).all()
    assert len(silhouettes.frames) > 0.95 * len(walk.masks)


@pytest.mark.parametrize(
    ("degrees", "words"), [(90, "its side"), (-90, "its side"), (180, "upside down"), (25, "rolled")]
)
def test_a_turned_picture_is_put_upright_and_keeps_its_own_pixels(walk, images, degrees, words):
    turn = cv2.getRotationMatrix2D((159.5, 89.5), degrees, 1) + np.array([[0, 0, 20], [0, 0, 90]])
    turned, masks = (
        np.array([cv2.warpAffine(each, turn, (360, 360)) for each in some]) for some in (images, walk.masks)
    )
    (silhouettes,), warnings = passes_and_warnings(turned)
    assert words in warnings
    assert overlap_with_truth(silhouettes, masks) > 0.7
    up = np.linalg.inv(turn[:, :2]) @ silhouettes.to_picture[0, :2, :2] @ [0, -1]
    np.testing.assert_allclose(up, [0, -1], atol=0.06)


def test_joined_recordings_give_each_walk():
    clips = [filmed(simulate(size=SIZE, seed=seed, scene_seed=seed, duration_s=2)) for seed in range(3)]
    assert spans(np.concatenate(clips)) == [(0, 59), (60, 119), (120, 179)]


def test_a_jump_cut_splits_the_pass(images):
    found, warnings = passes_and_warnings(np.concatenate([images[:35], images[45:]]))
    assert [each.frames[0] for each in found] == [0, 35]
    assert "split before frames 35" in warnings


def test_frames_that_are_known_to_be_missing_are_no_jump(walk):
    numbers = [*range(35), *range(45, len(walk.masks))]
    read = recording(walk.masks[numbers], numbers)
    assert len(list(find_passes(read))) == 1
    assert not read.warnings


def test_only_one_speed_of_slow_motion_is_kept():
    masks = simulate(size=SIZE, fps=120).masks
    (silhouettes,), warnings = passes_and_warnings(
        np.concatenate([masks[:80:4], masks[80:-80], masks[-80::4]])
    )
    np.testing.assert_allclose(silhouettes.frames[[0, -1]], [20, len(masks) - 140], atol=10)
    assert "speed changes" in warnings


def test_a_child_in_front_of_an_adult_is_the_nearer_one_and_the_adult_is_mentioned(walk):
    floor = np.flatnonzero(walk.masks.any(axis=(0, 2)))[-1]
    shrunk = np.array([[0.55, 0, 130], [0, 0.55, 0.45 * floor + 10]])
    child = np.array([cv2.warpAffine(mask, shrunk, SIZE) for mask in walk.masks[:50]])
    (silhouettes,), warnings = passes_and_warnings(np.maximum(walk.masks[:50], child))
    assert overlap_with_truth(silhouettes, child) > 0.7
    assert "Another person" in warnings


def test_a_helper_alongside_is_not_part_of_the_walker():
    walker, helper = (
        simulate(size=(480, 240), height_px=170, seed=0, start_phase=phase) for phase in (0, 0.27)
    )
    frames = []
    for picture, own, mask, shift in zip(
        walker.frames(), walker.masks, helper.masks, np.linspace(38, -10, len(walker.masks)), strict=False
    ):
        behind = np.roll(mask, (-6, round(shift)), axis=(0, 1)) > 127
        frames.append(np.where((behind & (own < 128))[..., None], np.uint8([40, 170, 220]), picture))
    (silhouettes,), _ = passes_and_warnings(frames)
    assert overlap_with_truth(silhouettes, walker.masks) > 0.75


@pytest.mark.parametrize("cause", ["too_dark", "moving_camera", "no_steps"])
def test_a_refusal_gives_its_cause_to_programs(walk, cause):
    random, frames = np.random.default_rng(0), filmed(walk)
    if cause == "too_dark":
        frames = random.integers(2, 8, frames.shape, dtype=np.uint8)
    elif cause == "moving_camera":
        turns = [
            cv2.getRotationMatrix2D(random.uniform(0, 180, 2), random.uniform(-25, 25), 1.6) for _ in frames
        ]
        frames = [cv2.warpAffine(*pair, SIZE) for pair in zip(frames, turns, strict=True)]
    else:
        frames = [
            cv2.rectangle(walk.background.copy(), (x, 60), (x + 40, 150), (40, 60, 150), -1)
            for x in range(9, 260, 4)
        ]
    with pytest.raises(NoWalkError) as refusal:
        spans(frames)
    assert pickle.loads(pickle.dumps(refusal.value)).cause == cause


def test_two_causes_are_named_when_they_weigh_the_same():
    error = likeliest({Refusal.CROWD: 1.5, Refusal.TOO_SMALL: 1.3, Refusal.NOBODY: 0.9})
    assert error.cause == "crowd"
    assert "may instead be a walker who is too small" in str(error)
    assert "instead" not in str(likeliest({Refusal.CROWD: 2.0, Refusal.TOO_SMALL: 1.3}))


def test_a_segmenter_of_ones_own_is_used_and_checked(walk):
    frames = filmed(walk)
    frames[..., 0] = np.where(walk.masks > 127, 255, frames[..., 0] // 2)
    (found,) = find_passes(recording(frames), segmenter=lambda crop: crop[..., 0] > 200)
    assert overlap_with_truth(found.silhouettes, walk.masks) > 0.95
    with pytest.raises(InputError, match="from 0 to 1"):
        next(find_passes(recording(frames), segmenter=lambda crop: crop[..., 0]))


def test_silhouettes_are_saved_without_the_pictures_unless_asked(walk, tmp_path):
    (silhouettes,), _ = passes_and_warnings(filmed(walk))
    path = tmp_path / "pass.npz"
    silhouettes.save(path)
    assert Silhouettes.load(path).colours is None
    silhouettes.save(path, colours=True)
    np.testing.assert_equal(vars(Silhouettes.load(path)), vars(silhouettes))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        Silhouettes.load(path)


def test_opengait_gets_figures_of_full_height_around_the_middle_column(walk, tmp_path):
    (silhouettes,), _ = passes_and_warnings(walk.masks)
    silhouettes.save_for_opengait(tmp_path / "090.pkl")
    masks = pickle.loads((tmp_path / "090.pkl").read_bytes())
    assert masks.shape == (len(walk.masks), 64, 64) and masks.dtype == np.uint8
    assert masks[:, [0, -1]].any(axis=2).all()
    np.testing.assert_allclose(masks[..., :32].sum(axis=(1, 2)) / masks.sum(axis=(1, 2)), 0.5, atol=0.13)
