"""Extremely randomised trees: they find the combinations of profile values and activity that linear scorers miss."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from lookalike.embedding import Encoded
from lookalike.features import spans
from lookalike.scoring.scorers.interface import Scorer, Settings
from lookalike.scoring.training_set import BaseSample, TrainingSet

TREES, QUICK_TREES = 60, 16
DEPTH = 11
NEGATIVES = 6000
MOST_VALUES = 100
WALKED_AT_ONCE = 256  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Trees(Scorer):
    """scikit-learn's trees as plain arrays, so that they are stored without pickle. A leaf is its own child."""

    stored_as, slow = "forest", True

    inputs: np.ndarray  # for each profile token: the input it adds to, or -1
    amounts: np.ndarray  # and how much
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    share: np.ndarray

    @classmethod
    def fit(cls, training: TrainingSet, settings: Settings) -> "Trees":
        inputs, amounts = layout_of(training.base_sample)
        people, labels, weights = training.labelled(NEGATIVES)
        table = table_of(people, spread_of(inputs, amounts))
        trees = QUICK_TREES if settings.quick else TREES
        model = ExtraTreesClassifier(trees, max_depth=DEPTH, min_samples_leaf=12, max_features=0.25, random_state=0)
        grown = [estimator.tree_ for estimator in model.fit(table, labels, weights).estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in grown[:-1])])
        children = []
        for root, tree in zip(roots, grown, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
        return cls(
            inputs=inputs,
            amounts=amounts,
            roots=roots,
            feature=np.concatenate([tree.feature for tree in grown]).clip(0),
            threshold=np.concatenate([tree.threshold for tree in grown]),
            children=np.concatenate(children).ravel(),
            share=np.concatenate([tree.value[:, 0, 1] for tree in grown]).astype(np.float32),
        )

    @cached_property
    def spread(self) -> np.ndarray:
        return spread_of(self.inputs, self.amounts)

    def score(self, people: Encoded) -> np.ndarray:
        """The log of the seed's share in a person's leaves."""
        table = table_of(people, self.spread)
        blocks = np.split(table, range(WALKED_AT_ONCE, len(table), WALKED_AT_ONCE))
        totals = [self.walk(block) for block in blocks]
        return np.log(np.concatenate(totals) / len(self.roots) + self.share[0] / 10)

    def walk(self, table: np.ndarray) -> np.ndarray:
        """Everyone goes down all the trees at once."""
        cells, node = table.ravel(), self.roots
        first = np.arange(len(table))[:, None] * table.shape[1]  # where each person's cells begin
        for _ in range(DEPTH):
            right = cells.take(first + self.feature.take(node)) > self.threshold.take(node)
            node = self.children.take(node + node + right)
        return self.share.take(node).sum(1)


def layout_of(base_sample: BaseSample) -> tuple[np.ndarray, np.ndarray]:
    """A number is one input, its place among its knots. Each common value of another column is an input of its own."""
    columns, tokens = base_sample.encoder.space.profile_columns, base_sample.people.profile.shape[1]
    owner, amounts = np.full(tokens, -1), np.ones(tokens, np.float32)
    common = base_sample.common_tokens[:MOST_VALUES]
    owner[common] = common
    for column, span in zip(columns, spans(columns).values(), strict=True):
        if column.knots:
            owner[span], amounts[span] = span.start, np.arange(column.width)
    inputs = np.searchsorted(np.unique(owner[owner >= 0]), owner)
    return np.where(owner < 0, -1, inputs), amounts


def spread_of(inputs: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Profile tokens by inputs."""
    return (inputs[:, None] == np.arange(inputs.max(initial=-1) + 1)) * amounts[:, None]


def table_of(people: Encoded, spread: np.ndarray) -> np.ndarray:
    return np.concatenate([people.profile @ spread, people.activity], 1, dtype=np.float32)
