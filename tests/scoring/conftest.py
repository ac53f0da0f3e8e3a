from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from lookalike.embedding import Encoded
from lookalike.scoring import current_model
from lookalike.scoring.training_set import TrainingSet
from tests import planted


@dataclass
class Task:
    """A part of some kind of people is the seed, and the rest of them are to be found among everyone else."""

    training: TrainingSet
    candidates: Encoded
    wanted: np.ndarray

    def auc(self, scores):
        return roc_auc_score(self.wanted, scores)


@pytest.fixture(scope="session")
def model(planted_original):
    return current_model(planted_original.store)


@pytest.fixture(scope="session")
def people(model):
    """The planted users with their groups, in the order of the base's sample."""
    user_ids = model.dataset.user_ids(model.base.sample)
    users = user_ids.to_frame("user_id").join(planted.users(), "user_id", maintain_order="left")
    return users.with_columns(group=planted.group_of(user_ids))


@pytest.fixture(scope="session")
def task_of(model, people):
    def task(condition, size, bought=()):
        rng, everyone = np.random.default_rng(0), model.base_sample.people
        wanted = people.select(condition).to_series().to_numpy()
        seed = rng.permutation(np.flatnonzero(wanted))[:size]
        negatives, candidates = np.array_split(rng.permutation(np.setdiff1d(np.arange(len(people)), seed)), 2)
        training = TrainingSet(everyone.take(seed), np.ones(size, np.float32), model.base_sample, negatives, [*bought])
        return Task(training, everyone.take(candidates), wanted[candidates])

    return task
