"""Weighs the scorers' scores, and a person's activity, into one score."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lookalike.features import MEASURES
from lookalike.scoring.ensemble import NAMES
from lookalike.store import Arrays

FEATURES = len(NAMES) + len(MEASURES)
HIDDEN_UNITS = 8
ODDS = 20  # a positive is set against this many others, which aims the fit at the top 5%


@dataclass(frozen=True)
class RankingCase:
    """The features of people who should rank high, how much each counts, and those of people at large."""

    positives: np.ndarray
    weights: np.ndarray
    negatives: np.ndarray


@dataclass(frozen=True)
class Blend:
    """score = x·weights + tanh(x·inner + bias)·outer: a weighted sum, and a small bend."""

    weights: np.ndarray
    inner: np.ndarray
    bias: np.ndarray
    outer: np.ndarray

    @classmethod
    def even(cls, names: list[str]) -> "Blend":
        """The named scorers in equal parts."""
        weights = np.pad(np.isin(NAMES, names) * 1.5 / len(names), (0, len(MEASURES)))
        inner = np.random.default_rng(0).normal(0, 0.1, (FEATURES, HIDDEN_UNITS))
        return cls(
            *(array.astype(np.float32) for array in (weights, inner, np.zeros(HIDDEN_UNITS), np.zeros(HIDDEN_UNITS)))
        )

    @classmethod
    def from_arrays(cls, stored: Arrays) -> "Blend":
        """A scorer that was added after the blend was stored starts with no weight."""
        gaps = [-len(MEASURES)] * (FEATURES - len(stored["weights"]))
        widened = {name: np.insert(stored[name], np.array(gaps, int), 0, axis=0) for name in ("weights", "inner")}
        return cls(**stored | widened)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + np.tanh(features @ self.inner + self.bias) @ self.outer

    def fit(self, cases: list[RankingCase], penalty: float, *, bend: bool) -> "Blend":
        """Move the weights as far as the cases can pull them, against a squared `penalty` on the move."""
        if not cases:
            return self
        start = {name: torch.tensor(array) for name, array in asdict(self).items()}
        free = {name: start[name].clone().requires_grad_() for name in (start if bend else ["weights"])}
        positives = stacked([case.positives for case in cases])
        weights = stacked([case.weights for case in cases])
        negatives = stacked([case.negatives for case in cases])
        positive_counts = torch.tensor([len(case.positives) for case in cases])
        negative_counts = torch.tensor([len(case.negatives) for case in cases])
        case_of_negative = torch.repeat_interleave(negative_counts)

        def score(features: Tensor) -> Tensor:
            now = start | free
            return features @ now["weights"] + torch.tanh(features @ now["inner"] + now["bias"]) @ now["outer"]

        def loss() -> Tensor:
            optimizer.zero_grad()
            mass = torch.zeros(len(cases)).index_add(0, case_of_negative, score(negatives).clamp(-40, 40).exp())
            rivals = (ODDS * mass / negative_counts).log().repeat_interleave(positive_counts)
            moved = sum((free[name] - start[name]).square().sum() for name in free)
            total = (weights @ functional.softplus(rivals - score(positives)) + penalty * moved) / weights.sum()
            total.backward()
            return total

        optimizer = torch.optim.LBFGS(free.values(), max_iter=50, tolerance_change=1e-6, line_search_fn="strong_wolfe")
        optimizer.step(loss)
        return replace(self, **{name: tensor.detach().numpy() for name, tensor in free.items()})


def stacked(arrays: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.concatenate(arrays, dtype=np.float32))
