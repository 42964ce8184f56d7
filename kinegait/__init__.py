"""Joint angles, heel strikes and gait signatures from a side view of someone walking."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so that `kinegait --help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
