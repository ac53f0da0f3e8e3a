"""Runs a source's query, and keeps its rows in a Parquet file, a batch at a time."""

import re
from itertools import chain, groupby
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from lookalike.common import InputError, progress
from lookalike.connectors.databases.base import Database

SAMPLE_ROWS = 5_000
ENDING = re.compile(r";[\s;]*(--[^\n']*\s*)*\Z")


def rows_of(query: str) -> str:
    """The user's query is only ever run as a subquery, which nothing but a SELECT can be."""
    return f"(\n{ENDING.sub('', query)}\n) AS given"


def everything(query: str) -> str:
    return f"SELECT * FROM {rows_of(query)}"


def sample(query: str, rows: int = SAMPLE_ROWS) -> str:
    return f"{everything(query)} LIMIT {rows}"


def fetch(database: Database, query: str, file: Path) -> pl.LazyFrame:
    """SQLite's types, and any database's decimals, may differ between batches. A part is written for each run."""
    parts: list[Path] = []
    with database.explaining(query):
        for _, batches in groupby(database.batches(query), lambda batch: batch.schema):
            first = next(batches)
            parts.append(file.with_suffix(f".{len(parts)}"))
            with pq.ParquetWriter(parts[-1], first.to_arrow().schema, compression="lz4") as writer:
                for batch in chain([first], batches):
                    progress.report("Reading the database", 0)
                    writer.write_table(batch.to_arrow())
    parts = parts[1:] or parts  # the first has only the names
    if len(parts) == 1:
        parts[0].rename(file)
    else:
        # By place, since a name could be taken for a pattern.
        names = {f"c{place}": name for place, name in enumerate(first.columns)}
        scans = [
            pl.scan_parquet(part, glob=False).select(pl.nth(n).alias(c) for n, c in enumerate(names)) for part in parts
        ]
        rows = pl.concat(scans, how="vertical_relaxed")
        rows.select(pl.col(place).alias(name) for place, name in names.items()).sink_parquet(file, compression="lz4")
    return pl.scan_parquet(file, glob=False)


def count(rows: pl.LazyFrame) -> int:
    return rows.select(pl.len()).collect().item()


def column_named(names: list[str], wanted: str | None) -> str | None:
    close = [name for name in names if wanted and name.casefold() == wanted.casefold()]
    if wanted and not close:
        raise InputError(f"The query has no column {wanted!r}. Its columns are {', '.join(map(repr, names[:20]))}.")
    return close[0] if close else None
