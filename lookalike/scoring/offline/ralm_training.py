"""Trains RALM's projection and attention, with sigmoid cross-entropy, on campaigns made from the log."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lookalike.common import progress
from lookalike.scoring.offline.campaigns import Campaign, Round
from lookalike.scoring.scorers.ralm import PROJECTED, RalmNetwork

STAGE = "Learning to compare seeds"
STEPS, CHECK_EVERY = 200, 25
CAMPAIGNS, SEED, POSITIVES, NEGATIVES = 12, 96, 16, 160  # in one step
FEWEST_CAMPAIGNS = 8

Case = tuple[np.ndarray, Campaign]


def starting_point(vectors: np.ndarray) -> RalmNetwork:
    """Before training, the projection keeps the directions in which people differ most."""
    ralm = RalmNetwork()
    directions = np.linalg.eigh(np.cov(vectors.T))[1][:, -PROJECTED:].T
    start = {"0.weight": directions, "0.bias": -directions @ vectors.mean(0), "1.weight": np.ones(PROJECTED)}
    ralm.project.load_state_dict({name: torch.tensor(array) for name, array in start.items()})
    return ralm.eval()


def train(ralm: RalmNetwork, rounds: list[Round], rng: np.random.Generator) -> None:
    """K-means is rerun at every step, as the projection moves. The best weights on held-out campaigns are kept."""
    cases = [(made.base_sample.people.vectors, campaign) for made in rounds for campaign in made.campaigns]
    if len(cases) < FEWEST_CAMPAIGNS:
        return
    validation, training = cases[::4], [case for number, case in enumerate(cases) if number % 4]
    check = batch(validation * 3, rng)
    # A cosine needs a scale and a bias before a sigmoid.
    calibration = nn.Parameter(torch.tensor([6.0, -4.0]))
    optimizer = torch.optim.Adam(ralm.parameters(), 0.003)
    optimizer.add_param_group({"params": calibration, "lr": 0.05})

    def loss(seeds: Tensor, weights: Tensor, candidates: Tensor) -> Tensor:
        logits = calibration[0] * ralm(*ralm.reduce(seeds, weights), candidates) + calibration[1]
        labels = (torch.arange(POSITIVES + NEGATIVES) < POSITIVES).float().expand_as(logits)
        return functional.binary_cross_entropy_with_logits(logits, labels)

    best, best_weights = np.inf, ralm.state_dict()
    for step in range(1, STEPS + 1):
        progress.report(STAGE, step / STEPS)
        optimizer.zero_grad()
        loss(*batch([training[number] for number in rng.integers(len(training), size=CAMPAIGNS)], rng)).backward()
        optimizer.step()
        if step % CHECK_EVERY == 0:
            with torch.no_grad():
                found = loss(*check).item()
            if found >= best:
                break
            best, best_weights = found, copy.deepcopy(ralm.state_dict())
    ralm.load_state_dict(best_weights)
    progress.report(STAGE, 1)


def batch(cases: list[Case], rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
    """Padded seeds, their weights, and candidates with the positives first. No positive is in its own seed."""
    seeds, weights, candidates = [], [], []
    for vectors, campaign in cases:
        members = rng.permutation(np.concatenate([campaign.seed, campaign.positives]))
        positives, seed = np.split(members, [min(POSITIVES, len(members) // 4)])
        seeds.append(vectors[np.resize(seed, SEED)])
        weights.append(np.arange(SEED) < len(seed))
        # From everyone, as the positives are. Otherwise RALM learns who was held out of the encoder's training.
        drawn = rng.integers(len(vectors), size=2 * NEGATIVES)
        negatives = np.resize(drawn[~np.isin(drawn, members)], NEGATIVES)
        candidates.append(vectors[np.append(np.resize(positives, POSITIVES), negatives)])
    return tuple(torch.from_numpy(np.stack(part)).float() for part in (seeds, weights, candidates))  # type: ignore[return-value]
