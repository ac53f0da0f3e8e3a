"""People's events as flat arrays, oldest first within each person."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import polars as pl
import scipy.sparse as sp

from lookalike.features import ragged
from lookalike.ingest import event_weight

NO_ITEM = -1  # the item of an event that has none, such as a whole order or a payment


def is_among(persons: np.ndarray) -> pl.Expr:
    """A filter for the rows of `persons`, which are in rising order. Its range lets a scan skip most of a file."""
    if not len(persons):
        return pl.lit(False)
    in_range = pl.col("person").is_between(*persons[[0, -1]].tolist())
    has_gaps = persons[-1] - persons[0] >= len(persons)
    return in_range & pl.col("person").is_in(pl.Series(persons, dtype=pl.Int32).implode()) if has_gaps else in_range


def has_items(events: pl.LazyFrame) -> bool:
    return not events.select("item").drop_nulls().head(1).collect(engine="streaming").is_empty()


@dataclass(frozen=True)
class Histories:
    starts: np.ndarray
    item: np.ndarray
    age: np.ndarray  # days before the end of the log
    weight: np.ndarray
    value: np.ndarray

    @classmethod
    def read(cls, events: pl.LazyFrame, persons: np.ndarray, end: float) -> "Histories":
        """The histories of `persons`, which are in rising order. `end` is in days since 1970."""
        rows = (
            events.filter(is_among(persons))
            .with_columns(pl.col("item").fill_null(NO_ITEM), pl.col("value").fill_null(0))
            .select("person", "item", "timestamp", "value", weight=event_weight())
            .collect(engine="streaming")
            .sort("person", "timestamp", "item", "weight", "value")
        )
        days = rows["timestamp"].dt.epoch("s").to_numpy() / 86_400
        return cls(
            starts=np.append(np.searchsorted(rows["person"].to_numpy(), persons), len(rows)),
            item=rows["item"].to_numpy(),
            age=np.maximum(end - days, 0).astype(np.float32),
            weight=rows["weight"].to_numpy(),
            value=rows["value"].clip(0, 1e12).cast(pl.Float32).to_numpy(),
        )

    @classmethod
    def concat(cls, parts: list["Histories"]) -> "Histories":
        starts = ragged.starts_of(np.concatenate([part.lengths for part in parts]))
        return cls(starts, *map(np.concatenate, zip(*(part.columns() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owner(self) -> np.ndarray:
        return ragged.owners(self.starts)

    def columns(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def take(self, rows: np.ndarray) -> "Histories":
        starts, where = ragged.gather(self.starts, rows)
        return Histories(starts, *(column[where] for column in self.columns()))

    def where(self, keep: np.ndarray) -> "Histories":
        """The same people, with only the events that `keep` marks."""
        kept = np.flatnonzero(keep)
        return Histories(np.searchsorted(kept, self.starts), *(column[kept] for column in self.columns()))

    def with_items(self) -> "Histories":
        """Only the events that have an item. Read `item` from these wherever it indexes an array."""
        has_item = self.item != NO_ITEM
        return self if has_item.all() else self.where(has_item)

    def as_of(self, age: float) -> "Histories":
        """The histories as they stood `age` days before the end."""
        earlier = self.where(self.age > age)
        return replace(earlier, age=earlier.age - np.float32(age))

    def by_item(self, values: np.ndarray, items: int) -> sp.csr_array:
        """People by items: the sum of one value for each event. Events without an item add nothing."""
        events = replace(self, value=values).with_items()
        parts = events.value.astype(np.float32), events.item.copy(), events.starts.astype(np.int32)
        matrix = sp.csr_array(parts, (len(self), items))
        matrix.sum_duplicates()
        return matrix
