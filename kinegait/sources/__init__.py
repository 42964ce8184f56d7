"""Videos, folders, archives, arrays and manifests, read into one form."""

from kinegait.sources.inputs import Input, find_inputs
from kinegait.sources.opening import Source, open_recording, read_background
from kinegait.sources.recording import Recording
from kinegait.sources.stream import Frame
from kinegait.sources.tables import number_column, read_table

__all__ = [
    "Frame",
    "Input",
    "Recording",
    "Source",
    "find_inputs",
    "number_column",
    "open_recording",
    "read_background",
    "read_table",
]
