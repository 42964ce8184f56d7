"""How often refusals name the cause: python benchmarks/refusals.py [--footage FILE...] [--first-seed N]

Simulated walks, and the real ones that are given, are made unmeasurable in each of a dozen ways.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import kinegait
from kinegait.simulate import simulate
from kinegait.sources import open_recording

SIZE = (480, 270)
SEEDS = 4
# The causes that tell the user the same thing.
SAME = {"not_a_person": "no_steps", "not_a_gait": "no_steps"}


def filmed(**scenario):
    return np.array(list(simulate(size=SIZE, **scenario).frames()))


def noisy(frames, random, sd=2.0):
    return (frames + random.normal(0, sd, frames.shape[:3])[..., None]).clip(0, 255).astype(np.uint8)


def spoilt(frames, shins, random):
    """From any walk across the picture. `shins` is a row between its knees and its ankles."""
    middle, (rows, columns) = len(frames) // 2, frames.shape[1:3]
    empty = np.median(frames[::5], axis=0)
    yield "a few frames", "too_short", frames[middle : middle + random.integers(1, 8)]
    yield "one step", "too_short", frames[middle : middle + 11]
    yield "an empty room", "nobody", noisy(np.array([empty] * 60), random)
    yield "darkness", "too_dark", noisy(frames * 0.005 + 4, random)
    yield "feet cut off", "feet_cut_off", frames[:, :shins]
    small = (round(columns * 0.1), round(rows * 0.1))
    far = np.array([cv2.resize(frame, small, interpolation=cv2.INTER_AREA) for frame in frames])
    yield "far away", "too_small", np.pad(far, ((0, 0), (40, 40), (60, 60), (0, 0)), constant_values=128)
    sway = np.abs(np.arange(90) % 60 - 30) // 15
    yield "standing", "no_steps", noisy(frames[middle + sway], random)


def simulated(seed):
    random = np.random.default_rng(seed)
    who = {"seed": seed, "scene_seed": seed}
    clip = simulate(size=SIZE, **who)
    frames, rows = np.array(list(clip.frames())), np.flatnonzero(clip.masks.any(axis=(0, 2)))
    yield from spoilt(frames, rows[-1] - len(rows) // 6, random)
    angle = random.uniform(0, 12) + 168 * (seed % 2)
    yield "head-on", "not_side_on", filmed(view_angle_deg=angle, height_px=110, duration_s=3.5, **who)
    yield "too oblique", "not_side_on", filmed(view_angle_deg=random.uniform(25, 40), height_px=130, **who)

    crowd = np.array([clip.background] * 90)
    for other in range(6):
        one = simulate(
            size=SIZE, seed=10 * seed + other, height_px=70 + 12 * other, duration_s=3, treadmill=True
        )
        start, speed = 60 + 72 * other, random.choice([-1, 1]) * random.uniform(1, 2)
        for frame, picture, mask, shift in zip(
            crowd, one.frames(), one.masks, start + speed * np.arange(90), strict=False
        ):
            np.copyto(
                frame,
                np.roll(picture, int(shift), axis=1),
                where=np.roll(mask > 127, int(shift), axis=1)[..., None],
            )
    yield "a crowd", "crowd", noisy(crowd, random)

    block = np.array([clip.background] * 90)
    for frame, x in zip(block, np.linspace(20, 380, 90).astype(int), strict=True):
        cv2.rectangle(frame, (x, 110), (x + 50 + 20 * (seed % 3), 220), (40, 60, 150), cv2.FILLED)
    yield "a trolley", "no_steps", noisy(block, random)

    waving = [
        cv2.getRotationMatrix2D(tuple(random.uniform(0, 270, 2)), random.uniform(-25, 25), 1.6)
        for _ in frames
    ]
    yield (
        "a waved camera",
        "moving_camera",
        np.array(
            [
                cv2.warpAffine(f, m, SIZE, borderMode=cv2.BORDER_REFLECT)
                for f, m in zip(frames, waving, strict=True)
            ]
        ),
    )


def real(path, seed):
    angles = kinegait.extract(path).angles.dropna(subset="left_knee_y_px")
    shown = set(angles["frame"][angles["walk"] == 1])
    frames = np.array([frame.image for frame in open_recording(path).frames() if frame.number in shown])
    knee, floor = angles["left_knee_y_px"].median(), angles["left_heel_y_px"].quantile(0.8)
    yield from spoilt(frames, int((knee + floor) / 2), np.random.default_rng(seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--footage", type=Path, nargs="*", default=[], help="real walks at 25 or 30 frames/s")
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    sets = [("simulated", simulated(args.first_seed + seed)) for seed in range(SEEDS)]
    sets += [("real", real(path, seed)) for seed, path in enumerate(args.footage)]
    rows = []
    for origin, inputs in sets:
        for kind, cause, frames in inputs:
            try:
                kinegait.extract(frames, fps=30)
                named = "measured"
            except kinegait.KinegaitError as error:
                named = SAME.get(error.cause, error.cause)
            rows.append({"origin": origin, "kind": kind, "right": named == cause, "named": named})
    table = pd.DataFrame(rows)
    print(
        table.groupby("kind", sort=False).agg(right=("right", "mean"), named=("named", " ".join)).to_string()
    )
    print(table.groupby("origin")["right"].agg(["sum", "count"]), f"\nAll: {table['right'].mean():.0%}")


if __name__ == "__main__":
    main()
