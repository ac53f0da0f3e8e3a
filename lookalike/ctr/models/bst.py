"""Behaviour Sequence Transformer (Chen et al., 2019).

A row's sequence is its history and then its candidate. T = P + B is the number of elements in a batch.
"""

import torch
from torch import Tensor, nn

from lookalike.ctr.inputs.batches import Batch
from lookalike.ctr.models import layers
from lookalike.ctr.models.layers import HIDDEN, ITEM_WIDTH, ClickModel, Embedded, Shape, mlp
from lookalike.ctr.options import ClickOptions

HEADS, DROPOUT = 4, 0.1
GAPS, RANKS = 32, 12


class Block(nn.Module):
    """A transformer block over given pairs of a query and a key, so that sequences need no padding."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(ITEM_WIDTH, ITEM_WIDTH) for _ in range(4))
        self.feed_forward = mlp(ITEM_WIDTH, (2 * ITEM_WIDTH,), lambda _: nn.LeakyReLU(), ITEM_WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(ITEM_WIDTH) for _ in range(2))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, asking: Tensor, elements: Tensor, query_of: Tensor, key_of: Tensor) -> Tensor:
        """[Q, E], [T, E], and for each pair its query and its key -> [Q, E]"""
        split = len(query_of), HEADS, ITEM_WIDTH // HEADS
        queries = self.query(asking).index_select(0, query_of).view(split)
        keys, values = (project(elements).index_select(0, key_of).view(split) for project in (self.key, self.value))
        weights = ((queries * keys).sum(2, keepdim=True) / split[2] ** 0.5).clamp(-30, 30).exp()
        attended = layers.sum_by_row(weights * values, query_of, len(asking)) / layers.sum_by_row(
            weights, query_of, len(asking)
        )
        mixed = self.norms[0](asking + self.dropout(self.mix(attended.flatten(1))))
        return self.norms[1](mixed + self.dropout(self.feed_forward(mixed)))


class Bst(ClickModel):
    def __init__(self, shape: Shape, options: ClickOptions) -> None:
        super().__init__(shape)
        self.gaps, self.ranks = nn.Embedding(GAPS, ITEM_WIDTH), nn.Embedding(RANKS, ITEM_WIDTH)
        self.gap_weights, self.rank_weights = nn.Parameter(torch.zeros(GAPS)), nn.Parameter(torch.zeros(RANKS))
        for positions in (self.gaps, self.ranks):
            nn.init.normal_(positions.weight, std=0.1)
        self.blocks = nn.ModuleList(Block() for _ in range(options.blocks))
        self.head = mlp(shape.flat + 3 * ITEM_WIDTH, HIDDEN, lambda _: nn.LeakyReLU())

    def deep(self, embedded: Embedded, batch: Batch) -> Tensor:
        # Position is the time gap, in doublings. The rank keeps the order of acts whose gaps are alike.
        gap = batch.past_gap.log1p().div(torch.tensor(2.0).log()).long().clamp(max=GAPS - 1)
        rank = batch.past_rank.clamp(max=RANKS) - 1
        every_position = (self.gaps.weight.unsqueeze(1) + self.ranks.weight).flatten(0, 1)
        positions = every_position.index_select(0, gap * RANKS + rank)
        elements = torch.cat([embedded.past + positions, embedded.candidate])
        row_of = torch.cat([batch.past_row, torch.arange(len(batch.user), device=gap.device)])
        for block in self.blocks[:-1]:
            elements = block(elements, elements, *pairs_within(row_of))
        # Only the candidate's output is read, so the last block computes no other.
        everything = torch.arange(len(row_of), device=gap.device)
        encoded = self.blocks[-1](elements[len(gap) :], elements, row_of, everything)
        recency = (self.gap_weights.index_select(0, gap) + self.rank_weights.index_select(0, rank)).mul(3).sigmoid() * 2
        interest = layers.pooled(embedded.past * recency.unsqueeze(1), batch)
        return self.head(torch.cat([layers.with_interest(embedded, interest), encoded], 1)) + layers.affinity(
            embedded, interest
        )


def pairs_within(row_of: Tensor) -> tuple[Tensor, Tensor]:
    """Every pair of elements of one row."""
    order, sizes = row_of.argsort(stable=True), torch.bincount(row_of)
    partners = sizes[row_of]
    query_of = torch.repeat_interleave(partners)
    nth = torch.arange(len(query_of), device=row_of.device) - (partners.cumsum(0) - partners)[query_of]
    return query_of, order[(sizes.cumsum(0) - sizes)[row_of[query_of]] + nth]
