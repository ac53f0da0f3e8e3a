"""What every folder needs: errors, options, names and sizes, progress, and the writing of files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
