"""Opens a file as one of the tables, and checks that it can be that table."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.columns.headers import HEADERS
from lookalike.ingest.columns.mapping import header_test, require
from lookalike.ingest.columns.readings import Reading
from lookalike.ingest.columns.wrong_table import refuse_other_table
from lookalike.ingest.inputs.given import Given
from lookalike.ingest.log.import_log import ImportLog
from lookalike.ingest.options import ImportOptions, Table
from lookalike.ingest.rows.table_file import TableFile
from lookalike.ingest.sources.choosing import open_sheet
from lookalike.ingest.tables.events.typed_rows import only_takes_back


def open_table(
    given: Given, table: str, options: ImportOptions, scratch: Path, readings: Sequence[Reading]
) -> TableFile:
    if table not in HEADERS:
        raise InputError(f"There is no table named {table!r}. Choose from {', '.join(HEADERS)}.")
    named = [options.columns.get(cast(Table, table), {}), *(each.named for each in readings if each.table == table)]
    most_bytes = limits.TABLE_BYTES if table in ("users", "items") else None
    sheet = open_sheet(given, scratch, header_test(header for each in named for header in each.values()), most_bytes)
    return TableFile(sheet, cast(Table, table), options, readings)


def check_table(file: TableFile, log: ImportLog) -> None:
    try:
        refuse_other_table(file.sheet, file.table, file.named, file.mapping, file.is_known)
        require(file.sheet, file.table, file.mapping)
    except InputError as refusal:
        follows_orders = file.table == "events" and log.in_force("events") and not file.options.replace
        with suppress(InputError):  # cells that cannot be read say less than the refusal does
            if follows_orders and only_takes_back(file):
                return
        raise refusal from None
