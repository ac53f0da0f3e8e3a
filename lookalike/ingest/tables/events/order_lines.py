"""What only the lines of an order together can show."""

import polars as pl

from lookalike.ingest.cells.event_kinds import CANCELLED, REFUNDED, event_weight
from lookalike.ingest.columns.order_columns import is_order_total
from lookalike.ingest.rows.table_file import TableFile
from lookalike.ingest.tables.events.typed_rows import COUNTS, IS_RETURN, STATUS
from lookalike.people import IDENTIFIERS

ORDER_FIELDS = (
    *IDENTIFIERS,
    *("country", "timestamp", "time_of_day", "time_zone", "updated_at", "currency"),
    *("status", "payment_status", "paid", "cancelled"),
)


def with_order_fields(file: TableFile) -> pl.LazyFrame:
    """Shops write an order's own fields on its first line only. They are copied to its other lines, and no further."""
    sheet = file.sheet
    if "order_id" not in file.mapping:
        return sheet.cells
    order = sheet.key(file.mapping["order_id"])
    headers = {file.mapping[name] for name in ORDER_FIELDS if name in file.mapping}
    fields = sorted({sheet.key(header) for header in headers} - {order})
    counts = sheet.cells.select(pl.len(), pl.col(fields).count()).collect(engine="streaming").row(0, named=True)
    fields = [field for field in fields if 0 < counts[field] < counts["len"]]
    if not fields:
        return sheet.cells
    # Where the lines of one order name two customers, the order number is no evidence.
    who = [sheet.key(file.mapping[name]) for name in IDENTIFIERS if name in file.mapping]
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


def heads_of_orders(rows: pl.LazyFrame) -> pl.Series:
    """The rows without an item that give their order's total above or below its lines, and are no line themselves."""
    value, row, kind = pl.col("value"), pl.col("row"), pl.col("event_type")
    moment = pl.struct(*IDENTIFIERS, pl.col("timestamp").dt.truncate("1m")).hash()
    order = pl.when(pl.col("order_id").is_null()).then(moment).otherwise(pl.col("order_id").hash())
    rows = rows.filter(COUNTS).with_columns(order=order)
    bare = rows.filter(pl.col("item_id").is_null()).select(
        "order", "order_id", "row", "value", "quantity", "event_type"
    )
    if (found := bare.collect(engine="streaming")).is_empty():
        return found["row"]
    lines = rows.filter(pl.col("item_id").is_not_null(), event_weight() == 1).join(found.lazy(), "order", "semi")
    sums = lines.group_by("order").agg(worth=value.sum(), first=row.min(), kind=kind.min()).collect(engine="streaming")
    more = (value - pl.col("worth")).round(2)
    # A total may include shipping, but only an order's number shows that a larger amount is no sale of its own.
    is_above = (more > 0) & (row < pl.col("first")) & pl.col("order_id").is_not_null()
    is_total = pl.col("quantity").is_null() & ((more == 0) | is_above)
    is_other_event = kind != pl.col("kind")  # such as "Placed Order" beside "Ordered Product"
    return found.join(sums, "order").filter(is_total | is_other_event, pl.col("worth") > 0)["row"]


def with_orders_settled(file: TableFile, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Shares out an order's amounts, and finds refunds that follow it. `states_order` marks its own lines."""
    if is_order_total(file.sheet, file.mapping.get("value", "")):
        rows = _shared_among_lines(rows, "value")
    if "order_id" not in file.mapping:
        return rows.with_columns(states_order=False)
    if "refunded" in file.mapping or "charged_back" in file.mapping:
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
