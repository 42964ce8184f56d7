"""What stands out in a recording, as sentences. They describe the measurements and name no cause."""

from kinegait.conventions import SIDES
from kinegait.display.rows import PER_SIDE, Row
from kinegait.kinematics.parameters import normal_parameters

Parameters = dict[str, float | None]


def difference(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second


def standing_out(parameters: Parameters, height_m: float | None, backwards: bool = False) -> list[str]:
    rows = [row.in_metres(height_m) for group in PER_SIDE.values() for row in group]
    return _side_differences(rows, parameters) + ([] if backwards else _unusual_values(rows, parameters))


def _side_differences(rows: list[Row], parameters: Parameters) -> list[str]:
    """The largest first, each measured against its own threshold."""
    found = []
    for row in rows:
        values = _measured_sides(row, parameters)
        gap = difference(values.get("left"), values.get("right"))
        if gap and row.stands_out(gap):
            found.append((abs(gap) / row.notable, f"{row.label} differs: {_listed(row, values)}."))
    return [sentence for _, sentence in sorted(found, reverse=True)]


def _unusual_values(rows: list[Row], parameters: Parameters) -> list[str]:
    """These catch what both legs do alike, such as a crouch."""
    sentences = []
    for row in rows:
        low, high = row.usual
        values = {side: x for side, x in _measured_sides(row, parameters).items() if not low <= x <= high}
        if values:
            normal = row.with_unit(normal_parameters()[row.key])
            sentences.append(f"{row.label} is unusual: {_listed(row, values)} (healthy mean {normal}).")
    return sentences


def _measured_sides(row: Row, parameters: Parameters) -> dict[str, float]:
    return {side: value for side in SIDES if (value := parameters[f"{side}_{row.key}"]) is not None}


def _listed(row: Row, values: dict[str, float]) -> str:
    return ", ".join(f"{side} {row.with_unit(value)}" for side, value in values.items())
