"""The offline job's first phase: from tables to a trained encoder."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
import torch
from sklearn.preprocessing import normalize

from lookalike.cluster import run_training
from lookalike.common import InputError, progress
from lookalike.embedding import trainer
from lookalike.embedding.encoder import Encoder
from lookalike.embedding.examples import Examples
from lookalike.embedding.factors import ITEM_RANK, TAG_RANK, Factors, weighted_items, weighted_tags
from lookalike.embedding.inputs import Layout
from lookalike.embedding.options import TrainOptions
from lookalike.embedding.user_model import Shape, UserModel
from lookalike.features import Context, Fields, People, Space, clock_of, encode_all, spans
from lookalike.store import Dataset, Store

FEWEST_PEOPLE = 30
MOST_PEOPLE, MOST_EVENTS = 200_000, 4_000_000
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 10_000


@dataclass(frozen=True)
class TrainingSample:
    """A random sample of the base, shuffled. The encoder learned nothing from the first `held_out` people."""

    people: People
    held_out: int


def read_sample(dataset: Dataset, options: TrainOptions) -> tuple[Space, Context, TrainingSample]:
    """All that training takes from the tables."""
    progress.report("Reading the tables", 0)
    rng = np.random.default_rng(options.random_seed)
    persons = sample_of(dataset, MOST_PEOPLE, MOST_EVENTS, rng)
    if len(persons) < FEWEST_PEOPLE:
        raise InputError(f"Training needs {FEWEST_PEOPLE} people or more, and the base has {len(persons)}.")
    space = Space.fit(dataset, persons, options.exclude, options.allow_sensitive)
    end, ages = clock_of(dataset)
    people = space.people(dataset, persons, end).take(rng.permutation(len(persons)))
    if not len(people.histories.age) and not space.profile_columns:
        raise InputError("There is nothing to learn from. Import events, or users with profile columns.")
    tags = encode_all(space.item_columns, dataset.items().collect())
    owned = people.histories.by_item(people.histories.weight, tags.shape[0])
    context = Context(np.bincount(owned.indices, minlength=tags.shape[0]).astype(np.float32), tags, ages)
    return space, context, TrainingSample(people, min(int(len(people) * HELD_OUT_SHARE), MOST_HELD_OUT))


def train_encoder(
    space: Space, context: Context, sample: TrainingSample, options: TrainOptions, store: Store
) -> tuple[Encoder, trainer.Outcome]:
    people, count = sample.people, sample.held_out
    held_out, training = people.take(np.arange(count)), people.take(np.arange(count, len(people)))
    fields = Fields(training, context)
    layout = Layout.fit(fields, space)
    items = weighted_items(fields)
    item_factors = Factors.fit(items[:, layout.items], ITEM_RANK)
    tag_factors = Factors.fit(items @ weighted_tags(context), TAG_RANK)
    progress.report("Reading the tables", 1)

    network = UserModel(Shape(merge=options.merge, tokens=layout.tokens, fields=len(layout.widths)))
    start_from(network, item_factors)
    item_spans = spans(space.item_columns)
    examples = Examples(fields, layout, item_spans.get("category", item_spans.get("tags")))
    if examples.has_targets:
        fit = partial(trainer.fit, network, examples, training, held_out, options)
        (network, outcome), device = run_training(fit, options.device, options.random_seed, store)
    else:
        # Untrained, the network gives everyone nearly the same output, so vectors differ by activity.
        network, outcome, device = network.eval(), trainer.Outcome(epochs=0, held_out_loss=0), "cpu"
    return Encoder(space, context, layout, network, item_factors, tag_factors), replace(outcome, device=device)


def sample_of(dataset: Dataset, most_people: int, most_events: int, rng: np.random.Generator) -> np.ndarray:
    """Random people who may be learned from, in rising order; fewer where histories are long."""
    persons = np.flatnonzero(dataset.learnable)
    events = dataset.events().select(pl.len()).collect().item()
    count = min(len(persons), most_people, max(2000, most_events * len(persons) // max(events, 1)))
    return np.sort(rng.choice(persons, count, replace=False))


def start_from(network: UserModel, factors: Factors) -> None:
    """Items that start at their SVD factors train in a few epochs, and end better than from noise."""
    start = factors.directions[:, : network.shape.width]
    if start.size:
        network.table.weight.data[: len(start), : start.shape[1]] = torch.from_numpy(0.7 * normalize(start))
