"""The options of training."""

from typing import Annotated, Literal

from pydantic import Field

from lookalike.cluster import Device
from lookalike.common import Excluded, Flag, Options, Words

Merge = Literal["attention", "concat", "both"]
Negatives = Literal["shared", "own"]


class TrainOptions(Options):
    merge: Merge = "both"
    """How a person's fields become one vector."""
    negatives: Negatives = "shared"
    """Draw negatives once for a whole batch, or ten for each positive as in the paper."""
    max_epochs: int = Field(30, ge=1, le=1000)
    """Training stops earlier when the held-out loss stops falling."""
    exclude: Annotated[Excluded, Flag("COLUMN")] = []
    """Profile or item columns to leave out. Unless given, those named for the last training; "" for none."""
    allow_sensitive: Annotated[Words, Flag("COLUMN")] = []
    """Columns to use although they look like race, ethnicity, religion, health, sexual orientation or politics."""
    device: Device = "auto"
    """Where to train. auto takes a GPU if there is one."""
    random_seed: int = Field(0, ge=0, lt=2**32)
    """Start from other random numbers."""
