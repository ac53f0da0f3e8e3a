"""A workspace on disk: a catalog, and the versions of bulk data that it names."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
