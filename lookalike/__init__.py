"""Self-hosted audience expansion. Start with `Workspace`."""

import lazy_loader

# Names load on first use, so that the command line can handle Ctrl-C while the heavy libraries load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
