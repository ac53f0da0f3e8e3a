"""Deep Interest Network (Zhou et al., 2018)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lookalike.ctr.inputs.batches import Batch
from lookalike.ctr.models import layers
from lookalike.ctr.models.layers import HIDDEN, ITEM_WIDTH, ClickModel, Embedded, Shape, mlp
from lookalike.ctr.options import ClickOptions

ATTENTION = 36


class Dice(nn.Module):
    """f(s) = p s + (1 - p) alpha s, with p = sigmoid((s - E[s]) / sqrt(Var[s] + 1e-8))."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.zeros(width))
        self.statistics = nn.BatchNorm1d(width, eps=1e-8, affine=False)

    def forward(self, s: Tensor) -> Tensor:
        mean, variance = self.statistics.running_mean, self.statistics.running_var
        # Fewer than two values have no variance of their own.
        p = functional.batch_norm(s, mean, variance, training=self.training and len(s) > 1, eps=1e-8).sigmoid_()
        return torch.addcmul(self.alpha, p, 1 - self.alpha).mul_(s)


class Din(ClickModel):
    def __init__(self, shape: Shape, options: ClickOptions) -> None:
        super().__init__(shape)
        activation = Dice if options.dice else nn.PReLU
        self.from_candidate = nn.Linear(ITEM_WIDTH, ATTENTION)
        self.from_past, self.from_product = (nn.Linear(ITEM_WIDTH, ATTENTION, bias=False) for _ in range(2))
        self.unit = nn.Sequential(activation(ATTENTION), nn.Linear(ATTENTION, 1))
        self.head = mlp(shape.flat + 2 * ITEM_WIDTH, HIDDEN, activation)

    def attention(self, embedded: Embedded, batch: Batch) -> Tensor:
        """a(e, v), from e, v and their product. It starts near 1, and is not normalised.  -> [P, 1]"""
        e, v = embedded.past, embedded.candidate
        # One linear layer over [e, v, e·v], in three parts, so that v's part is computed once for a row.
        s = self.from_candidate(v).index_select(0, batch.past_row)
        s.addmm_(e, self.from_past.weight.T)
        s.addmm_(e * v.index_select(0, batch.past_row), self.from_product.weight.T)
        return 1 + self.unit(s)

    def deep(self, embedded: Embedded, batch: Batch) -> Tensor:
        interest = layers.pooled(self.attention(embedded, batch) * embedded.past, batch)
        return self.head(layers.with_interest(embedded, interest)) + layers.affinity(embedded, interest)
