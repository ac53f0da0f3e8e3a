"""Delimited text: CSV, TSV and plain lists."""

import csv
import io
import re
import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb
import polars as pl

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.inputs.parts import Empty
from lookalike.ingest.sources.building import sheet_of_text
from lookalike.ingest.sources.files import encoding_of, first_bytes
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.source import ReadContext, Source
from lookalike.ingest.sources.table_bounds import TITLE_ROWS, IsHeader, filled, find_table, most_headers, usual
from lookalike.store import sql

DELIMITERS = "\t;|,"
BLOCK_BYTES = 2**20
SAMPLE_ROWS = 200
END = "end-of-table"
"""Written as a last row. The parser drops whatever follows an unclosed quotation mark, and says nothing."""
SPARE_COLUMNS = 8
"""Read beyond the header's width, to notice rows that have too many cells."""


class DelimitedText(Source[Path]):
    def accepts(self, given: object) -> bool:
        return first_bytes(given) is not None

    def read(self, given: Path, context: ReadContext) -> Sheet:
        name, table = context.name, context.scratch / "table.csv"
        try:
            delimiter, width, has_header = _copy_table(given, table, context)
            cells = _parse(table, delimiter, width + SPARE_COLUMNS, context.most_rows)
        except UnicodeError:
            raise InputError(f"{name} mixes text encodings. Save it again as UTF-8.") from None
        except (csv.Error, duckdb.InvalidInputException):
            raise InputError(
                f"{name} cannot be read as CSV. Look for a stray quotation mark, a row with many more cells than the "
                f"header, or a cell of more than {limits.CELL_CHARACTERS:,} characters."
            ) from None
        count = cells.select(pl.len()).collect().item()
        limits.check_rows(name, count - 1 - has_header, context.most_rows)
        if cells.select("c0").last().collect().item() != END:
            raise InputError(f"{name} cannot be read as CSV: a quotation mark is never closed.")
        return replace(sheet_of_text(context, cells.head(count - 1), width, has_header), delimiter=delimiter)


def _copy_table(file: Path, target: Path, context: ReadContext) -> tuple[str, int, bool]:
    """In UTF-8, and without titles. Returns the delimiter, the number of columns, and whether there is a header."""
    with file.open(encoding=encoding_of(file, context.name)) as text:
        sample = text.read(limits.LINE_BYTES).lstrip("\ufeff")
        if not re.search(r"[^\s,;|\"]", sample):
            raise Empty(f"{context.name} is empty.")
        if "\0" in sample:
            raise InputError(f"{context.name} is not text. Save it as CSV, Parquet or xlsx.")
        delimiter, sample = _delimiter(sample, context.is_header)
        rows, starts = _rows(sample, delimiter)
        first, has_header = find_table(rows, context.is_header)
        width = len(rows[first]) if has_header else max(map(len, rows[first:]))
        limits.check_columns(context.name, width)
        with target.open("w", encoding="utf-8") as table:
            table.write(sample[starts[first] :])
            shutil.copyfileobj(text, table, BLOCK_BYTES)
            table.write(f"\n{END}\n")
    return delimiter, width, has_header


def _delimiter(sample: str, is_header: IsHeader) -> tuple[str, str]:
    """The delimiter, and the sample without Excel's line that names one."""
    if named := re.match(r'(?i)"?sep=([\t;|,:~^ ])"?[,;\t]*\n', sample):
        return named[1], sample[named.end() :]

    def fit(delimiter: str) -> tuple[int, int, int]:
        try:
            rows = [row for row in _rows(sample, delimiter)[0] if filled(row)]
        except csv.Error:
            return -1, 0, 0
        known = most_headers(rows[:TITLE_ROWS], is_header)
        width = usual([len(row) for row in rows])
        return known, sum(len(row) == width > 1 for row in rows), width

    return max(DELIMITERS, key=fit), sample


def _rows(sample: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and where each starts."""
    stream = io.StringIO(sample)
    rows: list[list[str]] = []
    starts = [0]
    for row in islice(csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True), SAMPLE_ROWS):
        if filled(row) or rows:
            rows.append(row)
            starts.append(stream.tell())
        else:
            starts[0] = stream.tell()
    return rows, starts


def _parse(table: Path, delimiter: str, width: int, most_rows: int | None) -> pl.LazyFrame:
    parquet = table.with_suffix(".parquet")
    with sql.connect(table.parent) as connection:
        connection.execute("SET threads = 1")  # with more, the rows are all held in memory to keep their order
        cells = connection.read_csv(
            sql.literal(table),
            columns={f"c{number}": "VARCHAR" for number in range(width)},
            sep=delimiter,
            quotechar='"',
            escapechar='"',
            header=False,
            auto_detect=False,
            hive_partitioning=False,
            null_padding=True,
            parallel=False,
            max_line_size=limits.LINE_BYTES,
        )
        (cells if most_rows is None else cells.limit(most_rows + 3)).write_parquet(str(parquet))
    table.unlink()
    return pl.scan_parquet(parquet, glob=False)
