"""The one reader. Whatever kind a file is, it opens as a sheet."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from lookalike.common import InputError, is_full_disk
from lookalike.ingest import limits
from lookalike.ingest.files import delimited, packed
from lookalike.ingest.files.layout import Grid, IsHeader, count_footers, header_names

BATCH_ROWS = 500_000
SAMPLE_ROWS = 5_000
FOOTER_ROWS = 20
PADDING = " \t\r\n\xa0\u202f\u200b\ufeff"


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

    def key(self, header: str) -> str:
        return f"c{self.headers.index(header)}"

    @cached_property
    def sample(self) -> pl.DataFrame:
        return self.cells.head(SAMPLE_ROWS).collect(engine="streaming")

    def batches(self, header: str) -> Iterator[pl.Series]:
        for batch in self.cells.select(self.key(header)).collect_batches(chunk_size=BATCH_ROWS):
            yield batch.to_series()


def open_sheet(
    file: Path, scratch: Path, is_header: IsHeader, most_bytes: int | None = None, most_rows: int | None = None
) -> Sheet:
    """The sheet lives as long as `scratch` does. A file's first bytes say what kind it is, whatever its name."""
    name, file = file.name or str(file), file.expanduser()
    folder = Path(tempfile.mkdtemp(dir=scratch))
    if _first_bytes(file, name, most_bytes).startswith(b"\x1f\x8b"):
        file = packed.gunzip(file, name, folder, most_bytes)
    start = _first_bytes(file, name, most_bytes)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{name} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    if start == b"PAR1":
        return _parquet_sheet(file, name, folder, most_rows)
    if start == b"PK\x03\x04":
        return _text_sheet(name, packed.worksheet(file, name, folder, is_header), folder)
    return _text_sheet(name, delimited.read_delimited(file, name, folder, is_header, most_rows), folder)


def _first_bytes(file: Path, name: str, most_bytes: int | None) -> bytes:
    try:
        if file.is_dir():
            raise InputError(f"{name} is a folder. Give one file.")
        if not file.is_file():
            raise InputError(
                f"The file {file} does not exist." if not file.exists() else f"{name} is not a plain file."
            )
        limits.check_bytes(name, file.stat().st_size, most_bytes)
        with file.open("rb") as stream:
            return stream.read(4)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None


def _numbered(cells: pl.LazyFrame) -> pl.LazyFrame:
    width = len(cells.collect_schema())
    return cells.select(pl.nth(number).alias(f"c{number}") for number in range(width))


def _trimmed(cells: pl.LazyFrame) -> pl.LazyFrame:
    return cells.with_columns(pl.col(pl.String).str.strip_chars(PADDING).replace("", None))


def _parquet_sheet(file: Path, name: str, folder: Path, most_rows: int | None) -> Sheet:
    try:
        cells = pl.scan_parquet(file.resolve(), glob=False, hive_partitioning=False)
        names = cells.collect_schema().names()
        limits.check_rows(name, cells.select(pl.len()).collect().item(), most_rows)
        cells = _numbered(cells).with_columns(pl.col(pl.Categorical, pl.Enum, pl.Null, pl.Binary).cast(pl.String))
        cells = _staged(name, _trimmed(cells).with_columns(overflow=False), len(names), folder)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        if is_full_disk(error):
            raise
        raise InputError(f"{name} is a damaged or incomplete Parquet file. Export it again.") from None
    return Sheet(name, header_names(names, len(names)), cells)


def _text_sheet(name: str, grid: Grid, folder: Path) -> Sheet:
    cells, width, has_header = _numbered(grid.cells), grid.width, grid.has_header
    keys, spare = cells.collect_schema().names()[:width], cells.collect_schema().names()[width:]
    cells = _trimmed(cells)
    header = cells.head(1).select(keys).collect().row(0) if has_header else ()
    cells = cells.filter(pl.any_horizontal(pl.col(keys).is_not_null()))
    if has_header:
        # This also drops the header where it comes again, as it does in files that were joined end to end.
        differs = [pl.col(key).ne_missing(pl.lit(cell, pl.String)) for key, cell in zip(keys, header, strict=True)]
        cells = cells.filter(pl.any_horizontal(differs))
    overflow = pl.any_horizontal(pl.col(spare).is_not_null()) if spare else pl.lit(False)
    cells = _staged(name, cells.select(*keys, overflow=overflow), width, folder)
    rows = cells.select(pl.len()).collect().item()
    first, last = cells.head(1).select(keys).collect(), cells.tail(min(FOOTER_ROWS, rows - 1)).select(keys).collect()
    footers = count_footers(first.row(0), last.rows())
    notes = [f"Left out {footers} line(s) of totals or remarks below the table."] if footers else []
    return Sheet(
        name, header_names(header, width), cells.head(rows - footers), has_header, grid.delimiter, grid.notes + notes
    )


def _staged(name: str, cells: pl.LazyFrame, width: int, folder: Path) -> pl.LazyFrame:
    """Read the whole file once, so that damage and broken limits show before any work is done."""
    limits.check_columns(name, width)
    cells.with_row_index("row", offset=1).sink_parquet(folder / "cells.parquet", compression="lz4")
    cells = pl.scan_parquet(folder / "cells.parquet", glob=False)
    lengths = cells.select(pl.len(), pl.col(pl.String).str.len_chars().max()).collect(engine="streaming")
    rows, *longest = lengths.row(0)
    if not rows:
        raise InputError(f"{name} is empty: it has no rows of data.")
    if max(filter(None, longest), default=0) > limits.CELL_CHARACTERS:
        raise InputError(f"{name} has a cell of more than {limits.CELL_CHARACTERS:,} characters. Shorten or remove it.")
    return cells
