"""Reads an events file in batches, and sets aside the rows that show no interest."""

from pathlib import Path

import polars as pl

from lookalike import progress
from lookalike.ingest.cells.answers import is_marked, words
from lookalike.ingest.cells.numbers import read_numbers
from lookalike.ingest.cells.text import NOTHING, SCIENTIFIC, as_text, read_ids, unless
from lookalike.ingest.headers import ORDER_TOTAL, plain
from lookalike.ingest.items import NO_ITEM, item_ids
from lookalike.ingest.options import Decimal
from lookalike.ingest.roster import IDENTITY, Roster
from lookalike.ingest.source import NO_CUSTOMER, OVERFLOW, RUINED_ID, Faults, Source, decimal_of
from lookalike.people.blocklist import FORGOTTEN

AMOUNTS = ("value", "quantity", "unit_price")
ORDER_FIELDS = (*IDENTITY, "country", "timestamp", "time_of_day", "status", "cancelled")
RETURNED = (
    r"^(wc |order |payment |fully )?(refund(ed)?|return(ed)?|chargeback)( order| by .*)?$"
    r"|^(retour|(zu)?(rück)?erstattet|rembours|reembols|devuel|rimbors|terugbetaald)"
)
CANCELLED = (
    r"^(wc |order |payment )?(cancel\w*|void(ed)?|failed|expired|declined|trash)( order| by .*)?$"
    r"|^(storn|annul|anulad|geannuleerd|fehlgeschlagen|abgebrochen|échou|fallid|fallit|mislukt)"
)


def stage_events(source: Source, roster: Roster, folder: Path) -> pl.LazyFrame:
    """The usable rows, typed, with people and items still under their ids."""
    amounts = [source.mapping[name] for name in AMOUNTS if name in source.mapping]
    decimal = decimal_of(source.sheet, amounts, source.options.decimal)
    total = source.sheet.cells.select(pl.len()).collect().item()
    parts: list[Path] = []
    for cells in source.batches(_with_order_fields(source)):
        parts.append(folder / f"events-{len(parts)}.parquet")
        _usable_rows(source, roster, cells, decimal).write_parquet(parts[-1], compression="lz4")
        progress.report("Reading events", source.report.rows / total)
    source.require_rows()
    rows = pl.scan_parquet(parts, glob=False)
    return _with_totals_shared(rows) if plain(source.mapping.get("value", "")) in ORDER_TOTAL else rows


def _with_totals_shared(rows: pl.LazyFrame) -> pl.LazyFrame:
    """An order's total that stands on each of its lines is spent once."""
    order = ["order_id", "timestamp", "value"]
    repeats = rows.group_by(order).len("lines").filter(pl.col("lines") > 1).collect(engine="streaming")
    rows = rows.join(repeats.lazy(), order, "left")
    return rows.with_columns(pl.col("value") / pl.col("lines").fill_null(1)).drop("lines")


def _with_order_fields(source: Source) -> pl.LazyFrame:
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


def _usable_rows(source: Source, roster: Roster, cells: pl.DataFrame, decimal: Decimal) -> pl.DataFrame:
    written = {name: source.column(cells, name) for name in AMOUNTS}
    numbers = {name: read_numbers(column, decimal) for name, column in written.items()}
    unread = [
        unless(as_text(column), f"{NOTHING}|^NA$").is_not_null() & numbers[name].is_null()
        for name, column in written.items()
        if numbers[name].null_count() > column.null_count()
    ]
    rows = roster.screened(roster.with_phones(source.people(cells))).with_columns(
        cells["row"],
        item_ids(source, cells),
        source.times(cells),
        *numbers.values(),
        read_ids(source.column(cells, "order_id")),
        unless(read_ids(source.column(cells, "event_id")), SCIENTIFIC),
        *(source.text(cells, name) for name in ("title", "category")),
        source.text(cells, "event_type").str.to_lowercase(),
    )
    states = words(source.column(cells, "status")), words(rows["event_type"])
    nobody = pl.all_horizontal(pl.col(IDENTITY).is_null())
    faults: Faults = {
        OVERFLOW: cells["overflow"],
        FORGOTTEN: pl.col("forgotten"),
        RUINED_ID: (nobody & pl.col("ruined")) | pl.col("item_id").str.contains(SCIENTIFIC),
        NO_CUSTOMER: nobody,
        "a return or refund": pl.any_horizontal(pl.col(AMOUNTS) < 0, *(said.str.contains(RETURNED) for said in states)),
        "a cancelled order": pl.any_horizontal(
            is_marked(source.column(cells, "cancelled")), *(said.str.contains(CANCELLED) for said in states)
        ),
        NO_ITEM: pl.col("item_id").is_null(),
        "no time": source.column(cells, "timestamp").is_null(),
        "a time that cannot be read": pl.col("timestamp").is_null(),
        "an amount that cannot be read": pl.any_horizontal(False, *unread),
    }
    worth = pl.col("value").fill_null((pl.col("unit_price") * pl.col("quantity").fill_null(1)).round(8))
    return source.keep(rows, faults).with_columns(worth).drop("unit_price", "ruined", "forgotten")
