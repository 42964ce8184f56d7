"""The figures of docs/speed.md: python benchmarks/speed.py SHARED PYTHON [SECTION...]

SHARED holds data/ and tools/; PYTHON is an interpreter with MediaPipe. Every figure is a ratio of
two times taken in this run. Leave the machine otherwise idle.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np

import kinegait
from kinegait.simulate import simulate

KINEGAIT = Path(sys.executable).with_name("kinegait")


def timed(function, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*call, **options):
    return subprocess.run([str(part) for part in call], capture_output=True, text=True, **options)


def extract(*arguments, **options):
    with tempfile.TemporaryDirectory() as out:
        done = run(KINEGAIT, "extract", *arguments, "-o", out, **options)
        if not list(Path(out).rglob("angles.csv")):
            sys.exit(done.stderr)


def peak_memory(*arguments):
    """Seconds and megabytes of one whole `extract`, started from a small process whose peak it inherits."""
    report = "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    script = f"import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); {report}"
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        done = run(sys.executable, "-c", script, KINEGAIT, "extract", *arguments, "-o", out, check=True)
        return time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024


def repeat_video(source, target, times):
    with av.open(source) as once, av.open(target, "w") as looped:
        stream = once.streams.video[0]
        copy = looped.add_stream_from_template(stream)
        for turn in range(times):
            once.seek(0)
            for packet in once.demux(stream):
                if packet.size:
                    packet.pts = packet.dts = packet.pts + turn * stream.duration
                    packet.stream = copy
                    looped.mux(packet)


def decode(path):
    capture, frames = cv2.VideoCapture(str(path)), 0
    while capture.read()[0]:
        frames += 1
    return frames


class Bench:
    def __init__(self, shared, peer_python, scratch):
        self.data, self.scratch = shared / "data", scratch
        self.peer_call = [peer_python, shared / "tools/run_mediapipe.py"]
        self.normal = sorted(self.data.glob("truth/normal_*/video.mp4"))
        # Start-up is a whole command on the two shortest walks, which starts the same workers.
        tiny = [self.data / "casia_c/004" / name for name in ("fq00", "fq01")]
        self.start_up = timed(lambda: extract(*tiny), 4)
        print(f"start-up: {self.start_up:.2f} s")

    def batch(self, *arguments):
        return timed(lambda: extract(*arguments)) - self.start_up

    def peer_seconds(self, videos):
        """The peer's own clock, which starts after its imports."""
        outputs = [run(*self.peer_call, video, self.scratch / "peer.csv").stdout for video in videos]
        return sum(float(re.search(r"wall ([\d.]+) s", output)[1]) for output in outputs)

    def videos(self):
        footage = sorted(self.data.glob("footage/measure/*"))
        rates = {}
        for name, videos in (("rendered", self.normal), ("real footage", footage)):
            frames = sum(map(decode, videos))
            ours, rates[name] = frames / self.batch(*videos), frames / self.peer_seconds(videos)
            print(f"{name}: {ours:.0f} frames/s, peer {rates[name]:.0f}, ratio {ours / rates[name]:.1f}")

        images = list(self.data.glob("casia_c/*/*/*.png"))
        ours = self.batch(self.data / "casia_c", "--fps", 25)
        reading = timed(lambda: [cv2.imread(str(image)).shape for image in images])
        rate = len(images) / ours
        print(f"silhouettes: {rate:.0f} frames/s, {rate / rates['rendered']:.1f} times the peer on video")
        print(f"silhouettes: {ours:.1f} s, {ours / reading:.1f} times cv2.imread")

    def full_hd(self):
        video = self.data / "footage/measure/phone_1080p60.mp4"
        ours, decoding = timed(lambda: kinegait.extract(video), 4), timed(lambda: decode(video))
        print(f"1080p: {ours:.2f} s, {ours / decoding:.1f} times decoding")

    def processes(self):
        video = self.data / "truth/normal_35_29a/video.mp4"
        ours = timed(lambda: extract(video), 5)
        peer = timed(lambda: run(*self.peer_call, video, self.scratch / "peer.csv", check=True))
        print(f"one 4 s clip, whole process: {ours:.2f} s, peer {peer:.2f} s, ratio {ours / peer:.2f}")
        helping = timed(lambda: run(KINEGAIT, "--help", check=True), 10)
        numpy = timed(lambda: run(sys.executable, "-c", "import numpy"), 10)
        print(f"--help: {helping:.2f} s, {helping / numpy:.1f} times importing NumPy")
        cold = os.environ | {"NUMBA_CACHE_DIR": str(self.scratch / "cold")}
        print(f"first run: {timed(lambda: extract(video, env=cold), 1):.0f} s")
        for option in ("--report", "--overlay"):
            print(f"{option}: {timed(lambda option=option: extract(video, option)) / ours:.1f} times as long")

    def long_recordings(self):
        passing = self.scratch / "pass.mp4"
        writer = cv2.VideoWriter(str(passing), cv2.VideoWriter.fourcc(*"mp4v"), 30, (1920, 1080))
        for frame in simulate(duration_s=6, size=(1920, 1080)).frames():
            writer.write(frame)
        writer.release()
        # One input starts no workers.
        start_up = timed(lambda: extract(self.data / "casia_c/004/fq00"))
        treadmill = simulate(treadmill=True, duration_s=600, size=(160, 150), height_px=120).masks
        costs = {"1080p": [], "treadmill": []}
        for minutes in (1, 10):
            video, array = self.scratch / "long.mp4", self.scratch / "long.npy"
            repeat_video(passing, video, 10 * minutes)
            np.save(array, treadmill[: 1800 * minutes])
            costs["1080p"].append(peak_memory(video))
            costs["treadmill"].append(peak_memory(array, "--fps", "30"))
        for name, ((short_s, short_mb), (long_s, long_mb)) in costs.items():
            longer = (long_s - start_up) / (short_s - start_up)
            print(f"{name}, 10 minutes against 1: {long_s:.0f} s, {longer:.1f} times the time;", end=" ")
            print(f"{long_mb:.0f} MB, {long_mb / short_mb:.2f} times the memory")


SECTIONS = ("videos", "full_hd", "processes", "long_recordings")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("python")
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.shared, args.python, Path(scratch))
        for section in args.sections:
            getattr(bench, section)()
