"""Cuts batches out of encoded rows. Histories lie end to end, so there is no padding to compute on or to mask."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lookalike.ctr.inputs.timeline import Timeline
from lookalike.ctr.inputs.vocabulary import Fielded
from lookalike.features import ragged


class Batch(NamedTuple):
    """B rows, with P past acts among them. Each distinct token, user and item is looked up once."""

    tokens: Tensor  # the distinct tokens
    entries: Tensor  # the bags' contents, as places in `tokens`: the users' fields, the rows' context, the items'
    weights: Tensor
    bags: Tensor  # the bag of each entry
    user: Tensor  # [B]
    item: Tensor  # [B]
    past_item: Tensor  # [P]
    past_row: Tensor  # [P]
    past_gap: Tensor  # [P] seconds before the row's time
    past_rank: Tensor  # [P] 1 for the latest
    dense: Tensor
    sides: tuple[tuple[int, ...], ...]  # rows and fields of the users, the context and the items

    def to(self, device: torch.device) -> "Batch":
        return Batch._make(part.to(device) if isinstance(part, Tensor) else part for part in self)


@dataclass(frozen=True)
class Examples:
    users: Fielded
    items: Fielded
    context: Fielded
    user: np.ndarray  # for each row: its row in `users`
    item: np.ndarray
    time: np.ndarray
    timeline: Timeline
    starts: np.ndarray  # for each row: its history's stretch of the timeline
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.user)

    def batch(self, rows: np.ndarray) -> Batch:
        lengths = self.ends[rows] - self.starts[rows]
        firsts = ragged.starts_of(lengths)
        past_row = np.repeat(np.arange(len(rows)), lengths)
        ranks = firsts[1:][past_row] - np.arange(firsts[-1])
        past = self.ends[rows][past_row] - ranks
        users, user = distinct(self.user[rows], len(self.users.counts))
        items, item = distinct(np.concatenate([self.item[rows], self.timeline.item[past]]), len(self.items.counts))
        item, past_item = np.split(item, [len(rows)])
        sides = self.users.take(users), self.context.take(rows), self.items.take(items)
        entries = np.concatenate([side.tokens for side in sides])
        tokens, entries = distinct(entries, entries.max(initial=0) + 1)
        counts = np.concatenate([side.counts.ravel() for side in sides])
        arrays = {
            "tokens": tokens,
            "entries": entries,
            "weights": np.concatenate([side.weights for side in sides]),
            "bags": np.repeat(np.arange(len(counts)), counts),
            "user": user,
            "item": item,
            "past_item": past_item,
            "past_row": past_row,
            "past_gap": ((self.time[rows][past_row] - self.timeline.time[past]) / 1e6).astype(np.float32),
            "past_rank": ranks,
            "dense": np.hstack([sides[0].dense[user], sides[1].dense, sides[2].dense[item]]),
        }
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return Batch(**tensors, sides=tuple(side.counts.shape for side in sides))

    def token_counts(self, rows: np.ndarray, tokens: int) -> np.ndarray:
        """How many of these rows have each token, in their own fields or in their history."""
        edges = np.bincount(self.starts[rows], minlength=len(self.timeline.item) + 1)
        edges -= np.bincount(self.ends[rows], minlength=len(edges))
        items = np.bincount(self.item[rows], minlength=len(self.items.counts))
        items = items + np.bincount(self.timeline.item, edges.cumsum()[:-1], len(items))
        users = np.bincount(self.user[rows], minlength=len(self.users.counts))
        uses = (self.users, users), (self.items, items), (self.context, np.bincount(rows, minlength=len(self)))
        return np.sum([np.bincount(side.tokens, np.repeat(n, np.diff(side.starts)), tokens) for side, n in uses], 0)


def distinct(values: np.ndarray, bound: int) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with the inverse. Below a small bound, marking is quicker than sorting."""
    if bound > 20 * len(values):
        found, places = np.unique(values, return_inverse=True)
        return found.astype(np.int64), places
    marked, places = np.zeros(bound, bool), np.empty(bound, np.int64)
    marked[values] = True
    found = np.flatnonzero(marked)
    places[found] = np.arange(len(found))
    return found, places[values]
