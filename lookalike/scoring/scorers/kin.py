"""For a seed of some items' buyers: having items that are described like those."""

from lookalike.scoring.scorers.interface import LinearScorer, Weights
from lookalike.scoring.training_set import TrainingSet


class Kin(LinearScorer):
    @classmethod
    def solve(cls, training: TrainingSet) -> Weights:
        tags = training.base_sample.encoder.tags
        return {"items": (tags @ tags[training.bought].mean(0)) ** 2} if training.bought else {}
