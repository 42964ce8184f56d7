"""Many inputs at once: on every core or on a cluster, with one failure costing one input."""

from kinegait.batch.extraction import extract_many, map_inputs
from kinegait.batch.extras import check_exports
from kinegait.batch.fingerprints import fingerprint
from kinegait.batch.outcome import Outcome
from kinegait.batch.output import OutputFolder
from kinegait.batch.settings import check_settings, prepare_inputs
from kinegait.batch.workers import connect

__all__ = [
    "Outcome",
    "OutputFolder",
    "check_exports",
    "check_settings",
    "connect",
    "extract_many",
    "fingerprint",
    "map_inputs",
    "prepare_inputs",
]
