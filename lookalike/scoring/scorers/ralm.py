"""RALM's look-alike score (Liu et al., KDD 2019, second phase).

K-means reduces the projected seed to centroids e. For a projected candidate u:

    global attention   a = softmax(wᵀ tanh(W_g e))     E_global = Σ a e
    local attention    b = softmax(tanh(eᵀ W_l u))     E_local  = Σ b e
    score = 0.3 cos(u, E_global) + 0.7 cos(u, E_local)

The first phase, which makes user vectors, is embedding/user_model.py. offline/ralm_training.py trains this one.

Shapes: C seeds, K centroids of each, N candidates for each, D the width of a user vector, P its projected width.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lookalike.embedding import WIDTH, Encoded
from lookalike.scoring.scorers.interface import Scorer, Settings
from lookalike.scoring.training_set import TrainingSet

CENTROIDS = 20
PROJECTED = 64
GLOBAL_SHARE = 0.3
ABSENT = -1e4  # the log size of a centroid that has no members


class RalmNetwork(nn.Module):
    """Each attention logit gets a learned temperature, and the log of its cluster's size.

    Without the first, tanh caps any centroid's weight at 28%. Without the second, outliers count like the core.
    """

    def __init__(self, width: int = WIDTH, projected: int = PROJECTED) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(width, projected), nn.PReLU(projected, init=1.0))
        self.w_global = nn.Linear(projected, projected, bias=False)
        self.w = nn.Parameter(torch.zeros(projected))
        self.w_local = nn.Parameter(torch.eye(projected))
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(2.0)))

    def global_attention(self, centroids: Tensor, log_sizes: Tensor) -> Tensor:
        """a = softmax(wᵀ tanh(W_g e)), E_global = Σ a e.  [C, K, P], [C, K] -> [C, 1, P]"""
        weights = (torch.tanh(self.w_global(centroids)) @ self.w + log_sizes).softmax(-1)
        return weights.unsqueeze(1) @ centroids

    def local_attention(self, centroids: Tensor, log_sizes: Tensor, candidates: Tensor) -> Tensor:
        """b = softmax(tanh(eᵀ W_l u)), E_local = Σ b e.  [C, K, P], [C, K], [C, N, P] -> [C, N, P]"""
        logits = torch.tanh(candidates @ (centroids @ self.w_local).mT) * self.log_sharpness.exp()
        return (logits + log_sizes.unsqueeze(1)).softmax(-1) @ centroids

    def forward(self, centroids: Tensor, log_sizes: Tensor, vectors: Tensor) -> Tensor:
        """0.3 cos(u, E_global) + 0.7 cos(u, E_local).  [C, K, P], [C, K], [C, N, D] -> [C, N]"""
        candidates = self.projected(vectors)
        overall = functional.normalize(self.global_attention(centroids, log_sizes), dim=-1)
        nearby = functional.normalize(self.local_attention(centroids, log_sizes, candidates), dim=-1)
        mixed = GLOBAL_SHARE * overall + (1 - GLOBAL_SHARE) * nearby
        return (functional.normalize(candidates, dim=-1) * mixed).sum(-1)

    def projected(self, vectors: Tensor) -> Tensor:
        return self.project(vectors.flatten(0, -2)).unflatten(0, vectors.shape[:-1])

    def reduce(self, vectors: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Seeds as centroids and their log sizes; a weight of 0 is padding.  [C, N, D], [C, N] -> [C, K, P], [C, K]"""
        points = self.projected(vectors)
        shares = functional.one_hot(k_means(points.detach(), weights, CENTROIDS), CENTROIDS) * weights.unsqueeze(-1)
        sizes = shares.sum(1)
        centroids = shares.mT @ points / sizes.clamp(min=1e-9).unsqueeze(-1)
        return centroids, sizes.log().clamp(min=ABSENT)

    @torch.inference_mode()
    def folded(self, centroids: Tensor, log_sizes: Tensor) -> "Ralm":
        """[1, K, P], [1, K]"""
        overall = functional.normalize(self.global_attention(centroids, log_sizes)[0], dim=-1)
        own, weights = centroids[0], self.project.state_dict()
        parts = {
            "projection": weights["0.weight"].T,
            "bias": weights["0.bias"],
            "leak": weights["1.weight"] - 1,
            "probes": torch.cat([own @ self.w_local, own, overall]).T,
            "gram": own @ own.T,
            "shares": log_sizes[0].softmax(0),
            "sharpness": self.log_sharpness.exp().clamp(max=20),
        }
        return Ralm(**{name: part.detach().contiguous().numpy() for name, part in parts.items()})


@dataclass(frozen=True)
class Ralm(Scorer):
    """`RalmNetwork.forward` for one seed, with all that does not depend on the candidate worked out beforehand."""

    stored_as = "ralm"

    projection: np.ndarray
    bias: np.ndarray
    leak: np.ndarray
    probes: np.ndarray  # [P, 2K + 1]: W_l e and e for each centroid, and the direction of E_global
    gram: np.ndarray
    shares: np.ndarray
    sharpness: np.ndarray

    @classmethod
    @torch.inference_mode()
    def fit(cls, training: TrainingSet, settings: Settings) -> "Ralm":
        vectors, weights = torch.from_numpy(training.seed.vectors), torch.from_numpy(training.weights)
        return settings.ralm.folded(*settings.ralm.reduce(vectors[None], weights[None]))

    def score(self, people: Encoded) -> np.ndarray:
        u, count = people.vectors @ self.projection + self.bias, len(self.shares)
        u += np.minimum(u, 0) * self.leak
        products = u @ self.probes
        # A cosine ignores scale, so the attention weights need not add up to one.
        b = np.exp(np.tanh(products[:, :count]) * self.sharpness) * self.shares
        nearby = np.vecdot(b, products[:, count:-1]) / np.sqrt(np.abs(np.vecdot(b @ self.gram, b)) + 1e-30)
        return (GLOBAL_SHARE * products[:, -1] + (1 - GLOBAL_SHARE) * nearby) / np.sqrt(np.vecdot(u, u) + 1e-24)


def k_means(points: Tensor, weights: Tensor, count: int, rounds: int = 6) -> Tensor:
    """Lloyd's rounds for many seeds at once, started from their first members, so shuffle them.  -> [C, N]"""
    centres = points[:, :count]
    for _ in range(rounds):
        nearest = (points @ centres.mT - centres.square().sum(-1).unsqueeze(1) / 2).argmax(-1)
        shares = functional.one_hot(nearest, centres.shape[1]) * weights.unsqueeze(-1)
        sizes = shares.sum(1).unsqueeze(-1)
        centres = torch.where(sizes > 0, shares.mT @ points / sizes.clamp(min=1e-9), centres)
    return nearest
