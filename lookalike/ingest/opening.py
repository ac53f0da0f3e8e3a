"""Opens a file as one of the tables, and shows how it would be read."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import polars as pl

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.cells.text import as_text
from lookalike.ingest.files.sheet import open_sheet
from lookalike.ingest.headers import HEADERS
from lookalike.ingest.layouts import Reading
from lookalike.ingest.log import Log
from lookalike.ingest.mapping import columns_of_table, header_test, require
from lookalike.ingest.options import ImportOptions, Table
from lookalike.ingest.reports import Preview
from lookalike.ingest.source import Source
from lookalike.ingest.tables.event_rows import decimal_of, only_takes_back
from lookalike.ingest.wrong_table import refuse_other_table
from lookalike.store import Store

PREVIEW_ROWS = 20


def open_source(file: Path, table: str, options: ImportOptions, scratch: Path, readings: Sequence[Reading]) -> Source:
    if table not in HEADERS:
        raise InputError(f"There is no table named {table!r}. Choose from {', '.join(HEADERS)}.")
    named = [options.columns.get(cast(Table, table), {}), *(each.named for each in readings if each.table == table)]
    most_bytes = limits.TABLE_BYTES if table in ("users", "items") else None
    sheet = open_sheet(file, scratch, header_test(header for each in named for header in each.values()), most_bytes)
    return Source(sheet, cast(Table, table), options, readings)


def check_source(source: Source, log: Log) -> None:
    try:
        refuse_other_table(source.sheet, source.table, source.named)
        require(source.sheet, source.table, source.mapping)
    except InputError as refusal:
        follows_orders = source.table == "events" and log.in_force("events") and not source.options.replace
        with suppress(InputError):  # cells that cannot be read say less than the refusal does
            if follows_orders and only_takes_back(source):
                return
        raise refusal from None


def preview(store: Store, file: Path, table: str, options: ImportOptions) -> Preview:
    """How a file would be read, without importing it."""
    with store.draft("scratch") as scratch:
        log = Log.current(store)
        source = open_source(file, table, options, scratch.path, log.readings())
        sheet, mapping, problem = source.sheet, source.mapping, None
        notes, consent = sheet.notes, list[str]()
        first = pl.DataFrame([as_text(sheet.sample[sheet.key(header)].head(PREVIEW_ROWS)) for header in sheet.headers])
        try:
            check_source(source, log)
            mapping, notes = source.report.mapping, source.report.notes
            consent = [column.header for column in source.consent]
            source.people(sheet.sample)
            source.times(sheet.sample)
            decimal_of(source)
        except InputError as error:
            problem = str(error)
    rows = [list(row) for row in first.rows()]
    return Preview(
        headers=sheet.headers,
        rows=rows,
        columns=columns_of_table(table),
        mapping=mapping,
        consent_columns=consent,
        reading=source.reading,
        notes=notes,
        problem=problem,
    )


preview_table = preview
