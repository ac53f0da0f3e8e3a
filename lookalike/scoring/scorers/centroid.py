"""How far a person's vector lies from the base's mean, in the direction of the seed's."""

from lookalike.embedding import WIDTH
from lookalike.scoring.scorers.interface import LinearScorer, Weights
from lookalike.scoring.training_set import VECTOR_SCALE, TrainingSet, mean_row


class Centroid(LinearScorer):
    @classmethod
    def solve(cls, training: TrainingSet) -> Weights:
        base = training.base_sample.dense_moments[0][:WIDTH] / VECTOR_SCALE
        return {"vectors": mean_row(training.seed.vectors, training.weights) - base}
