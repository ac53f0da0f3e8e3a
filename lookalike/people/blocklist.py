"""Keyed hashes of the ids, emails and phones of people who opted out or were forgotten, known to us or not."""

from dataclasses import dataclass

import phonenumbers
import polars as pl

from lookalike.people.ids import numbers_of, without_zeros
from lookalike.people.keys import contact_keys
from lookalike.store import Dataset, tables

DETAILS = ("user_id", "email", "phone")
FORGOTTEN = "a person who was forgotten"


def keys_of(kind: str, values: pl.Series, secret: str) -> pl.Series:
    return contact_keys("id:" + values if kind == "user_id" else values, secret).alias("key")


@dataclass(frozen=True)
class Blocklist:
    entries: pl.DataFrame
    secret: str

    @classmethod
    def of(cls, dataset: Dataset | None, secret: str) -> "Blocklist":
        return cls(dataset.blocked().collect() if dataset else tables.BLOCKED.to_frame(), secret)

    def lists(self, kind: str, values: pl.Series, *, only_forgotten: bool) -> pl.Series:
        entries = self.entries.filter(pl.col("kind") == kind, pl.col("forgotten") | (not only_forgotten))
        if entries.is_empty():
            return pl.repeat(False, len(values), eager=True)
        distinct = values.drop_nulls().unique()
        listed = distinct.filter(keys_of(kind, distinct, self.secret).is_in(entries["key"].implode()))
        return values.is_in(listed.implode()).fill_null(False)

    def screen(self, rows: pl.DataFrame, known_ids: pl.Series) -> pl.DataFrame:
        """Mark the rows of forgotten people as `forgotten`. Someone else who has their phone loses only the phone."""
        by_id, by_email, by_phone = (self.lists(kind, rows[kind], only_forgotten=True) for kind in DETAILS)
        if by_phone.any():
            rows = rows.with_columns(rows["phone"].set(by_phone, None))
            by_phone &= rows["email"].is_null() & numbers_of(rows["user_id"], known_ids).is_null()
        return rows.with_columns(forgotten=by_id | by_email | by_phone)

    def lists_shortened(self, rows: pl.DataFrame) -> pl.Series:
        """A list may have lost zeros, or lacked country codes, that a later file has."""
        found = pl.repeat(False, len(rows), eager=True)
        for kind in set(self.entries["kind"].unique()) & set(DETAILS):
            for cells in shortened(rows[kind]):
                found |= self.lists(kind, cells, only_forgotten=False)
        return found

    def with_keys(self, keys: pl.DataFrame, *, forgotten: bool) -> pl.DataFrame:
        """The entries, and `keys` (kind, key)."""
        new = keys.drop_nulls().with_columns(forgotten=forgotten).cast(tables.BLOCKED)
        return pl.concat([self.entries, new]).group_by("kind", "key").agg(pl.col("forgotten").any()).sort("kind", "key")

    def keyed(self, details: list[pl.Series]) -> pl.DataFrame:
        """kind, key: for ids, emails and phones in series that are named after their kinds."""
        keys = (keys_of(cells.name, cells.drop_nulls().unique(), self.secret) for cells in details)
        return pl.concat(
            found.to_frame().select(kind=pl.repeat(cells.name, len(found)), key="key")
            for cells, found in zip(details, keys, strict=True)
        )


def shortened(cells: pl.Series) -> list[pl.Series]:
    """The same ids without their zeros, or the same phones without their country codes."""
    if cells.name == "user_id":
        return [cells.to_frame().select(without_zeros(pl.first())).to_series()]
    if cells.name == "email":
        return []
    national = cells.str.extract(rf"^\+(?:{'|'.join(map(str, phonenumbers.supported_calling_codes()))})(\d+)$")
    return [national, ("0" + national).rename("phone")]
