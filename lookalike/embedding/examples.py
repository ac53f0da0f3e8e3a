"""Splits what is known of a person into an input, and targets that are no part of it."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from lookalike.embedding.inputs import Layout
from lookalike.embedding.sampling import capped_positives
from lookalike.embedding.user_model import Bags
from lookalike.features import NO_ITEM, Fields, People, ragged

TARGET_SHARE = 0.3
FEWEST_ITEMS = 5


@dataclass(frozen=True)
class Batch:
    bags: Bags
    positives: list[tuple[np.ndarray, np.ndarray]]  # for each task: rows of people, ranks of classes


@dataclass(frozen=True)
class Classes:
    """One task's classes, most frequent first."""

    tokens: np.ndarray
    counts: np.ndarray

    @classmethod
    def ranked(cls, counts: np.ndarray, first_token: int) -> "Classes":
        order = np.argsort(-counts, kind="stable")
        return cls(order + first_token, counts[order])


class Examples:
    """The tasks are items and their categories or, where there are too few items, masked profile values."""

    def __init__(self, fields: Fields, layout: Layout, categories: slice | None) -> None:
        self.context, self.layout = fields.context, layout
        self.from_events = len(layout.items) >= FEWEST_ITEMS or not len(layout.profile_widths)
        self.categories = categories if self.from_events else None
        if not self.from_events:
            self.classes = [Classes.ranked(fields.people.profile.sum(0), layout.first_profile)]
        else:
            self.classes = [Classes.ranked(fields.context.popularity[layout.items], 0)]
        if self.categories:
            counts = (fields.tags[:, self.categories] > 0).sum(0)
            self.classes.append(Classes.ranked(counts, layout.first_tag + self.categories.start))

    @property
    def has_targets(self) -> bool:
        """Events without items, of people without profiles, leave nothing to predict."""
        return len(self.classes[0].tokens) > 0

    def batch(self, people: People, rng: np.random.Generator) -> Batch:
        if self.from_events:
            inputs, items = split_events(people, self.context.items, rng)
            targets = [items[:, self.layout.items]]
            if self.categories:
                targets.append((items @ self.context.tags)[:, self.classes[1].tokens - self.layout.first_tag])
        else:
            inputs, values = split_profile(people, self.layout.profile_widths, rng)
            targets = [values[:, self.classes[0].tokens - self.layout.first_profile]]
        fields = Fields(inputs, self.context)
        bags = self.layout.bags(fields, self.layout.standard_activity(fields))
        return Batch(bags, [capped_positives(task, rng) for task in targets])


def split_events(people: People, items: int, rng: np.random.Generator) -> tuple[People, sp.csr_array]:
    """Half of the people predict random items from the rest, and half predict later items from earlier ones."""
    histories = people.histories
    owner = histories.owner
    pairs, first, pair_of_event = np.unique(owner * np.int64(items + 1) + histories.item, True, True)
    pair_owner = owner[first]
    by_time = rng.random(len(people)) < 0.5
    cut = histories.starts[:-1] + np.floor(histories.lengths * rng.uniform(1 - 2 * TARGET_SHARE, 1, len(people)))
    is_target = np.where(by_time[pair_owner], first >= cut[pair_owner], rng.random(len(pairs)) < TARGET_SHARE)
    is_target &= histories.item[first] != NO_ITEM
    too_late = by_time[owner] & (np.arange(len(owner)) >= cut[owner])
    hidden = histories.where(is_target[pair_of_event])
    return people.with_events(~is_target[pair_of_event] & ~too_late), hidden.by_item(hidden.weight, items)


def split_profile(people: People, widths: np.ndarray, rng: np.random.Generator) -> tuple[People, sp.csr_array]:
    masked = rng.random((len(people), len(widths))) < TARGET_SHARE
    column_of_token = np.repeat(np.arange(len(widths)), widths)
    is_target = masked[ragged.owners(people.profile.indptr), column_of_token[people.profile.indices]]
    inputs, targets = people.profile.copy(), people.profile.copy()
    inputs.data[is_target] = 0
    targets.data[~is_target] = 0
    inputs.eliminate_zeros()
    targets.eliminate_zeros()
    return People(people.histories, inputs), targets
