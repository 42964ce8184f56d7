"""However a video was encoded, the same pictures, times and angles come out."""

import shutil
import zipfile
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import kinegait
from kinegait.simulate import simulate
from kinegait.sources import Frame, find_inputs, open_recording
from kinegait.sources.opening import lacks_times
from kinegait.sources.timing import with_rising_times

FPS = 30
QUICK = {
    "libx264": {"preset": "veryfast", "crf": "20"},
    "libx265": {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "20", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "20"},
    "mjpeg": {"qmin": "3", "qmax": "3"},
}


def encode(
    path,
    frames,
    fps=FPS,
    codec="libx264",
    pixels="yuv420p",
    times=None,
    turn=0,
    aspect=1,
    flip=False,
    hlg=False,
):
    frames = list(frames)
    tick = Fraction(1, fps) if times is None else Fraction(1, 9000)
    with path.open("wb") as file, av.open(file, "w") as container:
        stream = container.add_stream(codec, rate=fps, options=QUICK[codec])
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = pixels
        stream.codec_context.time_base = tick
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        if turn or flip:
            stream.set_display_rotation(turn, hflip=flip)
        if hlg:
            coder = stream.codec_context
            coder.color_primaries, coder.color_trc, coder.colorspace = 9, 18, 9
        for number, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(image), "bgr24" if image.ndim == 3 else "gray"
            )
            frame.pts, frame.time_base = number if times is None else round(times[number] / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def walk():
    return simulate(size=(480, 270), fps=FPS)


@pytest.fixture(scope="module")
def frames(walk):
    return list(walk.frames())


ENCODINGS = {
    "h264.mp4": {},
    "h264.avi": {},
    "h264.mkv": {},
    "hevc 10-bit.MOV": {"codec": "libx265", "pixels": "yuv420p10le"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "pasó 歩く 10:30 %d.mp4": {},
    "90.mp4": {"turn": 90},
    "180.mov": {"turn": 180},
    "270.mp4": {"turn": 270},
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_same_pictures_and_times(name, frames, tmp_path, monkeypatch):
    how = ENCODINGS[name]
    encode(tmp_path / name, (np.rot90(frame, -how.get("turn", 0) // 90) for frame in frames[:20]), **how)
    monkeypatch.chdir(tmp_path)
    recording = open_recording(name)
    read = list(recording.frames())
    assert not recording.shows_masks and not recording.warnings
    np.testing.assert_allclose([frame.time_s for frame in read], np.arange(20) / FPS, atol=1e-3)
    assert max(cv2.absdiff(frame.image, frames[frame.number]).mean() for frame in read) < 4


def test_a_video_inside_an_archive(frames, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(encode(tmp_path / "a.mp4", frames[:5]), "a.mp4")
    packed, loose = (
        [f.image for f in open_recording(tmp_path / name).frames()] for name in ("a.zip", "a.mp4")
    )
    assert len(packed) == 5 and np.array_equal(packed, loose)


@pytest.mark.parametrize("turn", [0, 90])
def test_pixel_aspect_is_that_of_the_upright_picture(turn, frames, tmp_path):
    recording = open_recording(encode(tmp_path / "a.mp4", frames[:3], aspect=Fraction(4, 3), turn=turn))
    assert recording.pixel_aspect == pytest.approx(3 / 4 if turn else 4 / 3)


@pytest.mark.parametrize("invert", [0, 255])
def test_a_lossy_video_of_masks_shows_masks(invert, walk, tmp_path):
    masks = np.concatenate([np.zeros_like(walk.masks[:30]), walk.masks[:30]])
    recording = open_recording(encode(tmp_path / "a.mp4", masks ^ invert))
    assert recording.shows_masks
    last = list(recording.frames())[-1].image
    assert ((last > 127) != (masks[-1] > 127)).sum() < 0.02 * (masks[-1] > 127).sum()


def test_a_title_or_a_fade_does_not_make_a_scene_a_mask(frames, tmp_path):
    title = cv2.putText(np.zeros_like(frames[0]), "Walk 1", (100, 150), 0, 2, (255, 255, 255), 8)
    crisp = np.where(title > 127, 255, 0).astype(np.uint8)
    fade = [(frames[0] * share).astype(np.uint8) for share in np.linspace(0, 1, 30)]
    for opening in ([title] * 60, [crisp] * 60, fade):
        assert not open_recording(encode(tmp_path / "a.mp4", opening + frames[:20])).shows_masks


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_a_truncated_video_gives_what_it_has(name, frames, tmp_path, capfd):
    whole = encode(tmp_path / name, frames).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    recording = open_recording(tmp_path / name)
    assert len(frames) / 2 < len(list(recording.frames())) < len(frames)
    assert "cut short" in recording.warnings[0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", ["mov", "mkv"])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_flip_is_shown_as_players_show_it(turn, suffix, frames, tmp_path):
    stored = (np.rot90(frame[:, ::-1], -turn // 90) for frame in frames[:3])
    recording = open_recording(encode(tmp_path / f"a.{suffix}", stored, turn=turn, flip=True))
    assert cv2.absdiff(next(recording.frames()).image, frames[0]).mean() < 4
    assert "tagged as mirrored" in recording.warnings[0] and "--mirrored" in recording.warnings[0]


BARE = {"a.h264": {}, "a.h265": {"codec": "libx265"}, "a.mjpeg": {"codec": "mjpeg", "pixels": "yuvj420p"}}


@pytest.mark.parametrize("name", BARE)
def test_a_bare_stream_gets_no_invented_rate(name, frames, tmp_path):
    path = encode(tmp_path / name, frames[:5], **BARE[name])
    assert lacks_times(path) and [item.path for item in find_inputs(tmp_path)] == [path]
    assert [frame.time_s for frame in open_recording(path, fps=50).frames()] == [0, 0.02, 0.04, 0.06, 0.08]
    for named in (path, shutil.copy(path, tmp_path / "misnamed.mp4")):
        assert np.isnan([frame.time_s for frame in open_recording(named).frames()]).tolist() == [True] * 5


def remux(source, target, stamp=lambda pts, step: pts, sound_s=0, **options):
    """Copy a video's packets with other timestamps, or beside silence."""
    with av.open(source) as original, av.open(target, "w", options=options) as copy:
        picture = copy.add_stream_from_template(original.streams.video[0])
        sound = copy.add_stream("aac", rate=8000, layout="mono") if sound_s else None
        for packet in original.demux():
            if packet.size:
                packet.pts, packet.dts = (stamp(time, packet.duration) for time in (packet.pts, packet.dts))
                packet.stream = picture
                copy.mux(packet)
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            copy.mux([*sound.encode(silence), *sound.encode()])
    return target


def test_a_doubled_timestamp_does_not_put_the_clock_out(frames, tmp_path):
    even = encode(tmp_path / "even.mkv", frames[:30], fps=25, **BARE["a.mjpeg"])
    path = remux(even, tmp_path / "a.mkv", lambda pts, step: pts - step * (pts >= 10 * step))
    times = [frame.time_s for frame in open_recording(path).frames()]
    np.testing.assert_allclose(np.multiply(times, 25), [*range(10), 9.5, *range(10, 29)])


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([5, 6, 6, 8, 9], [0, 1, 2, 3, 4]),
        ([0, 1, 90, 3, 4], [0, 1, 2, 3, 4]),
        ([0, 1, 1, 1, 2, 3], [0, 1, 1.25, 1.625, 2, 3]),
        ([0, 1, 2, 0, 0], [0, 1, 2, 3, 4]),
        ([0, 1, 7, 8], [0, 1, 7, 8]),
        ([*range(9), *range(9)], range(18)),
    ],
)
def test_only_faulty_stamps_are_replaced(stamps, expected):
    frames = (Frame(number, stamp, None) for number, stamp in enumerate(stamps))
    assert [frame.time_s for frame in with_rising_times(frames, 1)] == list(expected)


def test_trimming_and_long_sound_are_no_damage(frames, tmp_path):
    whole = encode(tmp_path / "whole.mp4", frames[:30])
    # As a phone trims: the frames before the cut stay in the file, hidden by an edit list.
    trimmed = remux(whole, tmp_path / "a.mov", lambda pts, step: pts - 12 * step)
    for path, count in ((trimmed, 18), (remux(whole, tmp_path / "a.mkv", sound_s=3), 30)):
        recording = open_recording(path)
        assert len(list(recording.frames())) == count and recording.warnings == []


def test_an_mp4_with_its_index_in_front_can_be_cut_short(frames, tmp_path):
    path = remux(encode(tmp_path / "whole.mp4", frames), tmp_path / "a.mp4", movflags="faststart")
    path.write_bytes(path.read_bytes()[:-5000])
    recording = open_recording(path)
    assert 0 < len(list(recording.frames())) < len(frames)
    assert len(recording.warnings) == 1 and "cut short" in recording.warnings[0]


def test_reading_goes_on_after_damage(frames, tmp_path):
    data = bytearray(encode(tmp_path / "a.mp4", frames).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 2000] = bytes(2000)
    (tmp_path / "a.mp4").write_bytes(data)
    recording = open_recording(tmp_path / "a.mp4")
    assert list(recording.frames())[-1].time_s == pytest.approx((len(frames) - 1) / FPS)
    assert "damaged" in recording.warnings[0]


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_hlg_is_not_tone_mapped(codec, frames, tmp_path):
    path = encode(tmp_path / "a.mov", frames[:20], codec=codec, pixels="yuv420p10le", hlg=True)
    read = list(open_recording(path).frames())
    assert len(read) == 20 and max(cv2.absdiff(f.image, frames[f.number]).mean() for f in read) < 4


def test_av1(frames, tmp_path):
    read = list(open_recording(encode(tmp_path / "a.mp4", frames[:3], codec="libsvtav1")).frames())
    assert len(read) == 3 and cv2.absdiff(read[0].image, frames[0]).mean() < 4


def test_video_flagged_as_interlaced(frames, tmp_path, monkeypatch):
    monkeypatch.setitem(QUICK["libx264"], "flags", "+ildct+ilme")
    monkeypatch.setitem(QUICK["libx264"], "x264-params", "tff=1")
    path = encode(tmp_path / "a.mp4", (frame[:268] for frame in frames[:3]))
    assert cv2.absdiff(next(open_recording(path).frames()).image, frames[0][:268]).mean() < 4


def test_interlacing_can_be_overruled(walk, tmp_path):
    combed = np.array(woven(walk)[20:23])
    path = encode(tmp_path / "a.mp4", combed)

    def change(source, **options):
        return cv2.absdiff(next(open_recording(source, **options).frames()).image, combed[0])[1::2].sum()

    assert change(path, interlaced=False) < change(path) == change(path, interlaced=True)
    assert change(combed[..., ::-1], interlaced=True) > change(combed[..., ::-1]) == 0


def test_a_scene_is_opened_and_decoded_once(frames, tmp_path, monkeypatch):
    opened, capture = [], cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda *how: opened.append(how) or capture(*how))
    recording = open_recording(encode(tmp_path / "a.mp4", frames[:20]))
    assert len(list(recording.frames())) == 20 and len(opened) == 1
    assert len(list(recording.frames())) == 20


ANGLES = [f"{side}_{joint}_deg" for side in ("left", "right") for joint in ("hip", "knee", "ankle")]


def each(change, frames, **how):
    return {"frames": [change(frame) for frame in frames], **how}


def resized(size):
    return lambda frame: cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC)


def filmed_at(fps, walk):
    return list(simulate(size=walk.scenario.size, fps=fps).frames())


def woven(walk):
    fields = filmed_at(2 * FPS, walk)
    for top, bottom in zip(fields[::2], fields[1::2], strict=False):
        top[1::2] = bottom[1::2]
    return fields[::2]


def uneven(frames):
    kept = [number for number in range(len(frames)) if number % 7 not in (2, 5)]
    return {"frames": [frames[number] for number in kept], "times": np.divide(kept, FPS)}


WAYS = {
    "portrait": lambda walk, frames: each(np.rot90, frames, turn=270),
    "grey": lambda walk, frames: each(lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), frames),
    "odd size": lambda walk, frames: each(lambda frame: frame[:-1, :-3], frames, pixels="yuv444p"),
    "letterbox": lambda walk, frames: each(lambda frame: np.pad(frame, [(46, 46), (0, 0), (0, 0)]), frames),
    "pillarbox": lambda walk, frames: each(lambda frame: np.pad(frame, [(0, 0), (90, 90), (0, 0)]), frames),
    "narrow pixels": lambda walk, frames: each(resized((640, 270)), frames, aspect=Fraction(3, 4)),
    "4K": lambda walk, frames: each(
        resized((3840, 2160)), frames[::2], fps=FPS // 2, codec="mjpeg", pixels="yuvj420p"
    ),
    "variable rate": lambda walk, frames: uneven(frames),
    "doubled": lambda walk, frames: {"frames": [frame for frame in frames for _ in "ab"], "fps": 2 * FPS},
    "30 as 36": lambda walk, frames: {
        "frames": [frames[n * 5 // 6] for n in range(len(frames) * 6 // 5)],
        "fps": 36,
    },
    "interlaced": lambda walk, frames: {"frames": woven(walk)},
}


@pytest.fixture(scope="module")
def plain(frames, tmp_path_factory):
    return kinegait.extract(encode(tmp_path_factory.mktemp("plain") / "walk.mp4", frames))


def assert_same_walk(analysis, plain, delay_s=0.0):
    times = analysis.angles["time_s"] - delay_s
    expected = np.transpose([np.interp(times, plain.angles["time_s"], plain.angles[name]) for name in ANGLES])
    difference = np.abs(analysis.angles[ANGLES].to_numpy() - expected)
    assert np.isfinite(difference).mean() > 0.9
    assert np.nanmean(difference) < 1
    stride_s = plain.walks[0].parameters["stride_time_s"]
    assert analysis.walks[0].parameters["stride_time_s"] == pytest.approx(stride_s, abs=0.015)


@pytest.mark.parametrize("way", [pytest.param(way, marks=[pytest.mark.slow] * (way == "4K")) for way in WAYS])
def test_same_angles(way, walk, frames, plain, tmp_path):
    analysis = kinegait.extract(encode(tmp_path / "walk.mov", **WAYS[way](walk, frames)))
    # Showing each picture until the next is due delays it, on average.
    assert_same_walk(analysis, plain, delay_s=0.4 / 36 if way == "30 as 36" else 0)


def test_a_selfie_video_keeps_its_pixels_and_gets_the_walkers_own_sides(frames, plain, tmp_path):
    analysis = kinegait.extract(
        encode(tmp_path / "a.mp4", (frame[:, ::-1] for frame in frames)), mirrored=True
    )
    assert_same_walk(analysis, plain)
    x = analysis.angles["left_ankle_x_px"] + plain.angles["left_ankle_x_px"]
    assert x.median() == pytest.approx(frames[0].shape[1] - 1, abs=1) and x.std() < 2
    assert analysis.walks[0].facing == "left" and analysis.walks[0].side_confidence > 0.5


def test_slow_motion_takes_its_true_rate(walk, plain, tmp_path):
    path = encode(tmp_path / "walk.mp4", filmed_at(4 * FPS, walk))
    assert_same_walk(kinegait.extract(path, fps=4 * FPS), plain)


def test_same_angles_from_a_folder_and_an_array(frames, plain, tmp_path):
    for number, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / f"{number}.jpg"), frame)
    assert_same_walk(kinegait.extract(tmp_path, fps=FPS), plain)
    assert_same_walk(kinegait.extract(np.array(frames)[..., ::-1], fps=FPS), plain)
