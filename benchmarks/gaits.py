"""Hard gaits from the simulator: python benchmarks/gaits.py [COUNT] [--seed FIRST]

Strides run from 0.15 body heights, splits from 50:50 to 100:0, with uneven step times and pauses. A walk is
right if its cadence is within 3% and each step within 0.03 body heights.
"""

import argparse
from collections import Counter

import numpy as np
from joblib import Parallel, delayed

import kinegait
from kinegait.conventions import SIDES
from kinegait.simulate import simulate

LONGEST_STEP = 0.45


def hard_gait(seed):
    random = np.random.default_rng(seed)
    longer = random.choice([0.5, random.uniform(0.5, 1), 1], p=[0.25, 0.6, 0.15])
    stride, stride_time = random.uniform(0.15, LONGEST_STEP / longer), random.uniform(1.0, 1.8)
    pause = random.choice([0, random.uniform(0.5, 1.5)], p=[0.75, 0.25])
    return simulate(
        seed=seed,
        scene_seed=seed,
        stride_heights=stride,
        step_split=random.choice([longer, 1 - longer]),
        step_time_split=random.uniform(0.4, 0.6),
        speed_m_s=1.75 * stride / stride_time,
        pause_s=pause,
        duration_s=min(2.0 / stride, 5) * stride_time + pause,
        direction=random.choice(SIDES),
        start_phase=random.uniform(),
        fps=25,
    )


def judge(seed):
    """Odd seeds are filmed, and even ones are silhouettes."""
    clip = hard_gait(seed)
    scenario = clip.scenario
    try:
        walks = kinegait.extract(
            np.array(list(clip.frames()))[..., ::-1] if seed % 2 else clip.masks, fps=25
        ).walks
    except kinegait.NoWalkError as error:
        return "empty", f"{seed}: {error}"
    steps = scenario.stride_heights * np.array([scenario.step_split, 1 - scenario.step_split])
    names = ["cadence_steps_per_min", *(f"{side}_step_length_heights" for side in SIDES)]
    found = np.array([[walk.parameters.get(name) for name in names] for walk in walks], float)
    wanted = np.array([120 / clip.stride_time_s, *steps])
    misses = abs(found - wanted) / [0.03 * wanted[0], 0.03, 0.03]
    verdict = "wrong" if (misses > 1).any() else "right" if np.isfinite(misses).any(axis=0).all() else "empty"
    return verdict, f"{seed}: {found.round(2).tolist()} for {wanted.round(2)}, pause {scenario.pause_s:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    verdicts = Parallel(-1)(delayed(judge)(seed) for seed in range(args.seed, args.seed + args.count))
    print(*(f"{verdict} {detail}" for verdict, detail in verdicts if verdict != "right"), sep="\n")
    print(dict(Counter(verdict for verdict, _ in verdicts)))
