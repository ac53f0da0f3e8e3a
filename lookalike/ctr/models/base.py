"""The base model: embeddings, the summed history, an MLP."""

from torch import Tensor, nn

from lookalike.ctr.inputs.batches import Batch
from lookalike.ctr.models import layers
from lookalike.ctr.models.layers import HIDDEN, ITEM_WIDTH, ClickModel, Embedded, Shape, mlp
from lookalike.ctr.options import ClickOptions


class Base(ClickModel):
    def __init__(self, shape: Shape, options: ClickOptions) -> None:
        super().__init__(shape)
        self.head = mlp(shape.flat + 2 * ITEM_WIDTH, HIDDEN, lambda _: nn.ReLU())

    def deep(self, embedded: Embedded, batch: Batch) -> Tensor:
        interest = layers.pooled(embedded.past, batch)
        return self.head(layers.with_interest(embedded, interest)) + layers.affinity(embedded, interest)
