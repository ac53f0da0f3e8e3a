"""Enters an events file in the log, with what it says about people and items."""

import hashlib
from pathlib import Path

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.log import Entry, LogDraft
from lookalike.ingest.numbered import last_said
from lookalike.ingest.roster import IDENTITY, Roster
from lookalike.ingest.source import Source
from lookalike.ingest.tables import answers
from lookalike.ingest.tables.event_kinds import REFUNDED
from lookalike.ingest.tables.event_rows import COUNTS, IS_RETURN, STATUS, WHY_NO_EVENT, latest_moment, stage_events
from lookalike.ingest.tables.items import NO_ITEM, Shelf
from lookalike.store import tables

PART = f"{tables.EVENTS_FOLDER}/000000.parquet"
FEWEST_MENDED = 10  # rows; fewer may agree with another file's by chance


def enter_events(source: Source, log: LogDraft, entry: Entry, roster: Roster, shelf: Shelf, scratch: Path) -> None:
    """Only the distinct people and items are held in memory."""
    earlier = [other for other in log.in_force("events") if other is not entry]
    rows = stage_events(source, roster, _buyers(log, earlier, roster), scratch)
    posted = log.index.imports[-1].posted
    if not posted:  # nobody is there to mend a posted batch, so its bad rows are only counted
        source.require_rows()
        _require_events(source, rows)
    if sum(source.report.skipped.values()) == source.report.rows:
        return
    for reason, count in rows.group_by(reason=WHY_NO_EVENT).len().drop_nulls().sort("reason").collect().rows():
        source.report.skip(reason, count)
    entry.ends_at = source.options.exported_at or latest_moment(rows)
    known_by = [name for name in IDENTITY if rows.select(pl.col(name).count()).collect(engine="streaming").item()]
    people, items = _people(source, log, entry, roster, rows, known_by), _items(source, log, entry, shelf, rows)
    rows = rows.join(people.lazy(), on=known_by, how="left", nulls_equal=True).join(items.lazy(), "item_id", "left")
    if posted:
        rows = rows.with_columns(pl.col("states_order") & ~COUNTS)  # an order's lines may be posted one by one
    elif "order_id" in source.mapping:
        rows = _as_next_part(log, entry, earlier, rows)
    rows = _as_returns(log, earlier, rows)
    log.write(entry, PART, rows.with_columns(batch=entry.number).select(tables.LOGGED_EVENTS.names()))
    if not posted:
        _find_mended(source, log, entry)


def _require_events(source: Source, rows: pl.LazyFrame) -> None:
    """A file of only refunds is fine, unless its sales were lost on the way or it is to replace the table."""
    is_needed = source.options.replace or NO_ITEM in source.report.skipped
    if is_needed and not rows.select(COUNTS.any()).collect(engine="streaming").item():
        raise InputError(f"No row of {source.sheet.name} is a sale or another event with an item. Check the columns.")


def _logged(log: LogDraft, entries: list[Entry], *columns: str) -> pl.LazyFrame | None:
    parts = [part for entry in entries for part in log.event_parts(entry)]
    return pl.concat(pl.scan_parquet(part, glob=False).select(columns) for part in parts) if parts else None


def _buyers(log: LogDraft, earlier: list[Entry], roster: Roster) -> pl.LazyFrame | None:
    if (orders := _logged(log, earlier, "order_id", "person")) is None:
        return None
    ids = roster.people.lazy().select("person", pl.col("user_id").gather(pl.coalesce("merged_into", "person")))
    return orders.join(ids, "person").drop("person")


def _as_next_part(log: LogDraft, entry: Entry, earlier: list[Entry], rows: pl.LazyFrame) -> pl.LazyFrame:
    """An export that was split into files may be cut within an order. The rest of it replaces nothing."""
    order, place = pl.col("order_id"), pl.col("row")
    first, last = rows.select(first=order.min_by(place), last=order.max_by(place)).collect(engine="streaming").row(0)
    entry.last_order = last and _digest(last)
    cut = [other for other in earlier[-1:] if first and first != last and other.last_order == _digest(first)]
    if (before := _logged(log, cut, "order_id", "timestamp", "item")) is None:
        return rows
    old, new = (lines.filter(order == first).select("timestamp", "item").collect() for lines in (before, rows))
    if set(old["timestamp"]) != set(new["timestamp"]) or set(old["item"]) & set(new["item"]):
        return rows
    return rows.with_columns(pl.col("states_order") & order.ne_missing(first))


def _as_returns(log: LogDraft, earlier: list[Entry], rows: pl.LazyFrame) -> pl.LazyFrame:
    """In a file without sales, a refunded row that is dated after its sale says how much came back."""
    sales = _logged(log, earlier, "person", "order_id", "item", "timestamp", "value")
    if sales is None or rows.select(COUNTS.any()).collect(engine="streaming").item():
        return rows
    order, when = pl.col("order_id"), pl.col("timestamp")
    sales = sales.filter(pl.col("value") > 0).join(rows, "person", "semi")
    by_order, by_item = (
        sales.group_by("person", key).agg(when.max().alias(f"{key}_sold")).collect(engine="streaming").lazy()
        for key in ("order_id", "item")
    )
    rows = rows.join(by_order, ["person", "order_id"], "left").join(by_item, ["person", "item"], "left")
    sold_at = pl.when(order.is_null()).then("item_sold").otherwise("order_id_sold")
    # Within a day, it is the sale's own row, exported again with a rounder time or in another zone.
    is_later = when >= sold_at + pl.duration(days=1)
    came_back = (~IS_RETURN & (STATUS == REFUNDED) & is_later & (pl.col("value") > 0)).fill_null(False)
    return rows.with_columns(
        is_return=IS_RETURN | came_back,
        value=pl.when(came_back).then(-pl.col("value")).otherwise("value"),
        states_order=pl.col("states_order") & ~came_back,
    )


def _find_mended(source: Source, log: LogDraft, entry: Entry) -> None:
    """Without order numbers, a file that comes again with only its amounts corrected would count twice."""
    if source.report.rows < FEWEST_MENDED or "order_id" in source.mapping:
        return

    def digests(other: Entry) -> tuple[int, int, int]:
        facts = ("person", "item", "timestamp", "event_type", "order_id", "status", "is_return")
        rows = pl.scan_parquet(log.event_parts(other), glob=False)
        found = rows.select(
            events=pl.struct(facts).hash().sum(),
            amounts=pl.struct(*facts, "value", "quantity").hash().sum(),
            priced=pl.col("value").count(),
        )
        return found.collect(engine="streaming").row(0)

    alike = [each for each in log.entries() if each.table == "events" and each.rows == source.report.rows]
    for other in (each for each in alike if each.reading and each.position < entry.position):
        (events, amounts, priced), old = digests(entry), digests(other)
        if events == old[0] and amounts != old[1] and priced >= old[2]:
            entry.mends.append(other.number)
    if entry.mends:
        source.report.note("These events were imported before, with other amounts. This file replaces that one.")


def _digest(order_id: str) -> str:
    return hashlib.sha256(order_id.encode()).hexdigest()[:16]


def _people(
    source: Source, log: LogDraft, entry: Entry, roster: Roster, rows: pl.LazyFrame, known_by: list[str]
) -> pl.DataFrame:
    details = known_by + ["country"] * ("country" in source.mapping) + ["answer", "answered_at"] * bool(source.consent)
    if details == ["user_id"]:
        claims = rows.select(details).unique().collect(engine="streaming")
    else:  # in the order of time, since the latest word on a detail counts
        claims = rows.group_by(details).agg(pl.col("timestamp", "row").max()).collect(engine="streaming")
        claims = claims.sort("timestamp", "row")
    claims = claims.with_columns(pl.lit(None, pl.String).alias(name) for name in IDENTITY if name not in known_by)
    claims = claims.with_columns(roster.resolve(claims))
    if known_by != ["user_id"]:
        log.write(entry, tables.PEOPLE_FILE, last_said(claims.select("person", "email", "phone"), "person"))
    if "country" in details:
        log.write(entry, tables.PROFILES_FILE, last_said(claims.select("person", "country"), "person"))
    if source.consent:
        answers.enter_answers(log, entry, roster, claims)
    found = claims.select(*known_by, "person")
    return found if details == known_by else found.unique(known_by)


def _items(source: Source, log: LogDraft, entry: Entry, shelf: Shelf, rows: pl.LazyFrame) -> pl.DataFrame:
    described = [name for name in ("title", "category") if name in source.mapping]
    counted = rows.drop_nulls("item_id").group_by("item_id", *described).agg(pl.len(), counts=COUNTS.any())
    seen = counted.collect(engine="streaming").sort("len", "item_id", *described)
    seen = seen.with_columns(shelf.resolve(seen["item_id"]))
    log.write(entry, tables.ITEMS_FILE, last_said(seen.filter("counts").select("item", *described), "item"))
    return seen.select("item_id", "item").unique()
