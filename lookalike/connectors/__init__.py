"""Sources: databases and drop folders that are synced into the workspace, and tables that audiences are written to."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
