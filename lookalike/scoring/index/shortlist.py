"""Narrows the base, with one FAISS query, to the people who could be in an audience."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import Ridge

from lookalike.scoring.index.encoded_base import EncodedBase
from lookalike.scoring.index.vector_index import VectorIndex

FEWEST_SAMPLED = 400
DEEPEST = 0.6  # of the eligible; a longer shortlist saves too little


@dataclass(frozen=True)
class Search:
    query: np.ndarray
    floor: float
    depth: float  # about this share of the eligible people lie above the floor

    def shortlist(self, index: VectorIndex, allowed: np.ndarray) -> np.ndarray:
        """The allowed rows above the floor, in rising order. FAISS's own range search is forty times slower."""
        most = int(np.count_nonzero(allowed))
        count = int(most * self.depth * 1.3) + 100
        while True:
            products, rows = index.nearest(self.query, count, allowed)
            if count >= most or products[-1] <= self.floor:
                return np.sort(rows[products > self.floor])
            count = min(4 * count, most)


@dataclass(frozen=True)
class LinearProxy:
    """A query whose inner product with a vector follows the seed model's score.

    The base's sample is scored both ways, which shows how far down the query's ranking the best people can lie.
    """

    query: np.ndarray
    scores: np.ndarray
    products: np.ndarray

    @classmethod
    def fit(cls, base: EncodedBase, vectors: np.ndarray, scores: np.ndarray) -> "LinearProxy":
        near_top = 0.05 + (rankdata(scores) / len(scores)) ** 8
        query = Ridge(alpha=1.0).fit(vectors, scores, near_top).coef_.astype(np.float32)
        products = [partition.index.products(query, rows) for partition, rows in base.split(base.sample)]
        return cls(query, scores, np.concatenate(products))

    def search(self, base: EncodedBase, eligible: np.ndarray, count: int) -> Search | None:
        """One that finds nearly all of the best `count` eligible people; or None, if that would save too little."""
        sampled = eligible[base.sample]
        scores, products = self.scores[sampled], self.products[sampled]
        expected = len(scores) * count / np.count_nonzero(eligible)
        needed = max(FEWEST_SAMPLED, int(expected + 4 * np.sqrt(expected)))
        if needed >= len(scores):
            return None
        best = products[scores >= np.partition(scores, -needed)[-needed] - 1e-3]
        # By taking the lowest, a larger audience's shortlist holds a smaller one's, which bands rely on.
        floor = best.min() - 1e-3 * (products.std() + 1e-3)
        depth = float((products > floor).mean())
        return Search(self.query, float(floor), depth) if depth < DEEPEST else None
