"""What stands out in a recording, as sentences. They describe the measurements and name no cause."""

import numpy as np
import pandas as pd

from kinegait.conventions import JOINTS, SIDES
from kinegait.display.rows import Row
from kinegait.kinematics.cycles import CYCLE_PCT
from kinegait.norms import normal_band

# A curve stands out where it is this many SDs and degrees from the healthy mean for this share of the cycle.
FAR_SD, FAR_DEG, FAR_SHARE = 2.0, 12.0, 0.25


def difference(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second


def side_differences(rows: list[Row], parameters: dict[str, float | None]) -> list[str]:
    """The largest first, each measured against its own threshold."""
    found = []
    for row in rows:
        left, right = (parameters.get(f"{side}_{row.key}") for side in SIDES)
        if left is not None and right is not None and row.stands_out(left - right):
            sentence = f"{row.label}: left {row.with_unit(left)}, right {row.with_unit(right)}."
            found.append((abs(left - right) / row.notable, sentence))
    return [sentence for _, sentence in sorted(found, reverse=True)]


def departures(curves: pd.DataFrame) -> list[str]:
    """Of the `mean_cycle` from the healthy band."""
    sentences = []
    for joint in JOINTS:
        mean, sd = normal_band(joint, CYCLE_PCT)
        for side in SIDES:
            gap = curves[f"{side}_{joint}_deg"].to_numpy() - mean
            far = abs(gap) > np.maximum(FAR_SD * sd, FAR_DEG)
            if far.mean() >= FAR_SHARE:
                worst = np.nanargmax(abs(gap))
                sentences.append(
                    f"The {side} {joint} is far outside the healthy band for {far.mean():.0%} of the cycle, "
                    f"at most {abs(gap[worst]):.0f}° {'above' if gap[worst] > 0 else 'below'} the mean."
                )
    return sentences
