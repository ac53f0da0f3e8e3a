import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from lookalike.scoring.scorers.ralm import RalmNetwork, k_means

CENTROIDS, SIZES = np.array([[1.0, 0.0], [0.0, 2.0]]), np.array([3.0, 1.0])


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum()


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_the_score_matches_a_worked_case():
    w_global, w, w_local = np.array([[1, 0.5], [-1, 1]]), np.array([0.4, -0.7]), np.array([[0.5, 1], [-0.3, 0.2]])
    weights = {
        "project.0.weight": np.eye(2),
        "project.0.bias": np.zeros(2),
        "project.1.weight": np.full(2, 0.5),
        "w_global.weight": w_global,
        "w": w,
        "w_local": w_local,
        "log_sharpness": np.array(math.log(3)),
    }
    ralm = RalmNetwork(2, 2).double()
    ralm.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    u = np.array([0.6, -0.4])  # the candidate below, after PReLU
    overall = softmax(np.array([w @ np.tanh(w_global @ e) for e in CENTROIDS]) + np.log(SIZES)) @ CENTROIDS
    nearby = softmax(np.array([3 * np.tanh(e @ w_local @ u) for e in CENTROIDS]) + np.log(SIZES)) @ CENTROIDS
    seed, candidates = (torch.tensor(CENTROIDS)[None], torch.tensor(SIZES).log()[None]), np.array([[0.6, -0.8]])
    expected = pytest.approx(0.3 * cosine(u, overall) + 0.7 * cosine(u, nearby))
    assert ralm(*seed, torch.tensor(candidates)[None]).item() == expected
    assert ralm.folded(*seed).score(SimpleNamespace(vectors=candidates)).item() == expected


def test_k_means_separates_clear_clusters():
    points = torch.tensor([[[0.0, 0], [1, 0], [10, 10], [0, 1], [11, 10]]])
    nearest = k_means(points, torch.ones(1, 5), 2)[0].tolist()
    assert nearest[0] == nearest[1] == nearest[3] != nearest[2] == nearest[4]


def test_padding_changes_no_score():
    torch.manual_seed(0)
    ralm, seed, candidates = RalmNetwork(8, 4), torch.randn(1, 60, 8), torch.randn(1, 5, 8)
    padded = torch.cat([seed, torch.randn(1, 30, 8)], 1), (torch.arange(90) < 60).float()[None]
    plain = ralm(*ralm.reduce(seed, torch.ones(1, 60)), candidates)
    assert torch.allclose(plain, ralm(*ralm.reduce(*padded), candidates), atol=1e-5)
