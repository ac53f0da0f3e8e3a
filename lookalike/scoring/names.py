"""The scorers that a user can ask for."""

from lookalike.scoring.options import Scorer

ScorerName = Scorer
