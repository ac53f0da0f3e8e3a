"""Reads the rows of an events file: purchases and other events, orders that do not count, and returns."""

import polars as pl

from lookalike.ingest.cells.event_kinds import CANCELLED, FAILED, PAID, REFUNDED, UNPAID, status_of
from lookalike.ingest.cells.numbers import read_numbers
from lookalike.ingest.cells.text import NOTHING, SCIENTIFIC, as_text, read_ids, unless
from lookalike.ingest.cells.yes_no import is_marked, words
from lookalike.ingest.options import Decimal
from lookalike.ingest.rows.table_file import TableFile
from lookalike.ingest.tables.items import item_ids
from lookalike.people import IDENTIFIERS
from lookalike.store import tables

AMOUNTS = ("value", "quantity", "unit_price", "refunded")
RETURN, CANCELLATION, NEVER_PAID = "a return or refund", "a cancelled order", "an order that was not paid"

STATUS, IS_RETURN = pl.col("status"), pl.col("is_return")
COUNTS = ~IS_RETURN & (STATUS.fill_null(PAID) == PAID)
WHY_NO_EVENT = pl.coalesce(
    pl.when(IS_RETURN | (STATUS == REFUNDED)).then(pl.lit(RETURN)),
    pl.when(STATUS == CANCELLED).then(pl.lit(CANCELLATION)),
    pl.when(STATUS.is_in([UNPAID, FAILED])).then(pl.lit(NEVER_PAID)),
)


def decimal_of(file: TableFile) -> Decimal:
    return file.decimal([file.mapping[name] for name in AMOUNTS if name in file.mapping])


def only_takes_back(file: TableFile) -> bool:
    """A list of refunds needs no more than the orders' numbers or the customers, and a date."""
    if "timestamp" not in file.mapping or not file.mapping.keys() & {"order_id", *IDENTIFIERS}:
        return False
    return not typed_rows(file, file.sheet.sample, decimal_of(file)).select(COUNTS.any()).item()


def typed_rows(file: TableFile, cells: pl.DataFrame, decimal: Decimal) -> pl.DataFrame:
    """All that the rows say, but for who the people are. A return's value is below zero, or null."""
    written = {name: file.column(cells, name) for name in AMOUNTS}
    numbers = {name: read_numbers(column, decimal) for name, column in written.items()}
    unread = [
        unless(as_text(column), f"{NOTHING}|^NA$").is_not_null() & numbers[name].is_null()
        for name, column in written.items()
        if numbers[name].null_count() > column.null_count()
    ]
    types = file.text(cells, "event_type").str.to_lowercase()
    rows = pl.DataFrame(
        [
            cells["row"],
            item_ids(file, cells),
            file.times(cells),
            file.other_times(cells, "updated_at"),
            *numbers.values(),
            unless(read_ids(file.column(cells, "order_id")), SCIENTIFIC),
            unless(read_ids(file.column(cells, "event_id")), SCIENTIFIC),
            *(file.text(cells, name) for name in ("title", "category")),
            types,
            status_of(words(file.column(cells, "status"))),
            status_of(words(types)).alias("type_status"),
            is_marked(file.column(cells, "cancelled")),
            file.column(cells, "timestamp").is_not_null().alias("has_time"),
        ]
    )
    worth = pl.col("value").fill_null((pl.col("unit_price") * pl.col("quantity").fill_null(1)).round(8))
    # Beside no amount of a sale, a refund's amount is the whole row.
    is_refund = (pl.col("refunded") != 0) & pl.lit(not file.mapping.keys() & {"value", "unit_price"})
    is_negative = pl.col("value", "quantity", "unit_price") < 0
    is_return = pl.any_horizontal(is_negative, pl.col("type_status") == REFUNDED, is_refund).fill_null(False)
    too_large = pl.any_horizontal(pl.col(AMOUNTS).abs() > tables.LARGEST_AMOUNT, worth.abs() > tables.LARGEST_AMOUNT)
    by_type = pl.when(pl.col("type_status").is_in([CANCELLED, UNPAID, FAILED])).then("type_status")
    return rows.with_columns(
        value=pl.when(is_return).then(-worth.fill_null(pl.col("refunded")).abs()).otherwise(worth),
        refunded=pl.when(~is_return).then(pl.col("refunded").abs()),
        status=pl.coalesce(
            pl.when(pl.col("cancelled") & STATUS.ne_missing(REFUNDED)).then(pl.lit(CANCELLED)), by_type, STATUS
        ),
        is_return=is_return,
        bad_amount=pl.any_horizontal(too_large, *unread).fill_null(False),
    ).drop("unit_price", "type_status", "cancelled")
