"""Where a training runs."""

from typing import Literal

Device = Literal["auto", "cpu", "cuda"]
