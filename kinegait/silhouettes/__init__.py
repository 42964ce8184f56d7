"""From a recording to the silhouettes of each pass."""

from kinegait.silhouettes.model import CERTAIN, Silhouettes

__all__ = ["CERTAIN", "Silhouettes"]
