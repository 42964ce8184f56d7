"""Many inputs at once: on every core or on a cluster, with one failure costing one input."""

from kinegait.batch.extraction import extract_many, map_inputs
from kinegait.batch.outcome import Outcome

__all__ = ["Outcome", "extract_many", "map_inputs"]
