"""Self-contained HTML. Jinja escapes every value, so that users' names stay text."""

import base64
import os
import shlex
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import pairwise
from typing import Any

import jinja2
import numpy as np

from kinegait import norms
from kinegait.conventions import JOINTS, SIDE_COLOURS
from kinegait.display import changes, charts, rows, wording
from kinegait.display.measured import Measured
from kinegait.display.playback import FPS_IF_UNKNOWN, WINDOW, Playback
from kinegait.errors import InputError
from kinegait.kinematics import findings
from kinegait.kinematics.corrections import FURTHEST_FRAMES
from kinegait.kinematics.cycles import WalkCycles, split_cycles
from kinegait.kinematics.estimates import FREE, Estimates, estimate
from kinegait.kinematics.parameters import FEWEST_STRIDES_FOR_VARIABILITY, stride_rows

MOST_FOOTPRINTS = 9  # that can be told apart on a phone


@dataclass(frozen=True)
class Heading:
    """What the user says of a report. `name` is the result's."""

    name: str
    title: str | None = None
    date: str | None = None
    notes: str | None = None
    affected_side: str | None = None
    pictures: bool = True

    def __post_init__(self) -> None:
        if self.affected_side not in (None, "left", "right", "both"):
            raise InputError(f"affected_side is {self.affected_side!r}. Give 'left', 'right' or 'both'.")

    def command(self) -> list[str]:
        """The start and the end of the command that writes this report again, for this system's shell."""
        texts = {
            "title": self.title,
            "date": self.date,
            "notes": self.notes,
            "affected-side": self.affected_side,
        }
        options = [f"--{name}={text}" for name, text in texts.items() if text]
        folder = f"./{self.name}" if self.name.startswith("-") else self.name
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        start = ["kinegait", "extract", folder, "-o", ".", "--report", "--reset"]
        return [join(start), join(options + ([] if self.pictures else ["--no-pictures"]))]


def notebook_html(analysis: Measured) -> str:
    estimates = estimate(analysis.angles, analysis.events)
    return _render("notebook.html", charts=charts.cycle_charts(estimates), **_facts(analysis, estimates))


def report_html(analysis: Measured, heading: Heading, playbacks: list[Playback]) -> str:
    estimates, height_m = estimate(analysis.angles, analysis.events), analysis.settings.height_m
    cycles = split_cycles(analysis.angles, analysis.events)
    found = findings.find(estimates)
    strides = stride_rows(cycles, None).to_dict("records")
    shown = max(estimates.walks, key=lambda walk: len(walk.cycles))
    playback = next(one for one in playbacks if one.number == shown.walk)
    settings, chosen = analysis.settings, {walk.walk for walk in analysis.walks}
    return _render(
        "report.html",
        heading=heading,
        findings=[wording.describe(one, estimates, height_m) for one in found],
        notable={one.parameter for one in found},
        not_judged=wording.not_judged(findings.unmeasured(estimates)),
        with_norm={*norms.table("parameters_by_speed").index, *FREE} if estimates.walks_forward else (),
        charts=charts.cycle_charts(estimates),
        strides=strides,
        left_out=Counter(
            c.left_out for walk in estimates.walks for c in walk.cycles if c.left_out and c.duration > 0
        ),
        footprints=_footprints(shown),
        playback=playback,
        stills=playback.stills(*_one_stride(shown, playback)),
        has_pictures=any(one.pictures for one in playbacks),
        unchosen=[
            walk for walk in analysis.uncorrected.walks if settings.walks and walk.walk not in settings.walks
        ],
        script={
            "walks": [
                one.for_script() | {"pictures": {row: _jpeg(file) for row, file in one.pictures.items()}}
                for one in playbacks
            ],
            "shown": shown.walk,
            "joints": JOINTS,
            "fpsIfUnknown": FPS_IF_UNKNOWN,
            "spans": charts.SPANS_DEG,
            "strides": [_stride_for_script(walk, i) for walk in cycles for i in range(len(walk.cycles))],
            "command": heading.command(),
            "kept": {
                name: getattr(settings, name)
                for name in ("start", "end", "walks", "mirrored", "first_strike")
            },
            # What was corrected in the parts that this page does not show must stay so.
            "swappedElsewhere": [
                walk.walk
                for walk in analysis.uncorrected.walks
                if walk.walk not in chosen
                and settings.swap_sides != (walk.walk in (settings.swap_walks or ()))
            ],
            "droppedElsewhere": [
                frame
                for frame in settings.drop_strides or ()
                if all(abs(stride["frame"] - frame) > FURTHEST_FRAMES for stride in strides)
            ],
        },
        **_facts(analysis, estimates),
    )


def comparison_html(analyses: list[Measured], names: list[str]) -> str:
    visits = changes.visits(analyses)
    pairs = list(pairwise(range(len(visits)))) + ([(0, len(visits) - 1)] if len(visits) > 2 else [])
    return _render(
        "comparison.html",
        names=names,
        visits=visits,
        facts=[_facts(visit.analysis, visit.estimates) for visit in visits],
        pairs=pairs,
        gait=visits[-1].estimates.walks[0].gait,
        height_m=visits[-1].height_m,
        changes=changes,
        charts={
            side: charts.visit_charts([visit.estimates for visit in visits], side) for side in SIDE_COLOURS
        },
        styles={side: charts.visit_styles(len(visits), side) for side in SIDE_COLOURS},
    )


def _facts(analysis: Measured, estimates: Estimates) -> dict[str, Any]:
    pooled = [walk.walk for walk in estimates.walks]
    warned = defaultdict(list)
    for walk in analysis.walks:
        for warning in walk.warnings + ([] if walk.walk in pooled else ["Left out of the means."]):
            warned[warning].append(str(walk.walk))
    return {
        "walks": analysis.walks,
        "pooled": pooled,
        "estimates": estimates,
        "gait": estimates.walks[0].gait,
        "backwards": estimates.walks[0].backwards,
        "settings": analysis.settings,
        "height_m": analysis.settings.height_m,
        "model": analysis.model,
        "warnings": [
            text if len(walks) == len(analysis.walks) else f"Walk {', '.join(walks)}: {text}"
            for text, walks in warned.items()
        ],
    }


def _stride_for_script(walk: WalkCycles, index: int) -> dict[str, Any]:
    cycle = walk.cycles[index]
    span = cycle.span if np.isfinite(cycle.span) else None
    return {
        "walk": walk.walk,
        "side": cycle.side,
        "frame": cycle.frame,
        "start": cycle.start,
        "span": span,
        "leftOut": bool(cycle.left_out),
    }


def _one_stride(walk: WalkCycles, playback: Playback) -> tuple[float, float]:
    """The first and last frame of a steady stride, or else of the walk."""
    frames, clock = playback.walk.frames, playback.walk.clock
    steady = [cycle for cycle in walk.cycles if cycle.duration > 0 and not cycle.left_out]
    if not steady:
        return frames[0], frames[-1]
    return steady[0].frame, np.interp(steady[0].start + steady[0].duration, clock, frames)


def _footprints(walk: WalkCycles) -> list[dict[str, Any]]:
    """Of the first unbroken run of steps, with each heel's place along it."""
    found: list[dict[str, Any]] = []
    for cycle in walk.cycles[:MOST_FOOTPRINTS]:
        if np.isnan(cycle.step_length):
            if len(found) > 1:
                break
            found = [{"cycle": cycle, "place": 0}]
        else:
            found.append({"cycle": cycle, "place": (found[-1]["place"] if found else 0) + cycle.step_length})
    return found if len(found) > 1 else []


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kinegait.display", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["jpeg"] = _jpeg
    environment.globals |= {
        "rows": rows,
        "colours": SIDE_COLOURS,
        "window": WINDOW,
        "fewest_strides": FEWEST_STRIDES_FOR_VARIABILITY,
        "version": version("kinegait"),
    }
    return environment


def _jpeg(file: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(file).decode()}"
