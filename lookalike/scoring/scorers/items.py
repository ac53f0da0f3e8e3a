"""A ridge regression on items, with a strong penalty: broad tastes count."""

from lookalike.scoring.scorers.interface import LinearScorer, Weights
from lookalike.scoring.training_set import TrainingSet


class Items(LinearScorer):
    rank = 4  # the penalty is the variance of this principal direction

    @classmethod
    def solve(cls, training: TrainingSet) -> Weights:
        encoder, weights = training.base_sample.encoder, training.item_difference.copy()
        weights[encoder.layout.items] = encoder.item_factors.whiten(weights[encoder.layout.items], cls.rank)
        return {"items": weights}
