"""However silhouettes and frames were stored, the same pictures come out."""

import io
import os
import pickle
import shutil
import struct
import tarfile
import tracemalloc
import zipfile
import zlib

import cv2
import numpy as np
import pandas as pd
import PIL.Image
import pytest

import kinegait
from kinegait import InputError
from kinegait.simulate import simulate
from kinegait.sources import open_recording, read_background


@pytest.fixture(scope="module")
def small():
    return simulate(size=(160, 90), fps=15, duration_s=1)


@pytest.fixture(scope="module")
def masks(small):
    return small.masks > 127


@pytest.fixture(scope="module")
def scenes(small):
    return np.stack(list(small.frames()))


def pictures(source):
    return np.stack([frame.image for frame in open_recording(source).frames()])


def assert_shows(source, masks, tolerance=0.0):
    assert open_recording(source).shows_masks
    assert ((pictures(source) > 127) != masks).sum() <= tolerance * masks.sum()


def save_frames(folder, images, pattern="{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(images):
        image = image if isinstance(image, PIL.Image.Image) else PIL.Image.fromarray(image)
        image.save(folder / pattern.format(number))
    return folder


def grey(mask):
    return mask.astype(np.uint8) * 255


def with_palette(mask):
    image = PIL.Image.fromarray(mask.astype(np.uint8))
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


def labelled(mask):
    return (mask * (1 + np.arange(len(mask))[:, None] // 8)).astype(np.uint8)


MASK_STYLES = {
    "0/255": grey,
    "0/1": lambda mask: mask.astype(np.uint8),
    "1-bit": lambda mask: mask,
    "16-bit": lambda mask: mask.astype(np.uint16) * 65535,
    "16-bit 0/1": lambda mask: mask.astype(np.uint16),
    "palette": with_palette,
    "body parts": labelled,
    "rgb": lambda mask: np.dstack([grey(mask)] * 3),
    "opaque rgba": lambda mask: np.dstack([grey(mask)] * 3 + [grey(mask | True)]),
    "black on clear": lambda mask: np.dstack([grey(mask & False)] * 3 + [grey(mask)]),
    "white with alpha": lambda mask: np.dstack([grey(mask | True), grey(mask)]),
    "black on white": lambda mask: grey(~mask),
    "0 on 1": lambda mask: (~mask).astype(np.uint8),
}


@pytest.mark.parametrize("style", MASK_STYLES)
def test_mask_styles(style, masks, tmp_path):
    assert_shows(save_frames(tmp_path, map(MASK_STYLES[style], masks)), masks)


@pytest.mark.parametrize("suffix", ["PNG", "jpg", "JPEG", "Bmp", "tif", "TIFF", "pgm", "webp"])
def test_picture_formats(suffix, masks, tmp_path):
    assert_shows(save_frames(tmp_path, map(grey, masks), "frame{}." + suffix), masks, tolerance=0.002)


@pytest.mark.parametrize("blur_px", [0.5, 0.8])
def test_soft_edges_stay_soft(blur_px, small):
    soft = np.stack([cv2.GaussianBlur(mask, None, blur_px) for mask in small.masks])
    assert open_recording(soft).shows_masks
    assert np.abs(pictures(soft).astype(int) - soft).max() <= 1


def test_grey_and_dark_scenes_are_not_masks(small, scenes):
    before_a_curtain = np.stack(list(small.frames(np.zeros_like(small.background))))
    for frames in (scenes[..., 1], scenes // 10, before_a_curtain, scenes[..., 1].astype(np.uint16) * 16):
        assert not open_recording(frames).shows_masks
    assert (
        np.abs(pictures(scenes[..., 1].astype(np.uint16) * 16)[..., 0] - scenes[..., 1].astype(int)).max()
        <= 1
    )


@pytest.mark.parametrize("bars", [((0, 0), (200, 200)), ((120, 120), (0, 0))])
@pytest.mark.parametrize("level", [0, 255])
def test_bars_do_not_make_a_bright_scene_a_mask(scenes, masks, bars, level):
    bright = 150 + scenes[..., 1] // 4
    assert not open_recording(np.pad(bright, ((0, 0), *bars), constant_values=level)).shows_masks
    assert open_recording(np.pad(masks, ((0, 0), *bars))).shows_masks


def test_numbers_come_from_the_names_and_gaps_stay(masks, tmp_path):
    shown = masks.copy()
    shown[:2] = False
    folder = save_frames(tmp_path / "pasó 歩く 10:30", map(grey, shown), "007-nm-01-{}-cam2.png")
    (folder / "007-nm-01-5-cam2.png").unlink()
    for stray in ("Thumbs.db", ".DS_Store", "._007-nm-01-3-cam2.png", "notes.txt"):
        (folder / stray).write_text("stray")
    recording = open_recording(folder, fps=20)
    frames = list(recording.frames())
    numbers = sorted([frame.number for frame in frames] + list(recording.repeats))
    assert numbers == [number for number in range(len(masks)) if number != 5]
    for frame in frames:
        assert frame.time_s == frame.number / 20
        assert np.array_equal(frame.image, grey(shown[frame.number]))
    assert recording.warnings == []


def test_time_is_never_guessed(masks):
    assert all(np.isnan(frame.time_s) for frame in open_recording(masks).frames())


def test_damaged_and_foreign_pictures_are_left_out_with_a_warning(masks, tmp_path):
    save_frames(tmp_path, map(grey, masks))
    save_frames(tmp_path, [grey(masks[0])], "background.png")
    (tmp_path / "0.png").write_bytes(b"")
    (tmp_path / "4.png").write_bytes((tmp_path / "4.png").read_bytes()[:100])
    recording = open_recording(tmp_path)
    assert [frame.number for frame in recording.frames()] == [1, 2, 3, *range(5, len(masks))]
    assert "background.png" in recording.warnings[0] and "0.png, 4.png" in recording.warnings[1]


@pytest.mark.parametrize(
    "patterns", [("left{}.png", "right{}.png"), ("1-{}.png", "2-{}.png"), ("{}.png", "{}.jpg")]
)
def test_two_walks_in_one_folder_are_refused(patterns, masks, tmp_path):
    for pattern in patterns:
        save_frames(tmp_path, map(grey, masks), pattern)
    with pytest.raises(InputError, match="more than one series"):
        open_recording(tmp_path)


def test_mixed_sizes_are_refused(masks, tmp_path):
    save_frames(tmp_path, [grey(masks[0]), grey(masks[1]), grey(masks[2])[:50]])
    with pytest.raises(InputError, match="Frame 2 is 160 x 50 pixels"):
        pictures(tmp_path)


def test_photographs_are_turned_upright(masks, tmp_path):
    exif = PIL.Image.Exif()
    exif[PIL.Image.ExifTags.Base.Orientation] = 6
    for number, mask in enumerate(masks):
        PIL.Image.fromarray(np.rot90(grey(mask))).save(tmp_path / f"{number}.jpg", exif=exif, quality=95)
    assert_shows(tmp_path, masks)


@pytest.mark.parametrize("name", ["walk.gif", "walk.tif"])
def test_many_frames_in_one_picture_file(name, masks, tmp_path):
    first, *rest = (PIL.Image.fromarray(grey(mask)) for mask in masks)
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=70)
    assert_shows(tmp_path / name, masks)


def test_archives_are_read_in_place(masks, tmp_path):
    folder = save_frames(tmp_path / "walk", map(grey, masks))
    with tarfile.open(tmp_path / "walk.tar.gz", "w:gz") as archive:
        archive.add(folder, "./walk")
    with zipfile.ZipFile(tmp_path / "walk.ZIP", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"../../walk\\{file.name}")
        archive.writestr("__MACOSX/walk/._0.png", "stray")
    with zipfile.ZipFile(tmp_path / "nested.zip", "w") as archive:
        archive.write(tmp_path / "walk.tar.gz", "set/001.tar.gz")
    before = sorted(tmp_path.rglob("*"))
    for name in ("walk.tar.gz", "walk.ZIP", "nested.zip", "nested.zip/set/001.tar.gz/walk"):
        assert_shows(tmp_path / name, masks)
    assert sorted(tmp_path.rglob("*")) == before


ARRAY_STYLES = {
    "bool": lambda masks: masks,
    "int64": lambda masks: masks.astype(np.int64),
    "float16": lambda masks: masks.astype(np.float16),
    "float to 255": lambda masks: masks * 255.0,
    "NaN ground": lambda masks: np.where(masks, 1, np.nan),
    "big-endian": lambda masks: (masks * 300).astype(">u2"),
    "channel last": lambda masks: masks[..., None],
    "channel first": lambda masks: masks[:, None],
    "three channels": lambda masks: np.stack([grey(masks)] * 3, axis=-1),
    "by column": np.asfortranarray,
}


@pytest.mark.parametrize("style", ARRAY_STYLES)
def test_array_styles(style, masks, tmp_path):
    array = ARRAY_STYLES[style](masks)
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", fps=15, anything=array)
    for source in (array, list(array), tmp_path / "a.npy", tmp_path / "a.npz"):
        assert_shows(source, masks)


def test_colour_arrays_are_rgb(scenes):
    assert np.array_equal(pictures(scenes[..., ::-1]), scenes)
    assert np.array_equal(pictures(scenes[..., ::-1] / 255), scenes)


def transposed(frames):
    return np.moveaxis(np.moveaxis(frames, 0, 2).copy(), 2, 0)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("container", [np.array, list, np.asfortranarray, transposed])
def test_opengait_pickles(protocol, container, masks, tmp_path):
    (tmp_path / "090.pkl").write_bytes(pickle.dumps(container(grey(masks)), protocol))
    assert_shows(tmp_path / "090.pkl", masks)


def test_nothing_but_arrays_is_unpickled(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    objects = np.full((1, 9, 9), MakesAFolder())
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(MakesAFolder()))
    (tmp_path / "b.pkl").write_bytes(pickle.dumps(objects))
    np.save(tmp_path / "c.npy", objects)
    np.savez(tmp_path / "d.npz", objects)
    for name in ("a.pkl", "b.pkl", "c.npy", "d.npz"):
        with pytest.raises(InputError):
            pictures(tmp_path / name)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("content", [b"", b"not what the name says"])
@pytest.mark.parametrize("suffix", ["mp4", "gif", "png", "tif", "npy", "npz", "pkl", "zip", "tar.gz", "docx"])
def test_empty_and_corrupt_files_are_named(suffix, content, tmp_path, capfd):
    (tmp_path / f"bad.{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.{suffix}"):
        pictures(tmp_path / f"bad.{suffix}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.tar.gz"])
def test_truncated_files_are_named(name, masks, tmp_path):
    np.save(tmp_path / "a.npy", masks)
    np.savez(tmp_path / "a.npz", masks)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.npy", "a.npy")
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match=name):
        pictures(tmp_path / name)


@pytest.mark.parametrize(
    "array", [np.zeros((90, 160)), np.zeros((0, 90, 160)), np.zeros((5, 9, 9), str), None]
)
def test_arrays_of_another_shape_or_type_are_refused(array):
    with pytest.raises(InputError, match="frames x height x width"):
        open_recording(array)


def png_claiming(side):
    data = bytearray(cv2.imencode(".png", np.zeros((9, 9), np.uint8))[1])
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def npy_claiming(*shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return file.getvalue()


def tar_claiming(size):
    member = tarfile.TarInfo("1.png")
    member.size = size
    return member.tobuf()


OVERSIZED = {
    "large.png": png_claiming(9000),
    "huge.png": png_claiming(60000),
    "wide.npy": npy_claiming(10, 50000, 50000),
    "long.npy": npy_claiming(10**9, 64, 64),
    "heavy.npy": npy_claiming(10**6, 4000, 4000),
    "heavy.tar": tar_claiming(2**32),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_inputs_are_refused_from_their_headers(name, tmp_path):
    (tmp_path / name).write_bytes(OVERSIZED[name])
    with pytest.raises(InputError, match="limit"):
        open_recording(tmp_path / name)


def test_an_array_file_is_never_held_whole(masks, tmp_path):
    long = np.tile(masks, (100, 1, 1))
    np.savez_compressed(tmp_path / "long.npz", long)
    tracemalloc.start()
    count = sum(1 for _ in open_recording(tmp_path / "long.npz").frames())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == len(long) and peak < long.nbytes / 10


def test_repeated_frames_are_left_out_and_get_their_rows_back(masks):
    shown = [0, 1, 1, 2, 3, 3, 3, 4, 4]
    recording = open_recording(masks[shown], fps=10)
    numbers = [frame.number for frame in recording.frames()]
    assert numbers == [0, 1, 3, 4, 7]
    table = pd.DataFrame(
        {
            "frame": numbers,
            "time_s": np.divide(numbers, 10),
            "x_px": np.arange(5.0),
            "knee_deg": np.multiply(numbers, 2.0),
        }
    )
    restored = recording.restore_repeats(table)
    assert restored["x_px"].tolist() == shown
    assert restored["knee_deg"].tolist() == [0, 2, 4, 6, 8, 10, 12, 14, 14]
    assert restored["time_s"].tolist() == [number / 10 for number in range(9)]


@pytest.mark.parametrize(("filmed", "stored"), [(25, 30), (24, 30), (25, 60)])
def test_padding_to_another_rate_is_evened_out(filmed, stored, masks):
    shown = np.arange(2 * stored) * filmed // stored
    recording = open_recording(masks[shown % len(masks)], fps=stored)
    numbers, times = np.array([(frame.number, frame.time_s) for frame in recording.frames()]).T
    assert np.ptp(np.diff(times)) > 0.015
    np.testing.assert_allclose(np.diff(recording.clock(numbers, times)), 1 / filmed, atol=0.003)


def test_standing_still_is_not_a_repeat(masks):
    shown = masks[[0, 1, *[2] * 10, 3, 4]]
    assert np.array_equal(pictures(shown), grey(shown))


def test_guesses_can_be_overruled(masks):
    assert next(open_recording(masks, shows_masks=False).frames()).image.shape == (90, 160, 3)
    noisy = np.where(masks, 230, np.random.default_rng(0).integers(0, 40, masks.shape)).astype(np.uint8)
    assert not open_recording(noisy).shows_masks
    assert np.array_equal([f.image > 127 for f in open_recording(noisy, shows_masks=True).frames()], masks)
    assert len(list(open_recording(masks[[0, 1, 1, 2]], keep_repeats=True).frames())) == 4


@pytest.mark.parametrize("name", ["set", "set/ana", "set.zip", "m.csv"])
def test_a_data_set_points_to_extract_many(name, masks, tmp_path):
    for walk in ("1", "2"):
        save_frames(tmp_path / "set/ana" / walk, map(grey, masks[:3]))
    shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    (tmp_path / "m.csv").write_text("path\nset/ana/1\n")
    with pytest.raises(InputError, match="extract_many"):
        kinegait.extract(tmp_path / name)


def test_an_old_opencv_installed_over_ours_is_named(masks, monkeypatch):
    monkeypatch.setattr(cv2, "getVersionMajor", lambda: 4)
    with pytest.raises(kinegait.KinegaitError, match="Upgrade"):
        open_recording(masks)


def test_background_from_a_picture_or_a_clip(small, tmp_path, write_video):
    cv2.imwrite(str(tmp_path / "empty.png"), small.background)
    assert np.array_equal(read_background(tmp_path / "empty.png"), small.background)
    clip = write_video(tmp_path / "empty.avi", [small.background] * 30)
    assert np.abs(read_background(clip).astype(int) - small.background).mean() < 3


def test_an_overexposed_wall_over_a_dark_floor_is_a_scene(masks):
    frames = grey(~masks)
    frames[:, 70:] = 20
    assert not open_recording(frames).shows_masks


def test_a_segmenters_first_frames_do_not_invert_the_rest(masks):
    settling = np.concatenate([~masks[:2], masks, masks[::-1]])
    assert np.array_equal(pictures(settling)[2], grey(masks[0]))


@pytest.mark.parametrize("suffix", ["npy", "npz", "pkl", "tif", "gif", "tar.xz", "mp4", "mp4.zip"])
def test_randomly_damaged_files_give_frames_or_a_message(suffix, masks, tmp_path, write_video):
    first, *rest = (PIL.Image.fromarray(grey(mask)) for mask in masks[:4])
    for kind in ("tif", "gif"):
        first.save(tmp_path / f"a.{kind}", save_all=True, append_images=rest)
    np.save(tmp_path / "a.npy", masks[:4])
    np.savez_compressed(tmp_path / "a.npz", masks[:4])
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(masks[:4]))
    write_video(tmp_path / "a.mp4", grey(masks[:4]))
    with tarfile.open(tmp_path / "a.tar.xz", "w:xz") as archive:
        archive.add(tmp_path / "a.npy", "a.npy")
    whole = np.fromfile(tmp_path / f"a.{suffix.removesuffix('.zip')}", np.uint8)
    random, refused = np.random.default_rng(0), 0
    for attempt in range(40):
        damaged, path = whole.copy(), tmp_path / f"{attempt}.{suffix}"
        damaged[random.integers(-100, 100, 4) % len(whole)] = random.integers(256, size=4)
        damaged.tofile(path)
        if suffix.endswith(".zip"):
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("a.mp4", damaged.tobytes())
        try:
            assert pictures(path).dtype == np.uint8
        except InputError:
            refused += 1
    assert refused
