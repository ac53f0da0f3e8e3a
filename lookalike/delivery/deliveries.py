"""What each list has ever put in a file of each format, and so what a platform may hold. It has no raw contact detail.

Making a file is not delivering it. Any file since the last confirmed upload may be the one that the platform has.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sqlalchemy import select

from lookalike.delivery.formats import PLATFORMS
from lookalike.store import Dataset, DeliveryRow, Store, Version, names_by_key, tables

Key = tuple[str, str, str]  # the list's kind, its key, the format
# The numbers of the exports that begin and end the latest unbroken run of files that had the row.
FIRST, LAST = pl.col("first_export"), pl.col("last_export")


def ever_sent(version: Version) -> pl.LazyFrame:
    """Every row that was in a file: person, and the columns that name them."""
    return pl.scan_parquet(version / tables.MEMBERS_FILE, glob=False).drop("first_export", "last_export")


@dataclass(frozen=True)
class Delivery:
    row: DeliveryRow
    before: pl.DataFrame  # person, the columns that name them, FIRST and LAST
    names: list[str]

    @classmethod
    def so_far(cls, store: Store, key: Key, names: list[str], *, changes: bool) -> "Delivery":
        with store.transaction() as session:
            row = session.get(DeliveryRow, key)
            version = store.open(row.version) if row else None
        if row and version:
            return cls(row, pl.read_parquet(version / tables.MEMBERS_FILE, glob=False), names)
        # To ask for changes after a full file is to say that the platform has one. After no file, it has nothing.
        kind, list_key, to = key
        row = DeliveryRow(kind=kind, list_key=list_key, format=to, latest=0, removed_through=0)
        row.added_through = 0 if changes else 1
        exports = dict.fromkeys(("first_export", "last_export"), pl.Int32)
        return cls(row, pl.DataFrame(schema={"person": pl.Int32, **dict.fromkeys(names, pl.String), **exports}), names)

    @property
    def sent(self) -> pl.DataFrame:
        return self.before.select("person", *self.names)

    def removals(self, rows: pl.DataFrame) -> pl.DataFrame:
        """All that the platform may hold, and should not."""
        may_hold = self.sent.filter(self.before["last_export"] >= self.row.removed_through)
        return missing(may_hold, rows, self.names).unique(self.names, maintain_order=True)

    def additions(self, rows: pl.DataFrame, removals: pl.DataFrame) -> pl.DataFrame:
        """All that it may lack. It drops whoever has any one detail of a removed row, so those are sent again."""
        has = self.before.filter(self.row.latest == LAST, self.row.added_through >= FIRST)
        dropped = pl.any_horizontal(pl.col(name).is_in(removals[name].drop_nulls().implode()) for name in self.names)
        return missing(rows, has.filter(~dropped.fill_null(False)), self.names)

    def after(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The record, once these rows are the next export."""
        number, identity = pl.lit(self.row.latest + 1, pl.Int32), ["person", *self.names]
        running = self.before.filter(self.row.latest == LAST)
        today = rows.select(identity).join(running, identity, "left", nulls_equal=True, maintain_order="left")
        today = today.with_columns(FIRST.fill_null(number), last_export=number)
        return pl.concat([today, missing(self.before, rows, identity)])


def missing(rows: pl.DataFrame, among: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    return rows.join(among, on, "anti", nulls_equal=True, maintain_order="left")


def on_platforms(store: Store, dataset: Dataset, persons: np.ndarray) -> dict[str, int]:
    """How many of these people each list may still have on each platform."""
    with store.transaction() as session:
        wanted = select(DeliveryRow).where(DeliveryRow.format.in_(PLATFORMS), DeliveryRow.kind != "opt-outs")
        rows = session.scalars(wanted).all()
        names = names_by_key(session, [row.list_key for row in rows])
        versions = [store.open(row.version) for row in rows]
    counts = {}
    for row, version in zip(rows, versions, strict=True):
        may_hold = pl.scan_parquet(version / tables.MEMBERS_FILE, glob=False).filter(row.removed_through <= LAST)
        there = dataset.renumbered(may_hold.select("person").collect())["person"].to_numpy()
        if row.list_key in names and (count := len(np.intersect1d(there, persons))):
            counts[f"{names[row.list_key]} on {PLATFORMS[row.format].label}"] = count
    return counts
