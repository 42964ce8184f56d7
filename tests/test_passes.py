"""Which frames of a recording make which passes, and what is refused."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from kinegait import InputError, NoWalkError
from kinegait.camera import transform
from kinegait.silhouettes import find_passes, windows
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
