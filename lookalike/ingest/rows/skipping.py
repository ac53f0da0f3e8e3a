"""Skips the rows that cannot be used, and counts each under a reason."""

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.text import SCIENTIFIC_REASON
from lookalike.ingest.log.entries import Entry
from lookalike.ingest.rows.table_file import TableFile
from lookalike.people import FORGOTTEN, IDENTIFIERS

Faults = dict[str, pl.Expr | pl.Series]

OVERFLOW = "more cells than the header has"
RUINED_ID = f"id {SCIENTIFIC_REASON}"
NO_TIME, BAD_TIME, BAD_AMOUNT = "no time", "a time that cannot be read", "an amount that cannot be read"
UNREADABLE = (OVERFLOW, RUINED_ID, NO_TIME, BAD_TIME, BAD_AMOUNT)
FEW_ROWS = 20
NAMES_NOBODY = pl.all_horizontal(pl.col(IDENTIFIERS).is_null())


def without_faults(file: TableFile, rows: pl.DataFrame, faults: Faults) -> pl.DataFrame:
    """The rows that have none of the faults. Each of the others is counted under its first."""
    reasons = (pl.when(fault).then(pl.lit(reason)) for reason, fault in faults.items())
    rows = rows.with_columns(reason=pl.coalesce(reasons))
    file.report.rows += len(rows)
    for reason, count in rows["reason"].drop_nulls().value_counts().sort("reason").iter_rows():
        file.report.skip(reason, count)
    return rows.filter(pl.col("reason").is_null()).drop("reason")


def require_rows(file: TableFile, entry: Entry) -> None:
    """A file that gives nothing, or is mostly unreadable, was damaged or misread. A sync's few new rows may be so."""
    if entry.continues_query and file.report.rows <= FEW_ROWS:
        return
    skipped, name = file.report.skipped, file.sheet.name
    causes = "; ".join(f"{reason} ({count:,})" for reason, count in skipped.items())
    only_erased = skipped.keys() == {FORGOTTEN} and not file.options.replace
    if sum(skipped.values()) == file.report.rows and not (only_erased or entry.continues_query):
        raise InputError(f"No row of {name} can be used: {causes}. Check the columns, or use --column.")
    if 2 * sum(skipped.get(reason, 0) for reason in UNREADABLE) > file.report.rows:
        raise InputError(
            f"Most of the {file.report.rows:,} rows of {name} cannot be read: {causes}. Export it again, or check "
            "the columns."
        )
