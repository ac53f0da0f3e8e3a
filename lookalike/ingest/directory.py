"""Looks up ids, emails and phones among the people of a dataset."""

from functools import cached_property

import polars as pl

from lookalike.ingest.cells.text import SCIENTIFIC, read_ids, unless
from lookalike.people.blocklist import Blocklist
from lookalike.people.contacts import HASH, hashed, normal_emails, normal_phones
from lookalike.people.ids import without_zeros
from lookalike.people.keys import contact_keys
from lookalike.store import Dataset

KINDS = ("user_id", "email", "phone")
EXACT, FORMER, REPAIRED = 0, 1, 2
TAIL_DIGITS = 8
FITS = pl.Schema({"index": pl.UInt32, "person": pl.Int32, "grade": pl.Int32})


class Directory:
    def __init__(self, dataset: Dataset, secret: str, country: str | None) -> None:
        self.dataset, self.secret, self.country = dataset, secret, country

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
        exact = self._by_id(asked, pl.col("value"), EXACT) if kind == "user_id" else self._by_key(asked, kind)
        found, rest = [exact], asked.join(exact, on="index", how="anti")
        if kind == "user_id" and len(rest):
            found.append(self._by_id(rest, without_zeros(pl.col("value")), REPAIRED))
        if kind == "phone" and len(rest):
            found += [self._by_phone_ending(rest), self._by_hashed_digits(rest)]
        return pl.concat(fits.select(FITS.names()).cast(FITS) for fits in found).unique()

    @cached_property
    def _blocklist(self) -> Blocklist:
        return Blocklist.of(self.dataset, self.secret)

    @cached_property
    def _ids(self) -> pl.DataFrame:
        return self.dataset.people().select(value="user_id", person=pl.coalesce("merged_into", "person")).collect()

    @cached_property
    def _phones(self) -> pl.DataFrame:
        phones = self.dataset.people().filter(~pl.col("phone").str.contains(HASH))
        return phones.select("person", value="phone").collect()

    def _by_id(self, asked: pl.DataFrame, spelling: pl.Expr, grade: int) -> pl.DataFrame:
        return asked.with_columns(spelling).join(self._ids.with_columns(spelling), on="value").with_columns(grade=grade)

    def _by_key(self, asked: pl.DataFrame, kind: str) -> pl.DataFrame:
        keys = self.dataset.contact_keys().filter(pl.col("kind") == kind)
        found = keys.join(asked.with_columns(key=contact_keys(asked["value"], self.secret)).lazy(), on="key")
        return found.with_columns(grade=pl.when("current").then(EXACT).otherwise(FORMER)).collect()

    def _by_phone_ending(self, asked: pl.DataFrame) -> pl.DataFrame:
        """A number without its country code fits one that has it, either way round."""
        digits = pl.col("value").str.extract(rf"^\+?0*(\d{{{TAIL_DIGITS},}})$")
        parts = {"digits": digits, "tail": digits.str.tail(TAIL_DIGITS), "whole": pl.col("value").str.starts_with("+")}
        pairs = asked.with_columns(**parts).join(self._phones.with_columns(**parts), on="tail", suffix="_known")

        def completes(long: str, short: str) -> pl.Expr:
            long_digits, short_digits = pl.col(f"digits{long}"), pl.col(f"digits{short}")
            code_fits = long_digits.str.len_bytes() <= short_digits.str.len_bytes() + 3
            return ~pl.col(f"whole{short}") & long_digits.str.ends_with(short_digits) & code_fits

        return pairs.filter(completes("", "_known") | completes("_known", "")).with_columns(grade=REPAIRED)

    def _by_hashed_digits(self, asked: pl.DataFrame) -> pl.DataFrame:
        """Some platforms hash a phone without its plus sign."""
        if not asked["value"].str.contains(HASH).any():
            return FITS.to_frame()
        known = self._phones.with_columns(hashed(self._phones["value"].str.strip_prefix("+")))
        return asked.join(known, on="value").with_columns(grade=REPAIRED)
