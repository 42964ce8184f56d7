"""Gait signatures, and recognising people by them."""

import lazy_loader

# The names in __init__.pyi load on first use: `kinegait identify` need not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
