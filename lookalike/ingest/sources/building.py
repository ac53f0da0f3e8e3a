"""The two ways in which a source makes a sheet: from named, typed columns, or from rows of text."""

import polars as pl

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.inputs.parts import Empty
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.source import ReadContext
from lookalike.ingest.sources.table_bounds import count_footers, header_names

FOOTER_ROWS = 20
PADDING = " \t\r\n\xa0\u202f\u200b\ufeff"


def sheet_of_columns(context: ReadContext, cells: pl.LazyFrame) -> Sheet:
    """Numbers, times and lists keep their types."""
    names = cells.collect_schema().names()
    if not names:
        raise Empty(f"{context.name} is empty: it has no columns.")
    limits.check_rows(context.name, cells.select(pl.len()).collect().item(), context.most_rows)
    cells = _numbered(cells).with_columns(pl.col(pl.Categorical, pl.Enum, pl.Null, pl.Binary).cast(pl.String))
    cells = _staged(context, _trimmed(cells).with_columns(overflow=False), len(names))
    headers = header_names(names, len(names))
    return Sheet(context.name, headers, cells, headers != header_names((), len(names)), header_is_certain=True)


def sheet_of_text(context: ReadContext, cells: pl.LazyFrame, width: int, has_header: bool) -> Sheet:
    """From every cell since the table's first row, as text. Columns beyond `width` should be empty."""
    cells = _trimmed(_numbered(cells))
    keys, spare = cells.collect_schema().names()[:width], cells.collect_schema().names()[width:]
    header = cells.head(1).select(keys).collect().row(0) if has_header else ()
    cells = cells.filter(pl.any_horizontal(pl.col(keys).is_not_null()))
    if has_header:
        # This also drops the header where it comes again, as it does in files that were joined end to end.
        differs = [pl.col(key).ne_missing(pl.lit(cell, pl.String)) for key, cell in zip(keys, header, strict=True)]
        cells = cells.filter(pl.any_horizontal(differs))
    overflow = pl.any_horizontal(pl.col(spare).is_not_null()) if spare else pl.lit(False)
    cells = _staged(context, cells.select(*keys, overflow=overflow), width)
    rows = cells.select(pl.len()).collect().item()
    first, last = cells.head(1).select(keys).collect(), cells.tail(min(FOOTER_ROWS, rows - 1)).select(keys).collect()
    footers = count_footers(first.row(0), last.rows())
    notes = [f"Left out {footers} line(s) of totals or remarks below the table."] if footers else []
    return Sheet(context.name, header_names(header, width), cells.head(rows - footers), has_header, notes=notes)


def _numbered(cells: pl.LazyFrame) -> pl.LazyFrame:
    width = len(cells.collect_schema())
    return cells.select(pl.nth(number).alias(f"c{number}") for number in range(width))


def _trimmed(cells: pl.LazyFrame) -> pl.LazyFrame:
    return cells.with_columns(pl.col(pl.String).str.strip_chars(PADDING).replace("", None))


def _staged(context: ReadContext, cells: pl.LazyFrame, width: int) -> pl.LazyFrame:
    """Read the whole file once, so that damage and broken limits show before any work is done."""
    name, file = context.name, context.scratch / "cells.parquet"
    limits.check_columns(name, width)
    cells.with_row_index("row", offset=1).sink_parquet(file, compression="lz4")
    cells = pl.scan_parquet(file, glob=False)
    lengths = cells.select(pl.len(), pl.col(pl.String).str.len_chars().max()).collect(engine="streaming")
    rows, *longest = lengths.row(0)
    if not rows:
        raise Empty(f"{name} is empty: it has no rows of data.")
    if max(filter(None, longest), default=0) > limits.CELL_CHARACTERS:
        raise InputError(f"{name} has a cell of more than {limits.CELL_CHARACTERS:,} characters. Shorten or remove it.")
    return cells
