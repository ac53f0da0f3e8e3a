"""Self-hosted audience expansion."""

from typing import TYPE_CHECKING

from lookalike.common.errors import InputError

if TYPE_CHECKING:
    from lookalike.workspace import Workspace

__all__ = ["InputError", "Workspace"]


def __getattr__(name: str) -> type:
    """Load the heavy libraries on first use, so that the command line can handle Ctrl-C while they load."""
    if name != "Workspace":
        raise AttributeError(f"module 'lookalike' has no attribute {name!r}")
    from lookalike.workspace import Workspace

    return Workspace
