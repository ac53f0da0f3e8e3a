"""Weighs the members' scores, and a person's activity, into one score."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lookalike.features import MEASURES
from lookalike.scoring.members import MEMBERS

FEATURES = len(MEMBERS) + len(MEASURES)
HIDDEN = 8
ODDS = 20  # a true person is set against this many others, which aims the fit at the top 5%


@dataclass(frozen=True)
class Evidence:
    """The features of people who should rank high, how much each counts, and those of people at large."""

    true: np.ndarray
    weights: np.ndarray
    others: np.ndarray


@dataclass(frozen=True)
class Blend:
    """score = x·weights + tanh(x·inner + bias)·outer: a weighted sum, and a small bend."""

    weights: np.ndarray
    inner: np.ndarray
    bias: np.ndarray
    outer: np.ndarray

    @classmethod
    def even(cls, names: list[str]) -> "Blend":
        """The named members in equal parts."""
        weights = np.pad(np.isin(MEMBERS, names) * 1.5 / len(names), (0, len(MEASURES)))
        inner = np.random.default_rng(0).normal(0, 0.1, (FEATURES, HIDDEN))
        return cls(*(array.astype(np.float32) for array in (weights, inner, np.zeros(HIDDEN), np.zeros(HIDDEN))))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + np.tanh(features @ self.inner + self.bias) @ self.outer

    def fit(self, cases: list[Evidence], penalty: float, *, bend: bool) -> "Blend":
        """Move the weights as far as the evidence can pull them, against a squared `penalty` on the move."""
        if not cases:
            return self
        start = {name: torch.tensor(array) for name, array in asdict(self).items()}
        free = {name: start[name].clone().requires_grad_() for name in (start if bend else ["weights"])}
        true, weights, others = (
            torch.from_numpy(np.concatenate([getattr(case, part) for case in cases], dtype=np.float32))
            for part in ("true", "weights", "others")
        )
        true_counts, other_counts = (
            torch.tensor([len(getattr(c, part)) for c in cases]) for part in ("true", "others")
        )
        case_of_other = torch.repeat_interleave(other_counts)

        def score(features: Tensor) -> Tensor:
            now = start | free
            return features @ now["weights"] + torch.tanh(features @ now["inner"] + now["bias"]) @ now["outer"]

        def loss() -> Tensor:
            optimizer.zero_grad()
            mass = torch.zeros(len(cases)).index_add(0, case_of_other, score(others).clamp(-40, 40).exp())
            rivals = (ODDS * mass / other_counts).log().repeat_interleave(true_counts)
            moved = sum((free[name] - start[name]).square().sum() for name in free)
            total = (weights @ functional.softplus(rivals - score(true)) + penalty * moved) / weights.sum()
            total.backward()
            return total

        optimizer = torch.optim.LBFGS(free.values(), max_iter=50, tolerance_change=1e-6, line_search_fn="strong_wolfe")
        optimizer.step(loss)
        return replace(self, **{name: tensor.detach().numpy() for name, tensor in free.items()})
