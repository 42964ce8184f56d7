"""The figures of docs/speed.md: python benchmarks/speed.py SHARED PYTHON [PART...]

SHARED holds data/ and tools/; PYTHON is an interpreter with MediaPipe. Every figure is a ratio of two CPU
times taken in this run, all threads counted. Whole processes are also timed by the clock, which means
something only on an idle machine. Needs the `test` extra.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import kinegait
from kinegait.simulate import simulate

KINEGAIT = (sys.executable, "-m", "kinegait")
NEW_PATHS = {
    "one stride": "rendered/short_*/video.mp4",
    "no background": "rendered/treadmill_no_background_*/video.mp4",
    "following camera": "rendered/following_*/video.mp4",
    "running": "rendered/running_*/video.mp4",
}


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    megabytes: float


def timed(function):
    def cpu_s(argument):
        start = time.process_time()
        function(argument)
        return time.process_time() - start

    return cpu_s


def in_turn(inputs, *measures, rounds=2):
    """Each measure's total over the inputs. They take turns, since a shared machine's pace drifts."""
    costs = [[measure(item) for measure in measures] for _ in range(rounds) for item in inputs]
    return np.sum(costs, axis=0) / rounds


def process(*call, **environment):
    """The cost of a whole process. A small one starts it, because it inherits its parent's peak memory."""
    script = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True); used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)"
    )
    # An installed package has its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    done = subprocess.run(
        [sys.executable, "-c", script, *call], capture_output=True, text=True, env=environment
    )
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()[-3:])), done.stdout


def extract_command(*arguments, **environment):
    with tempfile.TemporaryDirectory() as out:
        return process(*KINEGAIT, "extract", *arguments, "-o", out, **environment)[0]


def decode(video):
    capture, frames = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1]), 0
    while capture.read()[0]:
        frames += 1
    return frames


def reencode(source, target, size, codec, pixels, hlg=False):
    """As a phone would have filmed it: at about its bit rate, on which the cost of decoding depends."""
    with av.open(source) as original, av.open(target, "w") as copy:
        options = {
            "preset": "ultrafast" if codec == "libx265" else "superfast",
            "x265-params": "log-level=none",
        }
        stream = copy.add_stream(codec, rate=30, options=options)
        stream.width, stream.height, stream.pix_fmt = *size, pixels
        stream.bit_rate = 5 * size[0] * size[1]
        if hlg:
            coder = stream.codec_context
            coder.color_primaries, coder.color_trc, coder.colorspace = 9, 18, 9
        for frame in original.decode(video=0):
            picture = av.VideoFrame.from_ndarray(cv2.resize(frame.to_ndarray(format="bgr24"), size), "bgr24")
            copy.mux(stream.encode(picture))
        copy.mux(stream.encode())
    return target


def repeat_video(source, target, times):
    with av.open(source) as once, av.open(target, "w") as looped:
        stream = once.streams.video[0]
        copy = looped.add_stream_from_template(stream)
        for turn in range(times):
            once.seek(0)
            for packet in once.demux(stream):
                if packet.size:
                    packet.pts += turn * stream.duration
                    packet.dts += turn * stream.duration
                    packet.stream = copy
                    looped.mux(packet)
    return target


def show(what, ratio, target, details):
    print(f"{what:<42}{ratio:6.2f}  (target {target:<6})  {details}", flush=True)


class Bench:
    def __init__(self, shared, peer_python, clips, scratch):
        self.data, self.clips, self.scratch = shared / "data", clips, scratch
        self.peer_call = peer_python, shared / "tools/run_mediapipe.py"

    def find(self, *patterns, count=None):
        """Spread evenly over all that match."""
        paths = sorted(path for pattern in patterns for path in self.data.glob(pattern))
        return [part[0] for part in np.array_split(paths, min(count or self.clips, len(paths)))]

    def measurable(self, sources, **options):
        """Those that give a result, since a refusal may be quick. This also loads the kernels."""
        for source in sources:
            try:
                kinegait.extract(source, **options)
                yield source
            except kinegait.NoWalkError:
                print(f"left out, as it was refused: {source.relative_to(source.parents[1])}")

    def peer_s(self, video):
        """By the peer's own clock, which starts after its imports."""
        said = process(*self.peer_call, video, self.scratch / "peer.csv")[1]
        return float(re.search(r"CPU ([\d.]+) s", said)[1])

    def against_peer(self, what, videos, target):
        if not (videos := list(self.measurable(videos))):
            print(f"{what}: not measured, as every clip was refused")
            return
        ours, decoding, peer = in_turn(videos, timed(kinegait.extract), timed(decode), self.peer_s)
        frames = sum(map(decode, videos))
        details = (
            f"{frames / ours:.0f} against {frames / peer:.0f} frames per CPU second, {len(videos)} clips; "
            f"decoding alone {frames / decoding:.0f}"
        )
        show(f"{what}: times the peer", peer / ours, f">= {target}", details)

    def videos(self):
        self.against_peer("rendered, 640 x 360", self.find("rendered/normal_*/video.mp4"), 8)
        self.against_peer("lab, 960 x 540", self.find("lab/*.mp4", "footage/measure/lab_*"), 6)
        # At this size the bit rate decides, through the cost of decoding.
        self.against_peer("1080p, 4 Mbit/s", self.find("footage/measure/phone_1080p*"), 3)
        self.against_peer("1080p, 20 Mbit/s", self.find("footage/measure/phone_one_stride_*"), 3)

    def new_paths(self):
        for what, pattern in NEW_PATHS.items():
            self.against_peer(what, self.find(pattern, count=max(1, self.clips // 2)), 2)

    def silhouettes(self):
        folders = list(self.measurable(self.find("casia_c/*/f*", count=10 * self.clips), fps=25))
        images = {folder: [str(image) for image in folder.glob("*.png")] for folder in folders}
        total, reading = in_turn(
            folders,
            timed(lambda folder: kinegait.extract(folder, fps=25)),
            timed(lambda folder: [cv2.imread(image).shape for image in images[folder]]),
        )
        details = (
            f"{sum(map(len, images.values())) / total:.0f} frames per CPU second, {len(folders)} folders"
        )
        show("silhouettes: times cv2.imread", total / reading, "<= 4", details)

    def processes(self):
        videos, targets = (
            self.find("rendered/normal_*/video.mp4"),
            {"": 0.4, "--report": 0.6, "--overlay": 0.6},
        )
        extract_command(videos[0], "--report", "--overlay")
        peer, *costs = in_turn(
            videos,
            lambda video: process(*self.peer_call, video, self.scratch / "peer.csv")[0],
            *(lambda video, option=option: extract_command(video, *option.split()) for option in targets),
            rounds=1,
        ) / len(videos)
        for (option, target), ours in zip(targets.items(), costs, strict=True):
            ours, theirs = Cost(*ours), Cost(*peer)
            details = (
                f"{ours.cpu_s:.2f} against {theirs.cpu_s:.2f} CPU s; by the clock "
                f"{ours.wall_s / theirs.wall_s:.2f}: {ours.wall_s:.2f} against {theirs.wall_s:.2f} s"
            )
            show(
                f"one process {option}".strip() + ": of the peer's",
                ours.cpu_s / theirs.cpu_s,
                f"<= {target}",
                details,
            )
        print(f"--help: {process(*KINEGAIT, '--help')[0].cpu_s:.2f} CPU s")

    def phones(self):
        video = self.data / "lab/lab_floor_shadow_d1.mp4"
        large = reencode(video, self.scratch / "4k.mp4", (3840, 2160), "libx264", "yuv420p")
        hdr, plain = (
            reencode(video, self.scratch / name, (1920, 1080), "libx265", "yuv420p10le", name == "hlg.mp4")
            for name in ("hlg.mp4", "plain.mp4")
        )
        # OpenCV would tone-map HLG, which makes an easy yardstick. Its untagged twin is the fair one.
        costs = {}
        for what, video, twin in (("4K", large, large), ("1080p HLG", hdr, plain), ("", plain, plain)):
            ours, decoding = costs[video] = in_turn(
                [*self.measurable([video])], timed(kinegait.extract), lambda _, twin=twin: timed(decode)(twin)
            )
            if what:
                show(
                    f"{what}: times its decoding",
                    ours / decoding,
                    "<= 2",
                    f"{ours:.2f} against {decoding:.2f} CPU s",
                )
        print(f"HLG against the same walk without it: {costs[hdr][0] / costs[plain][0]:.2f}")

    def lengths(self):
        passing = self.find("rendered/normal_*/video.mp4")[0]
        # Even the short ones are longer than what is held in memory at once.
        treadmill = simulate(treadmill=True, duration_s=600, size=(160, 150), height_px=120).masks

        def passes(times):
            return repeat_video(passing, self.scratch / f"{times}.mp4", 6 * times)

        def unbroken(times):
            np.save(path := self.scratch / f"{times}.npy", treadmill[: 1800 * times])
            return path

        for what, make in (("passes", passes), ("treadmill", unbroken)):
            once, ten_times = paths = make(1), make(10)
            short, long = (extract_command(path, "--fps", "30") for path in paths)
            # In this process, to leave start-up out. The short one is timed before and after.
            order = [*self.measurable([once], fps=30), once, once, ten_times, once, once, once]
            costs = [*map(timed(lambda path: kinegait.extract(path, fps=30)), order)]
            long_s, short_s = costs.pop(3), np.mean(costs)
            show(
                f"{what} x 10: times the time",
                long_s / short_s,
                "<= 11",
                f"{long_s:.1f} against {short_s:.1f} CPU s",
            )
            details = f"{long.megabytes:.0f} against {short.megabytes:.0f} MB"
            show(f"{what} x 10: times the memory", long.megabytes / short.megabytes, "<= 1.5", details)

    def first_run(self):
        video = self.find("rendered/normal_*/video.mp4")[0]
        cost = extract_command(video, NUMBA_CACHE_DIR=str(self.scratch / "compiled"))
        print(f"the first run, which compiles: {cost.cpu_s:.0f} CPU s")


PARTS = ("videos", "new_paths", "silhouettes", "processes", "phones", "lengths", "first_run")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("python")
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--clips", type=int, default=6, help="of each kind, for each rate (default: 6)")
    args = parser.parse_args()
    # As in a worker of a batch.
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        bench = Bench(args.shared, args.python, args.clips, Path(scratch))
        for part in args.parts:
            getattr(bench, part)()
