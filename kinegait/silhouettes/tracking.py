"""Figures linked from frame to frame into people."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kinegait.conventions import Floats, Ints
from kinegait.silhouettes.figures import BOTTOM, MASS, SPREAD, TOP, X

# Body heights between where a person was expected and where a figure is.
MAX_MISS = 0.4
# A broken silhouette loses its head or feet, so a change there counts for less than one of place.
EXTENT_WEIGHT = 0.5
# Velocity is taken over this much travel, in body heights: more than a crossing or a pole disturbs.
VELOCITY_BASE = 0.8
# In frames: how far back that may reach, how long someone may be hidden, and the shortest track.
MEMORY, MAX_HIDDEN, MIN_SIGHTINGS = 40, 45, 8


@dataclass(frozen=True)
class Track:
    """Where one person is in some of a window's frames, which `indices` count, in the scene's pixels.

    spread: the width that the lower legs span.
    in_place: they step without travelling, as on a treadmill.
    """

    indices: Ints
    x: Floats
    top: Floats
    bottom: Floats
    spread: Floats
    in_place: bool = False

    @classmethod
    def of(cls, indices: Ints, figures: Floats) -> "Track":
        """From one figure in each of these frames."""
        return cls(indices, figures[:, X], figures[:, TOP], figures[:, BOTTOM], figures[:, SPREAD])

    @cached_property
    def height(self) -> float:
        return float(np.median(self.bottom - self.top))

    @cached_property
    def travelled(self) -> Floats:
        return np.maximum.accumulate(abs(self.x - self.x[0]))

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, part: slice | np.ndarray) -> "Track":
        x, top, bottom, spread = (values[part] for values in (self.x, self.top, self.bottom, self.spread))
        return Track(self.indices[part], x, top, bottom, spread, self.in_place)

    def scaled(self, factor: float) -> "Track":
        x, top, bottom = ((values + 0.5) * factor - 0.5 for values in (self.x, self.top, self.bottom))
        return Track(self.indices, x, top, bottom, factor * self.spread, self.in_place)

    def overlap(self, other: "Track") -> int:
        """The number of frames that both are in."""
        return max(0, min(self.indices[-1], other.indices[-1]) - max(self.indices[0], other.indices[0]) + 1)


@dataclass
class _Lead:
    """A track that is still growing, with running estimates of where it is heading."""

    top: float
    bottom: float
    velocity: float = 0.0
    indices: list[int] = field(default_factory=list)
    ticks: list[float] = field(default_factory=list)
    figures: list[list[float]] = field(default_factory=list)

    def miss(self, tick: float, figure: list[float]) -> float:
        expected = self.figures[-1][X] + self.velocity * (tick - self.ticks[-1])
        extent = abs(figure[TOP] - self.top) + abs(figure[BOTTOM] - self.bottom)
        height = max(self.bottom - self.top, figure[BOTTOM] - figure[TOP])
        return (abs(figure[X] - expected) + EXTENT_WEIGHT * extent) / height

    def add(self, index: int, tick: float, figure: list[float]) -> None:
        if self.figures:
            frames = VELOCITY_BASE * (self.bottom - self.top) / (abs(self.velocity) + 1e-9)
            back = max(1, int(min(frames, MEMORY, len(self.figures))))
            self.velocity = (figure[X] - self.figures[-back][X]) / (tick - self.ticks[-back])
            rate = max(0.2, 1 / len(self.figures))
            self.top += rate * (figure[TOP] - self.top)
            self.bottom += rate * (figure[BOTTOM] - self.bottom)
        self.indices.append(index)
        self.ticks.append(tick)
        self.figures.append(figure)


def link(figures: Floats, ticks: Floats) -> list[Track]:
    """Tracks through `find_figures`' result. `ticks` is each frame's time, in frame intervals."""
    leads: list[_Lead] = []
    live: list[_Lead] = []
    for index, tick in enumerate(ticks.tolist()):
        seen = figures[index, figures[index, :, MASS] > 0].tolist()
        live = [lead for lead in live if tick - lead.ticks[-1] <= min(2 * len(lead.ticks), MAX_HIDDEN)]
        # Established tracks choose first, so that a stray piece cannot take a person over.
        offers = sorted(
            (len(lead.ticks) < MIN_SIGHTINGS, miss, who, which)
            for who, lead in enumerate(live)
            for which, figure in enumerate(seen)
            if (miss := lead.miss(tick, figure)) < MAX_MISS
        )
        free = dict(enumerate(seen))
        for *_, who, which in offers:
            if which in free and live[who].indices[-1] != index:
                live[who].add(index, tick, free.pop(which))
        for figure in free.values():
            lead = _Lead(figure[TOP], figure[BOTTOM])
            lead.add(index, tick, figure)
            live.append(lead)
            leads.append(lead)
    return [
        Track.of(np.array(lead.indices), np.array(lead.figures))
        for lead in leads
        if len(lead.indices) >= MIN_SIGHTINGS
    ]
