"""An analysis in other forms: tables, a report, a video, and files for OpenSim and motion capture tools."""

import lazy_loader

# The names in __init__.pyi load on first use, so that a plain `extract` does not wait for matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
