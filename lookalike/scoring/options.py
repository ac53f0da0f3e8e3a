"""The scorers that a user can ask for."""

from typing import Literal

Scorer = Literal["blend", "ralm", "centroid", "vector", "items", "niche", "content", "kin", "profile", "trees"]
