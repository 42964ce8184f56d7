"""Self-contained HTML. Jinja escapes every value, so that users' names stay text."""

import base64
import io
from collections import defaultdict
from importlib.metadata import version
from typing import Any

import cv2
import jinja2
from matplotlib.figure import Figure

from kinegait.conventions import SIDE_COLOURS, Image
from kinegait.display import findings, rows
from kinegait.display.figures import comparison_figure, cycles_figure, walk_figure
from kinegait.display.measured import Measured, longest_walk
from kinegait.kinematics import gait_parameters, stride_table
from kinegait.kinematics.cycles import alike, split_cycles
from kinegait.kinematics.parameters import FEWEST_STRIDES_FOR_VARIABILITY, normal_parameters

FEWEST_STRIDES_FOR_SD = 3


def notebook_html(analysis: Measured) -> str:
    return _render(
        "notebook.html", analysis.settings.height_m, cycles=_svg(cycles_figure(analysis)), **_facts(analysis)
    )


def report_html(analysis: Measured, name: str, strip: dict[str, Image]) -> str:
    """`strip` has BGR pictures of the walker by their captions."""
    facts, walk = _facts(analysis), longest_walk(analysis)
    height_m = analysis.settings.height_m
    strides = stride_table(analysis.angles, analysis.events, height_m)
    by_side = (
        strides[strides["walk"].isin(facts["pooled"])]
        .drop(columns=["left_out", "step_left_out"])
        .groupby("side")
    )
    spread = by_side.std()[by_side.count() >= FEWEST_STRIDES_FOR_SD].stack().dropna()
    return _render(
        "report.html",
        height_m,
        name=name,
        stand_out=findings.standing_out(facts["parameters"], height_m, facts["backwards"]),
        spread=spread.to_dict(),
        normal={} if facts["backwards"] else normal_parameters(),
        strip={caption: _jpeg(picture) for caption, picture in strip.items()},
        cycles=_svg(cycles_figure(analysis)),
        shown_walk=walk,
        steps=_svg(walk_figure(analysis, walk)),
        fewest_strides=FEWEST_STRIDES_FOR_VARIABILITY,
        **facts,
    )


def comparison_html(before: Measured, after: Measured, names: tuple[str, str]) -> str:
    """Lengths are in metres only if both recordings have a height."""
    return _render(
        "comparison.html",
        before.settings.height_m and after.settings.height_m,
        before=_facts(before) | {"name": names[0]},
        after=_facts(after) | {"name": names[1]},
        cycles=_svg(comparison_figure(before, after)),
    )


def _facts(analysis: Measured) -> dict[str, Any]:
    pooled = alike(split_cycles(analysis.angles, analysis.events))
    numbers = [walk.walk for walk in pooled]
    warned = defaultdict(list)
    for walk in analysis.walks:
        left_out = [] if walk.walk in numbers else ["It goes backwards, and is left out of the means."]
        for warning in walk.warnings + left_out:
            warned[warning].append(str(walk.walk))
    return {
        "walks": analysis.walks,
        "pooled": numbers,
        "backwards": pooled[0].backwards,
        "parameters": gait_parameters(analysis.angles, analysis.events, analysis.settings.height_m),
        "warnings": [
            text if len(walks) == len(analysis.walks) else f"Walk {', '.join(walks)}: {text}"
            for text, walks in warned.items()
        ],
    }


def _render(template: str, height_m: float | None, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kinegait.display", ""), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.globals |= {
        "height_m": height_m,
        "overall": [row.in_metres(height_m) for row in rows.OVERALL],
        "variability": rows.VARIABILITY,
        "per_side": {
            title: [row.in_metres(height_m) for row in group] for title, group in rows.PER_SIDE.items()
        },
        "colours": SIDE_COLOURS,
        "difference": findings.difference,
        "version": version("kinegait"),
    }
    return environment.get_template(template).render(values)


def _svg(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None})
    return _data_uri("image/svg+xml", file.getvalue())


def _jpeg(picture: Image) -> str:
    return _data_uri("image/jpeg", cv2.imencode(".jpg", picture)[1].tobytes())


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
