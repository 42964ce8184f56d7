"""Videos, folders, archives, arrays and manifests, read into one form."""

from kinegait.sources.recording import Frame, Recording

__all__ = ["Frame", "Recording"]
