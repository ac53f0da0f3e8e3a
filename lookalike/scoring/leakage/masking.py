"""From a stored seed to its training set, with whatever defines the seed masked."""

from dataclasses import dataclass

import numpy as np

from lookalike.common import InputError
from lookalike.features import SPEND, Histories, Mask, People, has_items
from lookalike.scoring.leakage.detection import find_leakage
from lookalike.scoring.leakage.rules import MOST_MASKED
from lookalike.scoring.model_version import Model
from lookalike.scoring.training_set import BaseSample, TrainingSet, recency_weights, value_weights
from lookalike.seeds import FEWEST_PEOPLE, hidden_in, members_of
from lookalike.store import Version

LATEST_MEMBERS = 3_000_000
FITTED_MEMBERS = 10_000
BORROWED_WEIGHT = 0.2


@dataclass(frozen=True)
class MaskedSeed:
    training: TrainingSet
    mask: Mask
    persons: np.ndarray  # the people of the training set's seed, in its order


def masked_seed(model: Model, seed: Version, *, for_ranking: bool = False) -> MaskedSeed:
    """Without items, the nearest spenders are the look-alikes of top spenders, so only the evaluation hides spend."""
    members = members_of(seed, model.dataset)
    if len(members) < FEWEST_PEOPLE:
        raise InputError(f"Only {len(members)} of the seed's people are still in the base; it needs {FEWEST_PEOPLE}.")
    rng, base = np.random.default_rng(0), model.base
    # Sorted first, so that the order of a seed's file changes nothing.
    latest = members.tail(LATEST_MEMBERS).sort("person")
    chosen = latest[np.sort(rng.choice(len(latest), min(len(latest), FITTED_MEMBERS), replace=False))]
    persons = chosen["person"].to_numpy()
    negatives = rng.permutation(np.flatnonzero(~np.isin(base.sample, members["person"].to_numpy())))
    if not len(negatives):
        raise InputError("This seed is the whole base, or nearly so: there is nobody to compare it with.")

    encoded, base_sample = base.take(persons), model.base_sample
    mask = hidden_in(seed) | find_leakage(model, persons, encoded, len(members), negatives)
    if model.encoder.context.place(np.array([mask.days]))[0] > MOST_MASKED:
        mask.days = 0
    if for_ranking and not has_items(model.dataset.events()):
        mask.measures = [measure for measure in mask.measures if measure not in SPEND]
    weights = value_weights(chosen["value"].to_numpy())
    if mask:
        people, sample = base.people(persons), base.people(base.sample)
        if mask.bought:
            weights = weights * recency_weights(people.histories, mask.items, model.encoder.context)
        people, lent = with_borrowed_histories(people, sample.take(negatives), mask, rng)
        weights = np.where(lent, weights * BORROWED_WEIGHT, weights)
        encoded = model.encoder.encode(people, mask)
        base_sample = BaseSample(model.encoder, model.encoder.encode(sample, mask))
    order = rng.permutation(len(persons))
    training = TrainingSet(encoded, weights, base_sample, negatives, mask.items * mask.bought).subset(order)
    return MaskedSeed(training, mask, persons[order])


def with_borrowed_histories(
    seed: People, outsiders: People, mask: Mask, rng: np.random.Generator
) -> tuple[People, np.ndarray]:
    """Members who had nothing but the masked events get a random outsider's history, and are marked.

    An emptied history would give the seed away just as those did. A random one tells nothing either way.
    """
    emptied = (seed.histories.lengths > 0) & (seed.without_events(mask).histories.lengths == 0)
    rows = np.where(emptied, len(seed) + rng.integers(len(outsiders), size=len(seed)), np.arange(len(seed)))
    return People(Histories.concat([seed.histories, outsiders.histories]).take(rows), seed.profile), emptied
