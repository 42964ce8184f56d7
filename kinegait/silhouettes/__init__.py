"""From a recording to the silhouettes of each pass."""

from kinegait.silhouettes.model import CERTAIN, Pass, Silhouettes
from kinegait.silhouettes.passes import find_passes

__all__ = ["CERTAIN", "Pass", "Silhouettes", "find_passes"]
