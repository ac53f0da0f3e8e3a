"""A logistic regression on every profile value."""

from sklearn.linear_model import LogisticRegression

from lookalike.scoring.scorers.interface import LinearScorer, Weights
from lookalike.scoring.training_set import TrainingSet

NEGATIVES = 8000


class Profile(LinearScorer):
    slow = True

    @classmethod
    def solve(cls, training: TrainingSet) -> Weights:
        people, labels, weights = training.labelled(NEGATIVES)
        if not people.profile.nnz:
            return {}
        model = LogisticRegression(C=0.2, solver="liblinear", intercept_scaling=10, random_state=0)
        return {"profile": model.fit(people.profile, labels, weights).coef_[0]}
