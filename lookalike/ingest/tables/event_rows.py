"""Reads the rows of an events file: purchases and other events, orders that do not count, and returns."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from lookalike.common import progress
from lookalike.ingest.cells.answers import is_marked, words
from lookalike.ingest.cells.numbers import read_numbers
from lookalike.ingest.cells.text import NOTHING, SCIENTIFIC, as_text, read_ids, unless
from lookalike.ingest.headers import ORDER_TOTAL, plain
from lookalike.ingest.options import Decimal
from lookalike.ingest.roster import IDENTITY, Roster
from lookalike.ingest.source import BAD_AMOUNT, BAD_TIME, NO_TIME, OVERFLOW, RUINED_ID, Faults, Source
from lookalike.ingest.tables.answers import keep_refusals
from lookalike.ingest.tables.event_kinds import CANCELLED, FAILED, PAID, REFUNDED, UNPAID, event_weight, status_of
from lookalike.ingest.tables.items import NO_ITEM, item_ids
from lookalike.people import FORGOTTEN
from lookalike.store import tables

AMOUNTS = ("value", "quantity", "unit_price", "refunded")
ORDER_FIELDS = (*IDENTITY, "country", "timestamp", "time_of_day", "status", "cancelled", "updated_at")
NO_CUSTOMER = "no customer"
RETURN, CANCELLATION, NEVER_PAID = "a return or refund", "a cancelled order", "an order that was not paid"

STATUS, IS_RETURN = pl.col("status"), pl.col("is_return")
COUNTS = ~IS_RETURN & (STATUS.fill_null(PAID) == PAID)
WHY_NO_EVENT = pl.coalesce(
    pl.when(IS_RETURN | (STATUS == REFUNDED)).then(pl.lit(RETURN)),
    pl.when(STATUS == CANCELLED).then(pl.lit(CANCELLATION)),
    pl.when(STATUS.is_in([UNPAID, FAILED])).then(pl.lit(NEVER_PAID)),
)


def stage_events(source: Source, roster: Roster, buyers: pl.LazyFrame | None, folder: Path) -> pl.LazyFrame:
    """The usable rows, typed, with people and items still under their ids.

    `buyers` (order_id, user_id) says whose earlier order a return is about, where the row does not.
    """
    decimal, total = decimal_of(source), source.sheet.cells.select(pl.len()).collect().item()
    parts: list[Path] = []
    for cells in source.batches(with_order_fields(source)):
        parts.append(folder / f"events-{len(parts)}.parquet")
        rows = pl.concat([source.people(cells), typed_rows(source, cells, decimal)], how="horizontal")
        rows = roster.screened(_with_buyers(roster.with_phones(rows, source.reading.country), buyers))
        usable = source.keep(rows, _faults(cells))
        usable.write_parquet(parts[-1], compression="lz4")
        if source.consent:
            keep_refusals(roster, rows.join(usable, "row", "anti"))
        progress.report("Reading events", source.report.rows / total)
    return with_orders_settled(source, pl.scan_parquet(parts, glob=False))


def _faults(cells: pl.DataFrame) -> Faults:
    nobody = pl.all_horizontal(pl.col(IDENTITY).is_null())
    return {
        OVERFLOW: cells["overflow"],
        FORGOTTEN: pl.col("forgotten"),
        RUINED_ID: (nobody & pl.col("ruined")) | pl.col("item_id").str.contains(SCIENTIFIC),
        NO_CUSTOMER: nobody,
        NO_ITEM: pl.col("item_id").is_null() & COUNTS,
        NO_TIME: ~pl.col("has_time"),
        BAD_TIME: pl.col("timestamp").is_null(),
        BAD_AMOUNT: pl.col("bad_amount"),
    }


def _with_buyers(rows: pl.DataFrame, buyers: pl.LazyFrame | None) -> pl.DataFrame:
    nameless = pl.all_horizontal(pl.col(IDENTITY).is_null()) & ~COUNTS
    orders = rows.filter(nameless)["order_id"].drop_nulls()
    if buyers is None or orders.is_empty():
        return rows
    known = buyers.filter(pl.col("order_id").is_in(orders.implode())).unique().collect(engine="streaming")
    known = known.filter(pl.col("order_id").is_unique()).rename({"user_id": "buyer"})
    rows = rows.join(known, "order_id", "left", maintain_order="left")
    return rows.with_columns(user_id=pl.when(nameless).then("buyer").otherwise("user_id")).drop("buyer")


def decimal_of(source: Source) -> Decimal:
    return source.decimal([source.mapping[name] for name in AMOUNTS if name in source.mapping])


def only_takes_back(source: Source) -> bool:
    """A list of refunds needs no more than the orders' numbers or the customers, and a date."""
    if "timestamp" not in source.mapping or not source.mapping.keys() & {"order_id", *IDENTITY}:
        return False
    return not typed_rows(source, source.sheet.sample, decimal_of(source)).select(COUNTS.any()).item()


def typed_rows(source: Source, cells: pl.DataFrame, decimal: Decimal) -> pl.DataFrame:
    """All that the rows say, but for who the people are. A return's value is below zero, or null."""
    written = {name: source.column(cells, name) for name in AMOUNTS}
    numbers = {name: read_numbers(column, decimal) for name, column in written.items()}
    unread = [
        unless(as_text(column), f"{NOTHING}|^NA$").is_not_null() & numbers[name].is_null()
        for name, column in written.items()
        if numbers[name].null_count() > column.null_count()
    ]
    types = source.text(cells, "event_type").str.to_lowercase()
    rows = pl.DataFrame(
        [
            cells["row"],
            item_ids(source, cells),
            source.times(cells),
            source.other_times(cells, "updated_at"),
            *numbers.values(),
            unless(read_ids(source.column(cells, "order_id")), SCIENTIFIC),
            unless(read_ids(source.column(cells, "event_id")), SCIENTIFIC),
            *(source.text(cells, name) for name in ("title", "category")),
            types,
            status_of(words(source.column(cells, "status"))),
            status_of(words(types)).alias("type_status"),
            is_marked(source.column(cells, "cancelled")),
            source.column(cells, "timestamp").is_not_null().alias("has_time"),
        ]
    )
    worth = pl.col("value").fill_null((pl.col("unit_price") * pl.col("quantity").fill_null(1)).round(8))
    # Beside no amount of a sale, a refund's amount is the whole row.
    is_refund = (pl.col("refunded") != 0) & pl.lit(not source.mapping.keys() & {"value", "unit_price"})
    is_return = pl.any_horizontal(pl.col(AMOUNTS[:3]) < 0, pl.col("type_status") == REFUNDED, is_refund).fill_null(
        False
    )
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


def with_orders_settled(source: Source, rows: pl.LazyFrame) -> pl.LazyFrame:
    """What only all of an order's lines together can show. `states_order` marks the lines that make up the order."""
    if plain(source.mapping.get("value", "")) in ORDER_TOTAL:
        rows = _shared_among_lines(rows, "value")
    if "order_id" not in source.mapping:
        return rows.with_columns(states_order=False)
    if "refunded" in source.mapping:
        rows = _shared_among_lines(rows, "refunded")
    moment = pl.coalesce("updated_at", "timestamp")
    followed = rows.filter(IS_RETURN | STATUS.is_in([REFUNDED, CANCELLED])).select("order_id")
    sales = rows.filter(COUNTS).join(followed, "order_id", "semi").group_by("order_id").agg(sold_at=moment.min())
    rows = rows.join(sales.collect(engine="streaming").lazy(), "order_id", "left")
    # In a history of payments, the refund is a row of its own after the sale.
    follows_sale = (STATUS.is_in([REFUNDED, CANCELLED]) & (moment > pl.col("sold_at"))).fill_null(False)
    is_discount = (IS_RETURN & (moment == pl.col("sold_at"))).fill_null(False)
    is_line = ~IS_RETURN & ~follows_sale & ((event_weight() == 1) | ~COUNTS)
    return rows.with_columns(
        is_return=IS_RETURN | follows_sale,
        value=pl.when(follows_sale).then(-pl.col("value").abs()).otherwise("value"),
        status=pl.when(~follows_sale).then(STATUS),
        states_order=pl.col("order_id").is_not_null() & (is_line | is_discount),
    ).drop("sold_at")


def _shared_among_lines(rows: pl.LazyFrame, amount: str) -> pl.LazyFrame:
    """An amount of the whole order that stands on each of its lines counts once."""
    order = ["order_id", "timestamp", amount]
    repeats = (
        rows.drop_nulls("order_id").group_by(order).len("lines").filter(pl.col("lines") > 1).collect(engine="streaming")
    )
    rows = rows.join(repeats.lazy(), order, "left", nulls_equal=True)
    return rows.with_columns(pl.col(amount) / pl.col("lines").fill_null(1)).drop("lines")


def latest_moment(rows: pl.LazyFrame) -> datetime | None:
    """A mistyped year must not make a file the newest for ever."""
    times = pl.col("timestamp", "updated_at")
    past = rows.select(times.filter(times <= datetime.now(UTC)).max()).collect(engine="streaming").row(0)
    return max(filter(None, past), default=None)


def with_order_fields(source: Source) -> pl.LazyFrame:
    """Shops write an order's own fields on its first line only. They are copied to its other lines, and no further."""
    sheet = source.sheet
    if "order_id" not in source.mapping:
        return sheet.cells
    order = sheet.key(source.mapping["order_id"])
    headers = {source.mapping[name] for name in ORDER_FIELDS if name in source.mapping}
    fields = sorted({sheet.key(header) for header in headers} - {order})
    counts = sheet.cells.select(pl.len(), pl.col(fields).count()).collect(engine="streaming").row(0, named=True)
    fields = [field for field in fields if 0 < counts[field] < counts["len"]]
    if not fields:
        return sheet.cells
    # Where the lines of one order name two customers, the order number is no evidence.
    who = [sheet.key(source.mapping[name]) for name in IDENTITY if name in source.mapping]
    lines = sheet.cells.filter(pl.any_horizontal(pl.col(fields).is_null())).select(order)
    orders = sheet.cells.join(lines, on=order, how="semi").group_by(order)
    heads = orders.agg(
        *(pl.col(field).max().alias(f"order_{field}") for field in fields),
        gaps=pl.any_horizontal(pl.col(field).count().is_between(1, pl.len() - 1) for field in fields),
        one_customer=pl.all_horizontal(pl.col(key).min().eq_missing(pl.col(key).max()) for key in who),
    )
    usable = heads.filter("gaps", "one_customer").drop("gaps", "one_customer").collect(engine="streaming")
    joined = sheet.cells.join(usable.lazy(), on=order, how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce(field, f"order_{field}") for field in fields)
