"""The rendered clips with exact ground truth."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kinegait.conventions import JOINTS, SIDES

ANGLES = [f"{side}_{joint}_deg" for side in SIDES for joint in JOINTS]


@dataclass(frozen=True)
class Clip:
    folder: Path
    meta: dict
    table: pd.DataFrame

    def angles(self, frames):
        """[frame, side, joint] in degrees."""
        return self.table[ANGLES].to_numpy()[frames].reshape(-1, 2, 3)

    def errors(self, angles, frames):
        """[frame, leg, joint] in degrees, and which side each leg turned out to be."""
        options = [(angles - self.angles(frames)[:, sides], sides) for sides in ([0, 1], [1, 0])]
        return min(options, key=lambda option: abs(option[0]).mean())


def read_clips(folder, conditions=None):
    clips = [
        Clip(path.parent, json.loads(path.read_text()), pd.read_csv(path.parent / "truth.csv"))
        for path in sorted(folder.glob("*/meta.json"))
    ]
    return [clip for clip in clips if conditions is None or clip.meta["condition"] in conditions]
