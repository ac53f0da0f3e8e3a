"""Hold-out evaluation: builds the whole seed model without a part of the seed, and sees where those people rank."""

from dataclasses import dataclass, replace

import numpy as np

from lookalike.common import progress
from lookalike.embedding import Encoded
from lookalike.features import MEASURES
from lookalike.scoring import MaskedSeed, Model, ScorerName, SeedModel

STAGE = "Testing on hidden seed members"
FOLDS = 4
ENOUGH_MEMBERS = 2000  # further folds would narrow the interval by little
FEWEST_MEMBERS, FEWEST_OTHERS = 20, 100


@dataclass(frozen=True)
class HeldOutRanks:
    """A place is the share of people outside the seed who rank above a held-out member: 0 is the top."""

    places: np.ndarray
    places_by_activity: np.ndarray | None
    others: int
    filtered: bool  # whether both sides were narrowed to the people who pass the audience's filters


def evaluate(model: Model, masked: MaskedSeed, scorer: ScorerName, passes: np.ndarray) -> HeldOutRanks:
    """Neither the held-out members nor the people they are ranked among are seen in fitting or in choosing weights."""
    training, rng = masked.training, np.random.default_rng(0)
    member_passes, other_passes = passes[masked.persons], passes[model.base.sample]
    filtered = bool(member_passes.sum() >= FEWEST_MEMBERS and other_passes[training.negatives].sum() >= FEWEST_OTHERS)
    if not filtered:
        member_passes, other_passes = np.ones_like(member_passes), np.ones_like(other_passes)
    halves = np.array_split(training.negatives, 2) if len(training.negatives) > 1 else [training.negatives] * 2
    fold = np.arange(len(training.seed)) % FOLDS
    places, by_activity, compared = [], [], set()
    for number in range(FOLDS):
        progress.report(STAGE, number / FOLDS)
        seen, unseen = halves[number % 2], halves[1 - number % 2]
        rest = replace(training, negatives=seen).subset(np.flatnonzero(fold != number))
        seed_model = SeedModel.fit(rest, model.pretrained, scorer)
        members = training.seed.take(np.flatnonzero((fold == number) & member_passes))
        others = training.base_sample.people.take(rows := unseen[other_passes[unseen]])
        compared.update(rows.tolist())
        places.append(places_among(seed_model.score(members), seed_model.score(others), rng))
        by_activity.append(places_among(events_of(members), events_of(others), rng))
        if sum(map(len, places)) >= ENOUGH_MEMBERS:
            break
    progress.report(STAGE, 1)
    active = np.concatenate(by_activity) if np.ptp(events_of(training.base_sample.people)) > 0 else None
    return HeldOutRanks(np.concatenate(places), active, len(compared), filtered)


def events_of(people: Encoded) -> np.ndarray:
    return people.activity[:, MEASURES.index("events")]


def places_among(scores: np.ndarray, others: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ties fall at random, so that a model that knows nothing gives uniform places."""
    ranking, own = (-np.round(values.astype(float), 3) for values in (others, scores))
    ranking.sort()
    first, last = np.searchsorted(ranking, own, "left"), np.searchsorted(ranking, own, "right")
    return (first + rng.random(len(own)) * (last - first + 1)) / (len(ranking) + 1)
