"""What each list has ever sent to each platform, so that rows can be taken back. It holds no raw contact detail."""

from dataclasses import dataclass

import polars as pl

from lookalike.store import Store, Version, tables
from lookalike.store.catalog import DeliveryRow

Key = tuple[str, str, str]  # the list's kind, its name, the format


def ever_sent(version: Version) -> pl.LazyFrame:
    """Every row that was in a file: person, and the columns that name them."""
    return pl.scan_parquet(version / tables.MEMBERS_FILE, glob=False).drop("current")


@dataclass(frozen=True)
class Delivery:
    key: Key
    before: pl.DataFrame  # person, the columns that name them, and `current`: was the row in the last export?
    rows: pl.DataFrame

    @classmethod
    def after_last(cls, store: Store, key: Key, rows: pl.DataFrame) -> "Delivery":
        with store.transaction() as session:
            row = session.get(DeliveryRow, key)
            version = store.open(row.version) if row else None
        if version is None:
            return cls(key, rows.clear().with_columns(current=False), rows)
        return cls(key, pl.read_parquet(version / tables.MEMBERS_FILE, glob=False), rows)

    @property
    def names(self) -> list[str]:
        return self.rows.drop("person").columns

    def missing(self, rows: pl.DataFrame, among: pl.DataFrame, on: list[str]) -> pl.DataFrame:
        return rows.join(among, on, "anti", nulls_equal=True, maintain_order="left")

    def additions(self, full_rows: pl.DataFrame) -> pl.DataFrame:
        return self.missing(full_rows, self.before.filter("current"), self.names)

    def removals(self) -> pl.DataFrame:
        return self.missing(self.before.filter("current"), self.rows, self.names).drop("current")

    def ever_sent(self) -> pl.DataFrame:
        earlier = self.missing(self.before, self.rows, self.rows.columns)
        return pl.concat([self.rows.with_columns(current=True), earlier.with_columns(current=False)])
