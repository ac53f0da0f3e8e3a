"""Reads users' files: into the import log and the tables, or as lists of people."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
