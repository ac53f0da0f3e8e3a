"""What each person did before a given moment."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from lookalike.features import is_among
from lookalike.store import Dataset


@dataclass(frozen=True)
class Timeline:
    """Some people's acts, sorted by person and time. Times are in microseconds."""

    person: np.ndarray
    time: np.ndarray
    item: np.ndarray

    @classmethod
    def read(cls, acts: pl.LazyFrame, persons: np.ndarray) -> "Timeline":
        """`persons` are in rising order."""
        rows = acts.filter(is_among(persons)).select("person", pl.col("timestamp").dt.epoch("us"), "item")
        return cls(*(column.to_numpy() for column in rows.collect(engine="streaming").sort(pl.all())))

    def before(self, persons: np.ndarray, times: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Where each person's latest acts, strictly before their time, start and end."""
        moments, ranks = np.unique(self.time, return_inverse=True)
        step = np.int64(len(moments) + 1)
        keys = self.person.astype(np.int64) * step + ranks
        ends = np.searchsorted(keys, persons * step + np.searchsorted(moments, times))
        return np.maximum(np.searchsorted(keys, persons * step), ends - most), ends


def acts_of(dataset: Dataset, from_events: bool) -> pl.LazyFrame:
    """Events with items or, in a workspace that had none at training, clicks."""
    if from_events:
        return dataset.events().drop_nulls("item")
    return dataset.impressions().filter("clicked").drop_nulls(["person", "item", "timestamp"])
