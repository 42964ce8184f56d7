"""An analysis for the eye: plots, tables in words, the pages, and the notebook's view."""

import lazy_loader

# The pages draw their own charts, so matplotlib loads only for the plots that __init__.pyi lists.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
