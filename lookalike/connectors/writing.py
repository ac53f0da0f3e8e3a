"""Writes an audience to a table in a source's database, as an export like any other."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from lookalike import delivery
from lookalike.common import InputError
from lookalike.connectors.databases.base import AUDIENCE_COLUMNS
from lookalike.connectors.databases.opening import database_at
from lookalike.connectors.sources import folder_of, record, source_lock, source_row, url_of
from lookalike.store import SourceRow, Store

LONGEST_NAME = 63  # bytes; PostgreSQL would cut a longer one short, to what may be another table's


def check_writable(store: Store, source: str, table: str, remote: bool) -> SourceRow:
    row, parts = source_row(store, source), table.split(".")
    if len(parts) > 2 or not table.isprintable() or not all(0 < len(part.encode()) <= LONGEST_NAME for part in parts):
        raise InputError(f"Name the table as TABLE or SCHEMA.TABLE, each of 1 to {LONGEST_NAME} characters.")
    if folder_of(row):
        raise InputError(f"The source {source!r} is a folder. Export the audience there as a file.")
    if remote and not row.remote:
        raise InputError(f"The source {source!r} was added on the server, so it is written to only from there.")
    return row


def write_audience(
    store: Store, audience: str, source: str, table: str, overwrite: bool, remote: bool
) -> delivery.ExportReport:
    check_writable(store, source, table, remote)
    with source_lock(store, source):
        row = check_writable(store, source, table, remote)
        database, ours = database_at(url_of(row), row.remote), row.state.get("tables", [])
        schema, _, name = table.rpartition(".")
        with database.explaining(table):
            database.check()
            columns = database.columns_of(schema or None, name)
        if columns is not None and sorted(map(str.lower, columns)) != sorted(AUDIENCE_COLUMNS):
            raise InputError(f"The table {table!r} exists, with columns other than user_id, score, rank. Name another.")
        if columns is not None and table not in ours and not overwrite:
            raise InputError(f"The table {table!r} exists, and this source did not make it. Ask to overwrite it.")

        @contextmanager
        def filling(rows: pl.DataFrame) -> Iterator[None]:
            # Recorded first: MySQL keeps a new table even if the transaction fails.
            record(store, row, state=row.state | {"tables": sorted({*ours, table})})
            with database.explaining(table), database.filling(schema or None, name, rows.select(AUDIENCE_COLUMNS)):
                yield

        return delivery.export_to_table(store, delivery.ListName("audience", audience), f"{source}: {table}", filling)
