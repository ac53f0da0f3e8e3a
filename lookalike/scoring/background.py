"""A random sample of the base, which learners set a seed against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from lookalike.embedding import Encoded, Encoder

COMMON_TOKENS = 300
# These put the three parts of a dense row on one scale, so that one penalty suits them all.
VECTOR_SCALE, ACTIVITY_SCALE, PROFILE_SCALE = 5.0, 0.4, 0.7


@dataclass(frozen=True)
class Background:
    encoder: Encoder
    people: Encoded

    @cached_property
    def common_tokens(self) -> np.ndarray:
        counts = self.people.profile.sum(0)
        return np.argsort(-counts, kind="stable")[: min(COMMON_TOKENS, np.count_nonzero(counts))]

    def dense(self, people: Encoded) -> np.ndarray:
        """Vectors, activity and the common profile values, side by side."""
        profile = people.profile[:, self.common_tokens].toarray()
        return np.hstack([people.vectors * VECTOR_SCALE, people.activity * ACTIVITY_SCALE, profile * PROFILE_SCALE])

    @cached_property
    def dense_moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean of the dense rows, and the eigenvalues and eigenvectors of their covariance."""
        rows = self.dense(self.people)
        mean = rows.mean(0, dtype=float).astype(np.float32)
        rows -= mean
        return mean, *np.linalg.eigh(rows.T @ rows / len(rows))

    @cached_property
    def item_mean(self) -> np.ndarray:
        return mean_row(self.people.items, np.ones(len(self.people), np.float32))


def mean_row(rows: np.ndarray | sp.csr_array, weights: np.ndarray) -> np.ndarray:
    return (weights / weights.sum()) @ rows
