"""How well the report's parameters match those of the true motion, and which side differences it flags.

kinegait extract DATA/truth/videos.csv -o out
kinegait extract DATA/casia_c/probes.csv DATA/footage/measure/* -o real
python benchmarks/parameters.py DATA out --healthy real
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from truth import Clip, read_clips

import kinegait
from kinegait.conventions import SIDES
from kinegait.display.findings import standing_out
from kinegait.display.rows import PER_SIDE
from kinegait.kinematics import gait_parameters

ROWS = [row for group in PER_SIDE.values() for row in group if np.isfinite(row.notable)]


def along_floor(meta: dict, x_px: float, y_px: float) -> float:
    """Where the ray through a pixel meets the floor, in body heights along the walk."""
    camera = meta["camera"]
    ray = np.array([(x_px - camera["cx"]) / camera["fx"], (y_px - camera["cy"]) / camera["fy"], 1])
    ray = ray @ camera["world_to_camera"]
    x, height, _ = camera["position_m"]
    return (x - height * ray[0] / ray[1]) / meta["body_height_m"]


def true_parameters(clip: Clip) -> dict[str, float | None]:
    meta = clip.meta
    unknown = ["advance", "trunk_lean_deg", *(f"{side}_hip_trunk_deg" for side in SIDES)]
    angles = clip.table.assign(walk=1, **dict.fromkeys(unknown, np.nan))
    events = pd.DataFrame(
        event | {"walk": 1, "side": side, "event": kind}
        for side in SIDES
        for kind in ("heel_strike", "toe_off")
        for event in meta["events"][side][f"{kind}s"]
    )
    events["advance"] = [along_floor(meta, *heel) for heel in events[["heel_x", "heel_y"]].to_numpy()]
    return gait_parameters(angles, events)


def sides(parameters: dict[str, float | None]) -> np.ndarray:
    """[row, side]."""
    return np.array([[parameters[f"{side}_{row.key}"] for side in SIDES] for row in ROWS], dtype=float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--healthy", type=Path, help="results of people without a known gait disorder")
    arguments = parser.parse_args()

    errors = []
    print("Flagged side differences, left minus right: measured (true)")
    for clip in read_clips(arguments.data / "truth", ["normal", "atypical"]):
        result = arguments.results / clip.folder.name
        if not (result / "angles.csv").exists():
            continue
        found, true = sides(kinegait.load(result).walks[0].parameters), sides(true_parameters(clip))
        if clip.meta["condition"] == "normal":
            errors.append(found - true)
        for row, said, real in zip(ROWS, found @ (1, -1), true @ (1, -1), strict=True):
            if row.stands_out(said):
                print(f"  {clip.folder.name:<28}{row.label:<36}{said:+7.2f} ({real:+.2f})")

    error = np.array(errors)
    table = {
        "bias": np.nanmean(error, axis=(0, 2)),
        "mean error": np.nanmean(abs(error), axis=(0, 2)),
        "in the difference, 95%": np.nanquantile(abs(error @ (1, -1)), 0.95, axis=0),
        "worst": np.nanmax(abs(error @ (1, -1)), axis=0),
        "flagged from": [row.notable for row in ROWS],
    }
    print(f"\nErrors on {len(errors)} normal clips")
    print(pd.DataFrame(table, index=[row.key for row in ROWS]).round(3).to_string())

    if arguments.healthy:
        results = [kinegait.load(path.parent) for path in arguments.healthy.rglob("angles.csv")]
        flagged = sum(bool(standing_out(gait_parameters(one.angles, one.events), None)) for one in results)
        print(f"\nSomething stands out in {flagged} of {len(results)} healthy recordings")


if __name__ == "__main__":
    main()
