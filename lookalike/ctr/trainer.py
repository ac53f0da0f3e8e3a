"""The one trainer of all click models. It minimises log loss."""

import copy
import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from scipy.special import logit
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from lookalike.cluster import workers
from lookalike.common import progress
from lookalike.ctr.inputs.batches import Examples
from lookalike.ctr.models.layers import WIDTH, ClickModel
from lookalike.ctr.options import ClickOptions
from lookalike.ctr.sharding import Shard

BATCH, SCORED_AT_ONCE = 512, 2048
NETWORK_RATE, TABLE_RATE = 0.001, 0.1
VECTOR_PENALTY, BIAS_PENALTY = 4.0, 5.0
CHECKS_PER_EPOCH, FEWEST_STEPS, MOST_STEPS = 2, 50, 2000  # between two checks
PATIENCE, LEAST_GAIN = 3, 3e-4


def mini_batch_aware_gradient(rows: Tensor, counts: Tensor, strengths: Tensor) -> Tensor:
    """Of an L2 penalty on only the table's rows in the batch, each over its count in the training data."""
    return rows * (2 * strengths) / counts.unsqueeze(1)


class Trainer:
    def __init__(self, model: ClickModel, examples: Examples, clicked: np.ndarray, options: ClickOptions) -> None:
        self.model, self.examples, self.options = model, examples, options
        self.clicked, self.device = clicked, model.bias.device
        self.rng = np.random.default_rng(options.random_seed)
        self.stage = f"Training {options.model}"
        counts = examples.token_counts(np.arange(len(examples)), model.table.num_embeddings)
        if workers.size() > 1:
            model.table, counts = Shard(model.table), counts[workers.rank() :: workers.size()]
        self.parallel = workers.data_parallel(model, sharded=model.table)
        self.counts = torch.tensor(np.maximum(counts, 1), dtype=torch.float32, device=self.device)
        self.strengths = torch.tensor([VECTOR_PENALTY] * WIDTH + [BIAS_PENALTY], device=self.device)
        network = [weights for name, weights in model.named_parameters() if not name.startswith("table.")]
        # Adagrad moves a rare token by the evidence for it, and touches only the rows in the batch.
        self.optimizers = (
            torch.optim.Adam(network, NETWORK_RATE, fused=True),
            torch.optim.Adagrad(model.table.parameters(), TABLE_RATE, initial_accumulator_value=1),
        )

    def step(self, rows: np.ndarray) -> None:
        """Workers share the rows, and add their gradients up to those of the whole batch."""
        self.model.train()
        for optimizer in self.optimizers:
            optimizer.zero_grad()
        rows, table = workers.own_share(rows), self.model.table
        logits = self.parallel(self.examples.batch(rows).to(self.device))
        labels = torch.from_numpy(self.clicked[rows]).to(logits)
        loss = functional.binary_cross_entropy_with_logits(logits, labels, reduction="sum")
        # DDP averages the network's gradients, while a shard gets the sum of the workers'.
        (loss * workers.size()).backward()
        assert table.weight.grad is not None
        with torch.no_grad(), torch.sparse.check_sparse_tensor_invariants(False):
            gradient = table.weight.grad = table.weight.grad.coalesce()
            values, used = gradient.values().div_(workers.size()), gradient.indices()[0]
            if self.options.regularise:
                weights = table.weight.index_select(0, used)
                values += mini_batch_aware_gradient(weights, self.counts[used], self.strengths)
            for optimizer in self.optimizers:
                optimizer.step()

    def batches(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        size = int(np.clip(len(rows) // FEWEST_STEPS, 64, BATCH))
        while True:
            yield from np.array_split(self.rng.permutation(rows), math.ceil(len(rows) / size))

    def logits(self, rows: np.ndarray) -> np.ndarray:
        parts = np.array_split(rows, 1 + len(rows) // (SCORED_AT_ONCE * workers.size()))
        own = (logits_of(self.model, self.examples, workers.own_share(part)) for part in parts)
        return np.concatenate([workers.joined(share) for share in own])

    def fit(self, training: np.ndarray, validation: np.ndarray) -> tuple[np.ndarray, float]:
        """Train until the AUC of `validation` stops rising. Returns the best weights' logits for it, and the epochs."""
        self.model.bias.data.fill_(logit(self.clicked[training].mean()))
        per_epoch = max(len(training) / BATCH, min(FEWEST_STEPS, len(training) / 64), 1)
        steps = int(np.clip(per_epoch / CHECKS_PER_EPOCH, FEWEST_STEPS, MOST_STEPS))
        batches, best_auc, stale = self.batches(training), -1.0, 0
        for check in range(math.ceil(self.options.max_epochs * max(per_epoch / steps, 1))):
            for step, rows in enumerate(islice(batches, steps)):
                progress.report(self.stage, 1 - 0.85 ** (check + step / steps))
                self.step(rows)
            logits = self.logits(validation)
            auc = roc_auc_score(self.clicked[validation], logits)
            stale = 0 if auc > best_auc + LEAST_GAIN else stale + 1
            if auc > best_auc:
                best_auc, best = auc, (logits, (check + 1) * steps / per_epoch, copy.deepcopy(self.model.state_dict()))
            if stale == PATIENCE:
                break
        self.model.load_state_dict(best[2])
        return best[:2]

    def catch_up(self, training: np.ndarray, validation: np.ndarray) -> None:
        """The validation rows are the newest, so the model learns them last, once, among as many older ones."""
        rows = np.concatenate(
            [validation, self.rng.choice(training, min(len(validation), len(training)), replace=False)]
        )
        for part in np.array_split(self.rng.permutation(rows), math.ceil(len(rows) / BATCH)):
            self.step(part)
        progress.report(self.stage, 1)


def fit(
    model: ClickModel, examples: Examples, clicked: np.ndarray, split: int, options: ClickOptions, device: torch.device
) -> tuple[ClickModel, np.ndarray, float]:
    """The rows from `split` on are for validation. Returns the model, their unseen logits, and the epochs."""
    trainer = Trainer(model.to(device), examples, clicked, options)
    training, validation = np.split(np.arange(len(examples)), [split])
    logits, epochs = trainer.fit(training, validation)
    trainer.catch_up(training, validation)
    if isinstance(model.table, Shard):
        model.table = torch.nn.Embedding.from_pretrained(model.table.gathered(), freeze=False, sparse=True)
    model.zero_grad()
    return model.cpu(), logits, epochs


@torch.inference_mode()
def logits_of(model: ClickModel, examples: Examples, rows: np.ndarray) -> np.ndarray:
    if model.training:
        model.eval()
    parts = np.array_split(rows, math.ceil(len(rows) / SCORED_AT_ONCE) or 1)
    return torch.cat([model(examples.batch(part).to(model.bias.device)) for part in parts]).cpu().numpy()
