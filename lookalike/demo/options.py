"""The options of the generated shop."""

from pydantic import Field

from lookalike.common import Options


class DemoOptions(Options):
    people: int = Field(5000, ge=500, le=100_000_000)
    """How many people the generated shop has."""
    random_seed: int = Field(0, ge=0, lt=2**32)
    """Start from other random numbers."""
