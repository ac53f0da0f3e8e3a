"""Writes the events folder of a draft. DuckDB sorts and compares, and spills to disk where memory ends."""

from pathlib import Path

import duckdb
import polars as pl

from lookalike.ingest.reports import ALREADY_IMPORTED, FileReport
from lookalike.store import sql

FACTS = '"item", "timestamp", "value", "quantity", "event_type", "order_id"'
ORDER = '"person", "timestamp", "item", "value", "quantity", "event_type", "order_id", "event_id"'
# A spreadsheet drops the seconds when it saves a file, and the order's number shows that the row is still the same.
MOMENT = 'epoch_us("timestamp") - if(order_id IS NULL, 0, epoch_us("timestamp") % 60000000)'
KEYS = ("person", "item", "moment", "value", "quantity", "event_type", "order_id")
KEY = ", ".join(f'"{name}"' for name in KEYS)
SAME_ROW = " AND ".join(f'new."{name}" IS NOT DISTINCT FROM old."{name}"' for name in KEYS)

FIRST_OF_EACH_ID = """
    SELECT * FROM incoming WHERE event_id IS NULL
    UNION ALL
    SELECT * FROM incoming WHERE "row" IN (SELECT min("row") FROM incoming WHERE event_id IS NOT NULL GROUP BY event_id)
"""
# The Nth copy of a row is new if fewer than N are stored. Two rows with different event ids are never copies.
NOT_YET_STORED = f"""
    WITH new AS (
        SELECT *, row_number() OVER (PARTITION BY {KEY} ORDER BY event_id NULLS LAST, "timestamp") AS nth
        FROM (SELECT *, {MOMENT} AS moment FROM candidates) ANTI JOIN stored USING (event_id)
    ), old AS (
        SELECT {KEY}, count(*) AS copies, count(*) - count(event_id) AS copies_without_id
        FROM (SELECT *, {MOMENT} AS moment FROM stored)
        WHERE moment BETWEEN (SELECT min({MOMENT}) FROM incoming) AND (SELECT max({MOMENT}) FROM incoming)
        GROUP BY ALL
    )
    SELECT new.* FROM new LEFT JOIN old ON {SAME_ROW}
    WHERE nth > coalesce(CASE WHEN event_id IS NULL THEN copies ELSE copies_without_id END, 0)
"""
# A row that came once under an id and once under an email is one event, now that they are one person.
UNDER_SURVIVORS = f"""
    SELECT * FROM stored ANTI JOIN moves USING (person)
    UNION ALL
    SELECT survivor, {FACTS}, event_id FROM (
        SELECT *, row_number() OVER (PARTITION BY person, {FACTS}, event_id) AS nth
        FROM stored JOIN moves USING (person)
    ) GROUP BY survivor, {FACTS}, event_id, nth
"""


def count_rows(parts: list[Path]) -> int:
    return pl.scan_parquet(parts, glob=False).select(pl.len()).collect().item() if parts else 0


def persons_in(parts: list[Path]) -> pl.Series:
    if not parts:
        return pl.Series(dtype=pl.Int32)
    return pl.scan_parquet(parts, glob=False).select("person").unique().collect(engine="streaming").to_series()


def write_new(incoming: Path, stored: list[Path], part: Path, report: FileReport) -> None:
    """Write the incoming events that are not stored yet."""
    with sql.connect(incoming.parent) as connection:
        _view(connection, "incoming", [incoming])
        has_ids = pl.scan_parquet(incoming, glob=False).select(pl.col("event_id").count()).collect().item()
        connection.sql(FIRST_OF_EACH_ID if has_ids else "FROM incoming").create_view("candidates")
        [(candidates,)] = connection.sql("SELECT count(*) FROM candidates").fetchall()
        if stored:
            _view(connection, "stored", stored)
        _write(connection.sql(NOT_YET_STORED if stored else "FROM candidates"), part)
    report.added = count_rows([part])
    report.skip("repeats an event id in this file", count_rows([incoming]) - candidates)
    report.skip(ALREADY_IMPORTED, candidates - report.added)


def write_merged(stored: list[Path], merges: pl.DataFrame, part: Path) -> None:
    """Write all the stored events as one part, with those of each merged `person` under its `survivor`."""
    survivors = merges.select(person="survivor", survivor="survivor").unique()
    with sql.connect(part.parent) as connection:
        _view(connection, "stored", stored)
        connection.register("moves", pl.concat([merges, survivors]).to_arrow())
        _write(connection.sql(UNDER_SURVIVORS), part)


def write_joined(stored: list[Path], part: Path) -> None:
    with sql.connect(part.parent) as connection:
        _view(connection, "stored", stored)
        _write(connection.sql("FROM stored"), part)


def _view(connection: duckdb.DuckDBPyConnection, name: str, parts: list[Path]) -> None:
    connection.read_parquet([sql.literal(part) for part in parts], hive_partitioning=False).create_view(name)


def _write(events: duckdb.DuckDBPyRelation, part: Path) -> None:
    events.select(f"person, {FACTS}, event_id").order(ORDER).write_parquet(str(part), compression="zstd")
