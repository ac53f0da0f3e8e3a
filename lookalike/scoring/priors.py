"""The offline job's second phase: what campaigns made from the log teach about any seed of this base."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from lookalike.cluster import weights_of, with_weights
from lookalike.common import progress
from lookalike.embedding import Encoder, Sample
from lookalike.scoring import ralm_training
from lookalike.scoring.blend import Blend, Evidence
from lookalike.scoring.campaigns import Rehearsal, Round
from lookalike.scoring.learners import Lesson
from lookalike.scoring.members import MEMBERS, UNREHEARSED, Members, Scale
from lookalike.scoring.ralm import Ralm
from lookalike.store import arrays

STAGE = "Weighing the scorers"
FILE = "priors.safetensors"
RALM_ROUNDS, LIST_ROUNDS, BUYER_ROUNDS = 4, 4, 3
CUTS = (15, 30)  # percentiles of the events' ages; each campaign looks ahead by the first
OTHERS, MOST_TRUE = 1200, 200


@dataclass(frozen=True)
class Priors:
    ralm: Ralm
    resemblance: Blend
    next_buyers: Blend

    def save(self, folder: Path) -> None:
        blends = {"resemblance": asdict(self.resemblance), "next_buyers": asdict(self.next_buyers)}
        arrays.write(folder / FILE, ralm=weights_of(self.ralm), **blends)

    @classmethod
    def load(cls, folder: Path) -> "Priors":
        stored = arrays.read(folder / FILE)
        ralm = with_weights(Ralm(), stored["ralm"])
        return cls(ralm, Blend(**stored["resemblance"]), Blend(**stored["next_buyers"]))


def learn(encoder: Encoder, sample: Sample, rng: np.random.Generator) -> tuple[Priors, int]:
    """Returns the priors, and the number of campaigns that weighed the members."""
    rehearsal = Rehearsal(encoder, sample, rng)
    ralm = ralm_training.starting_point(
        encoder.encode(rehearsal.people.take(np.flatnonzero(rehearsal.held_out))).vectors
    )
    # RALM and the blend take different items, or RALM would be weighed on what it has been taught.
    rounds = rehearsal.lists(RALM_ROUNDS + LIST_ROUNDS)
    pairs = list(zip(rounds, rounds, strict=False))
    ralm_training.train(ralm, [first for first, _ in pairs], rng)

    progress.report(STAGE, 0)
    lists = list(evidence_from((second for _, second in pairs), ralm, bought=False))
    names = ["ralm", "centroid", "vector", "items", "content"] if lists else ["vector", "items", *UNREHEARSED]
    resemblance = fitted(Blend.even(names), lists)
    progress.report(STAGE, 0.4)
    later = chain.from_iterable(rehearsal.next_buyers(cut, CUTS[0], BUYER_ROUNDS) for cut in CUTS)
    buyers = list(evidence_from(later, ralm, bought=True))
    priors = Priors(ralm, resemblance, fitted(resemblance, buyers))
    progress.report(STAGE, 1)
    return priors, len(lists) + len(buyers)


def fitted(start: Blend, cases: list[Evidence]) -> Blend:
    return start.fit(cases, 1 + 0.005 * sum(case.weights.sum() for case in cases), bend=True)


def evidence_from(rounds: Iterable[Round], ralm: Ralm, *, bought: bool) -> Iterator[Evidence]:
    names = [name for name in MEMBERS if name not in UNREHEARSED]
    for turn in rounds:
        everyone = turn.background.people
        for campaign in turn.campaigns:
            seed, true = everyone.take(campaign.seed), campaign.true[:MOST_TRUE]
            lesson = Lesson(seed, campaign.weights, turn.background, campaign.others, [campaign.item] * bought)
            people = everyone.take(np.append(true, campaign.others[:OTHERS]))
            scores = Members.fit(lesson, ralm, names).scores(people)
            features = Scale.of(scores[len(true) :]).features(scores, people.activity)
            # A large campaign is more evidence than a small one, but not in proportion.
            yield Evidence(features[: len(true)], np.full(len(true), len(true) ** -0.5), features[len(true) :])
