"""Keeps a workspace current and sound: queued jobs, updates, and the check for damage."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
