"""How many people two audiences share."""

import numpy as np

from lookalike.audiences import get_audience
from lookalike.common import Result
from lookalike.store import Store


class Overlap(Result):
    first: str
    second: str
    both: int
    share_of_first: float
    share_of_second: float


def overlap(store: Store, first: str, second: str) -> Overlap:
    dataset = store.dataset()
    one, other = (get_audience(store, name).reachable(dataset)["person"].to_numpy() for name in (first, second))
    both = int(np.isin(one, other).sum())
    shares = {"share_of_first": both / max(len(one), 1), "share_of_second": both / max(len(other), 1)}
    return Overlap(first=first, second=second, both=both, **shares)
