"""Figures linked from frame to frame into people."""

from dataclasses import dataclass, field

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
    """One person's sightings, in pixels. `indices` count the take's frames."""

    indices: Ints
    x: Floats
    top: Floats
    bottom: Floats
    spread: Floats

    @property
    def height(self) -> float:
        return float(np.median(self.bottom - self.top))

    def __getitem__(self, part: slice | np.ndarray) -> "Track":
        return Track(*(values[part] for values in vars(self).values()))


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
        Track(np.array(lead.indices), *np.array(lead.figures).T[[X, TOP, BOTTOM, SPREAD]])
        for lead in leads
        if len(lead.indices) >= MIN_SIGHTINGS
    ]
