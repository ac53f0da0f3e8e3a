"""What every source gives: cells under headers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from lookalike.ingest.cells.text import as_text

BATCH_ROWS = 500_000
SAMPLE_ROWS = 5_000


@dataclass(frozen=True)
class Lines:
    """How nested records were spread over a row for each of their line items."""

    shared: list[str]  # the headers of a record's own fields, which each of its rows repeats
    places: pl.LazyFrame  # `is_later` for each row: whether it is not its record's first


@dataclass
class Sheet:
    """`cells` has `row` (from 1), `overflow` (more cells than headers), and c0, c1, ... for the file's columns.

    Headers are kept apart from the frame, so that no library takes one for a pattern.
    Cells are trimmed text, or null; Parquet keeps its numbers, times and lists.
    """

    name: str
    headers: list[str]
    cells: pl.LazyFrame
    has_header: bool = True
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    header_is_certain: bool = False  # the source names its columns, so the header is not a guess about a first row
    lines: Lines | None = None

    def count_once(self, headers: Iterable[str]) -> None:
        """Those of these amounts that are a record's own become zero on its later lines."""
        if self.lines and (keys := {self.key(header) for header in headers if header in self.lines.shared}):
            types = self.cells.collect_schema()
            once = (
                pl.when("is_later", pl.col(key).is_not_null())
                .then(pl.lit(0).cast(types[key]))
                .otherwise(key)
                .alias(key)
                for key in keys
                if not types[key].is_nested()
            )
            cells = pl.concat([self.cells, self.lines.places], how="horizontal")
            self.cells = cells.with_columns(once).drop("is_later")
            self.__dict__.pop("sample", None)

    def key(self, header: str) -> str:
        return f"c{self.headers.index(header)}"

    @cached_property
    def sample(self) -> pl.DataFrame:
        return self.cells.head(SAMPLE_ROWS).collect(engine="streaming")

    def sample_text(self, header: str) -> pl.Series:
        return as_text(self.sample[self.key(header)])

    def distinct(self, header: str) -> pl.Series:
        return self.cells.select(pl.col(self.key(header)).unique()).collect(engine="streaming").to_series()

    def batches(self, header: str) -> Iterator[pl.Series]:
        for batch in self.cells.select(self.key(header)).collect_batches(chunk_size=BATCH_ROWS):
            yield batch.to_series()
