"""How much each member of a seed counts."""

import numpy as np

from lookalike.features import Context, Histories


def value_weights(values: np.ndarray) -> np.ndarray:
    """In step with the value, within bounds, so that one whale cannot become the whole seed. No value counts as 1."""
    positive = values[values > 0]
    if not len(positive):
        return np.ones(len(values), np.float32)
    typical = np.exp(np.log(positive).mean())
    return np.clip(np.nan_to_num(values / typical, nan=1), 0.1, 5).astype(np.float32)


def recency_weights(histories: Histories, items: list[int], context: Context) -> np.ndarray:
    """Those who took up the items lately are more like their next buyers than the first adopters are."""
    marked = np.isin(histories.item, items)
    first = np.zeros(len(histories), np.float32)
    np.maximum.at(first, histories.owner[marked], context.place(histories.age[marked]))
    return 0.15 + np.exp(-first / 0.3)
