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


def cpu_s(function, repeats=2):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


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


def best(measure, repeats=3):
    return Cost(*np.min([measure() for _ in range(repeats)], axis=0))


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

    def ours_s(self, sources, **options):
        """For each source that gives a result: a refusal may be quick. The first run loads the kernels."""
        times = {}
        for source in sources:
            try:
                times[source] = cpu_s(lambda source=source: kinegait.extract(source, **options))
            except kinegait.NoWalkError:
                print(f"left out, as it was refused: {source.relative_to(source.parents[1])}")
        return times

    def against_peer(self, what, videos, target):
        if not (ours := self.ours_s(videos)):
            print(f"{what}: not measured, as every clip was refused")
            return
        # The peer's own clock starts after its imports.
        said = "".join(process(*self.peer_call, video, self.scratch / "peer.csv")[1] for video in ours)
        frames = sum(map(int, re.findall(r"(\d+) frames,", said)))
        rate, peer = (
            frames / sum(ours.values()),
            frames / sum(map(float, re.findall(r"CPU ([\d.]+) s", said))),
        )
        details = f"{rate:.0f} against {peer:.0f} frames per CPU second, {len(ours)} clips"
        show(f"{what}: times the peer", rate / peer, f">= {target}", details)

    def videos(self):
        self.against_peer("rendered, 640 x 360", self.find("rendered/normal_*/video.mp4"), 8)
        self.against_peer("lab, 960 x 540", self.find("lab/*.mp4", "footage/measure/lab_*"), 6)
        self.against_peer(
            "1080p", self.find("footage/measure/phone_1080p*", "footage/measure/phone_one_stride_*"), 3
        )

    def new_paths(self):
        for what, pattern in NEW_PATHS.items():
            self.against_peer(what, self.find(pattern, count=max(1, self.clips // 2)), 2)

    def silhouettes(self):
        ours = self.ours_s(self.find("casia_c/*/f*", count=10 * self.clips), fps=25)
        images = [str(image) for folder in ours for image in folder.glob("*.png")]
        reading, total = cpu_s(lambda: [cv2.imread(image).shape for image in images]), sum(ours.values())
        details = f"{len(images) / total:.0f} frames per CPU second, {len(ours)} folders"
        show("silhouettes: times cv2.imread", total / reading, "<= 4", details)

    def processes(self):
        video = self.find("rendered/normal_*/video.mp4")[0]
        peer = best(lambda: process(*self.peer_call, video, self.scratch / "peer.csv")[0], 2)
        for options, target in (([], 0.4), (["--report"], 0.6), (["--overlay"], 0.6)):
            ours = best(lambda options=options: extract_command(video, *options))
            details = (
                f"{ours.cpu_s:.2f} against {peer.cpu_s:.2f} CPU s; by the clock "
                f"{ours.wall_s / peer.wall_s:.2f}: {ours.wall_s:.2f} against {peer.wall_s:.2f} s"
            )
            what = f"{' '.join(['one process', *options])}: of the peer's"
            show(what, ours.cpu_s / peer.cpu_s, f"<= {target}", details)
        print(f"--help: {best(lambda: process(*KINEGAIT, '--help')[0]).cpu_s:.2f} CPU s")

    def phones(self):
        video = self.data / "lab/lab_floor_shadow_d1.mp4"
        large = reencode(video, self.scratch / "4k.mp4", (3840, 2160), "libx264", "yuv420p")
        hdr, plain = (
            reencode(video, self.scratch / name, (1920, 1080), "libx265", "yuv420p10le", name == "hlg.mp4")
            for name in ("hlg.mp4", "plain.mp4")
        )
        ours = self.ours_s([large, hdr, plain])
        # OpenCV would tone-map HLG, which makes an easy yardstick. Its untagged twin is the fair one.
        for what, video, twin in (("4K", large, large), ("1080p HLG", hdr, plain)):
            if video in ours:
                decoding = cpu_s(lambda twin=twin: decode(twin), 1)
                details = f"{ours[video]:.2f} against {decoding:.2f} CPU s"
                show(f"{what}: times its decoding", ours[video] / decoding, "<= 2", details)
        if hdr in ours and plain in ours:
            print(f"HLG against the same walk without it: {ours[hdr] / ours[plain]:.2f}")

    def lengths(self):
        passing = self.find("rendered/normal_*/video.mp4")[0]
        # Even the short ones are longer than what is held in memory at once.
        treadmill = simulate(treadmill=True, duration_s=600, size=(160, 150), height_px=120).masks
        # Start-up is a whole process less the same work in this one.
        extract_command(passing)
        start_up = extract_command(passing).cpu_s - cpu_s(lambda: kinegait.extract(passing))

        def passes(times):
            return extract_command(repeat_video(passing, self.scratch / "long.mp4", 6 * times))

        def unbroken(times):
            np.save(self.scratch / "long.npy", treadmill[: 1800 * times])
            return extract_command(self.scratch / "long.npy", "--fps", "30")

        for what, measure in (("passes", passes), ("treadmill", unbroken)):
            short, long = measure(1), measure(10)
            short_s, long_s = short.cpu_s - start_up, long.cpu_s - start_up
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
    parser.add_argument("--clips", type=int, default=4, help="of each kind, for each rate (default: 4)")
    args = parser.parse_args()
    # As in a worker of a batch.
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        bench = Bench(args.shared, args.python, args.clips, Path(scratch))
        for part in args.parts:
            getattr(bench, part)()
