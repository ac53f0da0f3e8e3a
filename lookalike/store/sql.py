"""DuckDB, for the work that is larger than memory and for hashing whole columns."""

import glob
from functools import cache
from pathlib import Path

import duckdb
import polars as pl

MEMORY_LIMIT = "3GB"


def connect(scratch: Path | None = None) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": MEMORY_LIMIT,
            "threads": min(pl.thread_pool_size(), 8),
            "temp_directory": str(scratch / "spill") if scratch else "",
        }
    )
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection


@cache
def shared_connection() -> duckdb.DuckDBPyConnection:
    """Opening one takes longer than hashing a short list. Each thread takes a cursor of its own."""
    return connect()


def literal(path: Path) -> str:
    """DuckDB reads every path as a pattern."""
    return glob.escape(str(path))


def quoted(path: Path) -> str:
    """A path inside a query."""
    return "'" + literal(path).replace("'", "''") + "'"


def sha256(texts: pl.Series) -> pl.Series:
    """Lower-case hex. A null stays null."""
    if texts.null_count() == len(texts):
        return texts.cast(pl.String)
    with shared_connection().cursor() as cursor:
        hashed = cursor.from_arrow(texts.to_frame("text").to_arrow()).select("sha256(text)").pl()
    return hashed.to_series().alias(texts.name)
