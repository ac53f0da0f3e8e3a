"""From a stored seed to the lesson that its learners are given."""

from dataclasses import dataclass

import numpy as np

from lookalike.common import InputError
from lookalike.features import Hidden, Histories, People
from lookalike.scoring import marks
from lookalike.scoring.background import Background
from lookalike.scoring.cuts import MOST_HIDDEN
from lookalike.scoring.learners import Lesson
from lookalike.scoring.models import Model
from lookalike.scoring.weights import recency_weights, value_weights
from lookalike.seeds import FEWEST_PEOPLE, hidden_in, members_of
from lookalike.store import Version

LATEST_MEMBERS = 3_000_000
FITTED_MEMBERS = 10_000
BORROWED_WEIGHT = 0.2


@dataclass(frozen=True)
class Course:
    lesson: Lesson
    hidden: Hidden
    persons: np.ndarray  # the people of the lesson's seed, in its order


def course_for(model: Model, seed: Version) -> Course:
    members = members_of(seed, model.dataset)
    if len(members) < FEWEST_PEOPLE:
        raise InputError(f"Only {len(members)} of the seed's people are still in the base; it needs {FEWEST_PEOPLE}.")
    rng, base = np.random.default_rng(0), model.base
    # Sorted first, so that the order of a seed's file changes nothing.
    latest = members.tail(LATEST_MEMBERS).sort("person")
    chosen = latest[np.sort(rng.choice(len(latest), min(len(latest), FITTED_MEMBERS), replace=False))]
    persons = chosen["person"].to_numpy()
    others = rng.permutation(np.flatnonzero(~np.isin(base.sample, members["person"].to_numpy())))
    if not len(others):
        raise InputError("This seed is the whole base, or nearly so: there is nobody to compare it with.")

    encoded, background = base.take(persons), model.background
    hidden = hidden_in(seed) | marks.find(model, persons, encoded, len(members), others)
    if model.encoder.context.place(np.array([hidden.days]))[0] > MOST_HIDDEN:
        hidden.days = 0
    weights = value_weights(chosen["value"].to_numpy())
    if hidden:
        people, sample = base.people(persons), base.people(base.sample)
        if hidden.bought:
            weights = weights * recency_weights(people.histories, hidden.items, model.encoder.context)
        people, lent = with_borrowed_histories(people, sample.take(others), hidden, rng)
        weights = np.where(lent, weights * BORROWED_WEIGHT, weights)
        encoded = model.encoder.encode(people, hidden)
        background = Background(model.encoder, model.encoder.encode(sample, hidden))
    order = rng.permutation(len(persons))
    lesson = Lesson(encoded, weights, background, others, hidden.items * hidden.bought).of(order)
    return Course(lesson, hidden, persons[order])


def with_borrowed_histories(
    seed: People, outsiders: People, hidden: Hidden, rng: np.random.Generator
) -> tuple[People, np.ndarray]:
    """Members who had nothing but the hidden events get a random outsider's history, and are marked.

    An emptied history would give the seed away just as those did. A random one tells nothing either way.
    """
    emptied = (seed.histories.lengths > 0) & (seed.without_events(hidden).histories.lengths == 0)
    rows = np.where(emptied, len(seed) + rng.integers(len(outsiders), size=len(seed)), np.arange(len(seed)))
    return People(Histories.concat([seed.histories, outsiders.histories]).take(rows), seed.profile), emptied
