"""A ridge regression on the items' categories, title words and other columns."""

from lookalike.scoring.scorers.interface import LinearScorer, Weights
from lookalike.scoring.training_set import TrainingSet


class Content(LinearScorer):
    @classmethod
    def solve(cls, training: TrainingSet) -> Weights:
        encoder = training.base_sample.encoder
        return {"items": encoder.tags @ encoder.tag_factors.whiten(training.item_difference @ encoder.tags, 16)}
