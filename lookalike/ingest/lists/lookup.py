"""Looks up ids, emails and phones among the people of a dataset."""

from functools import cached_property

import polars as pl

from lookalike.ingest.cells.text import SCIENTIFIC, read_ids, unless
from lookalike.people import Blocklist, Holders, normal_emails, normal_phones, without_zeros
from lookalike.store import Dataset

EXACT, REPAIRED, FORMER = 0, 1, 2  # as stored; in another form; a detail that the person no longer has
FITS = pl.Schema({"index": pl.UInt32, "person": pl.Int32, "grade": pl.Int32})


class Lookup:
    def __init__(self, dataset: Dataset, secret: str, country: str | None) -> None:
        self.dataset, self.secret, self.country = dataset, secret, country
        self._holders = Holders(dataset.people(), dataset.contact_keys(), secret)

    def normal(self, kind: str, cells: pl.Series, countries: pl.Series | None) -> pl.Series:
        if kind == "user_id":
            return unless(read_ids(cells), SCIENTIFIC)
        return normal_emails(cells) if kind == "email" else normal_phones(cells, countries, self.country)

    def fits(self, kind: str, values: pl.Series) -> pl.DataFrame:
        """Everyone whom each normal value could be: its `index`, the `person`, and the `grade` of the match."""
        asked = values.to_frame("value").with_row_index().drop_nulls()
        # A forgotten id must not be repaired into somebody else's.
        asked = asked.filter(~self._blocklist.lists(kind, asked["value"], only_forgotten=True))
        if asked.is_empty():
            return FITS.to_frame()
        found = self._by_ids(asked) if kind == "user_id" else [self._by_contact(asked, kind)]
        return pl.concat(fits.select(FITS.names()).cast(FITS) for fits in found).unique()

    @cached_property
    def ids(self) -> pl.DataFrame:
        return self.dataset.people().select(value="user_id", person=pl.coalesce("merged_into", "person")).collect()

    @cached_property
    def _blocklist(self) -> Blocklist:
        return Blocklist.of(self.dataset, self.secret)

    def _by_ids(self, asked: pl.DataFrame) -> list[pl.DataFrame]:
        exact = self._by_id(asked, pl.col("value"), EXACT)
        rest = asked.join(exact, on="index", how="anti")
        return [exact, self._by_id(rest, without_zeros(pl.col("value")), REPAIRED)] if len(rest) else [exact]

    def _by_id(self, asked: pl.DataFrame, spelling: pl.Expr, grade: int) -> pl.DataFrame:
        return asked.with_columns(spelling).join(self.ids.with_columns(spelling), on="value").with_columns(grade=grade)

    def _by_contact(self, asked: pl.DataFrame, kind: str) -> pl.DataFrame:
        found = self._holders.of(kind, asked["value"])
        grade = pl.when(~pl.col("current")).then(FORMER).when("exact").then(EXACT).otherwise(REPAIRED)
        return found.with_columns(index=asked["index"].gather(found["index"]), grade=grade)
