"""What every source gives: cells under headers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from lookalike.ingest.cells.text import as_text

BATCH_ROWS = 500_000
SAMPLE_ROWS = 5_000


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
