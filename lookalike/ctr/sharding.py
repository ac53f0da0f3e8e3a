"""The table of embeddings, sharded by row among data-parallel workers, as DLRM's paper has it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn

from lookalike.cluster import workers


class Exchange(torch.autograd.Function):
    """All-to-all. Gradients go back the way that the values came."""

    @staticmethod
    def forward(context: Any, values: Tensor, sent: list[int], received: list[int]) -> Tensor:
        context.counts = sent, received
        return exchange(values, sent, received)

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor, None, None]:
        sent, received = context.counts
        return exchange(gradients, received, sent), None, None


def exchange(values: Tensor, sent: list[int], received: list[int]) -> Tensor:
    arrived = values.new_empty(sum(received), *values.shape[1:])
    distributed.all_to_all_single(arrived, values.contiguous(), received, sent)
    return arrived


class Shard(nn.Embedding):
    """Worker R of W holds the rows R, R + W, R + 2W, ... so that common tokens spread evenly."""

    def __init__(self, whole: nn.Embedding) -> None:
        own = whole.weight.detach()[workers.rank() :: workers.size()].clone()
        super().__init__(len(own), own.shape[1], sparse=True, _weight=own)
        self.tokens = whole.num_embeddings

    def forward(self, tokens: Tensor) -> Tensor:
        """Every worker must call this together."""
        size, one_each = workers.size(), [1] * workers.size()
        order = (tokens % size).argsort(stable=True)
        counts = torch.bincount(tokens % size, minlength=size)
        asking, asked = counts.tolist(), exchange(counts, one_each, one_each).tolist()
        rows = super().forward(exchange(tokens[order], asking, asked) // size)
        return Exchange.apply(rows, asked, asking).index_select(0, order.argsort())

    def gathered(self) -> Tensor:
        """The whole table, for storing."""
        owners = np.arange(self.tokens) % workers.size()
        rows = workers.joined(self.weight.detach().cpu().numpy())
        return torch.from_numpy(rows[np.argsort(np.argsort(owners, kind="stable"))])
