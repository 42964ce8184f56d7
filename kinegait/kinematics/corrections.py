"""The user's corrections, applied to the tables of a result as it was measured."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kinegait.conventions import SIDES
from kinegait.errors import InputError
from kinegait.kinematics.tables import angle_columns
from kinegait.kinematics.walks import Walk
from kinegait.settings import Settings

Tables = tuple[pd.DataFrame, pd.DataFrame]
# A stride is named by the frame of its heel strike, which users round either way or read off a video.
FURTHEST_FRAMES = 2
TIME_DECIMALS = 5


def correct(
    angles: pd.DataFrame, events: pd.DataFrame, walks: list[Walk], settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame, list[Walk]]:
    """The walks come back with their sides and walkers corrected, to be summarised afresh."""
    numbers = [walk.walk for walk in walks]
    for name in ("walks", "swap_walks"):
        if unknown := set(getattr(settings, name) or ()) - set(numbers):
            raise InputError(f"{name} names walk {min(unknown)}, but the walks are {_listed(numbers)}.")
    angles, events = _cut(angles, _with_drops(events, settings), settings)
    if settings.walks:  # the user vouches that these belong together
        events, walks = events.assign(walker=1), [replace(walk, walker=1) for walk in walks]
    strikes = events[events["event"] == "heel_strike"].head(1)
    corrected = []
    for walk in walks:
        swap = settings.swap_sides != (walk.walk in (settings.swap_walks or ()))
        stated = bool(settings.first_strike) and walk.walk in set(strikes["walk"])
        if stated:
            swap = (strikes["side"].item() != settings.first_strike) != settings.mirrored
        if swap != settings.mirrored:
            angles, events = _swapped(angles, events, walk)
        corrected.append(replace(walk, side_confidence=1.0, sides_swapped=swap) if swap or stated else walk)
    return angles, events, corrected


def at_rate(angles: pd.DataFrame, events: pd.DataFrame, fps: float) -> Tables:
    """The tables with the times that a frame rate gives."""
    times = angles["frame"] / fps
    if angles["time_s"].notna().all():
        # Through the old times, since an event's allows for frames that were only repeats.
        moments = np.interp(events["time_s"], angles["time_s"], times)
    else:
        moments = events["frame"].to_numpy() / fps
    return angles.assign(time_s=times), events.assign(time_s=moments.round(TIME_DECIMALS))


def _with_drops(events: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    strikes = events.loc[events["event"] == "heel_strike", "frame"]
    dropped = []
    for frame in settings.drop_strides or ():
        distances = abs(strikes - int(frame)).sort_values()
        if not distances.min() <= FURTHEST_FRAMES:
            nearest = sorted(round(strikes[row]) for row in distances.index[:4])
            raise InputError(
                f"drop_strides names frame {frame}, where no stride starts. "
                f"The nearest heel strikes are at frames: {_listed(nearest)}."
            )
        dropped.append(distances.index[0])
    return events.assign(dropped=events.index.isin(dropped))


def _cut(angles: pd.DataFrame, events: pd.DataFrame, settings: Settings) -> Tables:
    """Every frame keeps its row and its time, and every walk its number."""
    if not settings.walks and settings.start is None and settings.end is None:
        return angles, events
    kept = [table["walk"].isin(settings.walks or angles["walk"].dropna()) for table in (angles, events)]
    if settings.start is not None or settings.end is not None:
        if angles["time_s"].isna().any():
            raise InputError("start and end are in seconds, but the frame rate is unknown. Give --fps.")
        start, end = settings.start or 0, np.inf if settings.end is None else settings.end
        kept = [
            rows & table["time_s"].between(start, end)
            for rows, table in zip(kept, (angles, events), strict=True)
        ]
    # What is left of a walk must hold a contact, or nothing shows that it is a walk.
    left = set(events.loc[kept[1], "walk"]) & set(angles.loc[kept[0], "walk"])
    if not left:
        spans = angles.groupby("walk")["time_s"].agg(["min", "max"]).itertuples()
        when = "; ".join(f"walk {walk} runs from {first:.2f} to {last:.2f} s" for walk, first, last in spans)
        raise InputError(
            f"No step of the chosen walks lies between start and end: {when}.", cause="too_short"
        )
    blanked = angles.where(kept[0] & angles["walk"].isin(left), axis=0)
    angles = blanked.assign(frame=angles["frame"], time_s=angles["time_s"])
    return angles, events[kept[1] & events["walk"].isin(left)].reset_index(drop=True)


def _swapped(angles: pd.DataFrame, events: pd.DataFrame, walk: Walk) -> Tables:
    angles, events = angles.copy(), events.copy()
    for name, values in angle_columns(walk.trajectories(angles, "").swapped()).items():
        if name.startswith(SIDES) and name in angles:
            angles.loc[walk.rows(angles), name] = values
    own = events["walk"] == walk.walk
    events.loc[own, "side"] = events.loc[own, "side"].map(dict(zip(SIDES, SIDES[::-1], strict=True)))
    return angles, events


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))
