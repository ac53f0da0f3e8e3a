"""Scores the base against a seed: the scorers, their blend and the index."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
