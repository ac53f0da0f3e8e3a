"""Enters an events file in the log, with what it says about people and items."""

import hashlib
from pathlib import Path

import polars as pl

from lookalike.errors import InputError
from lookalike.ingest.log import Entry, LogDraft
from lookalike.ingest.numbered import last_said
from lookalike.ingest.roster import IDENTITY, Roster
from lookalike.ingest.source import Source
from lookalike.ingest.tables import answers
from lookalike.ingest.tables.event_rows import COUNTS, WHY_NO_EVENT, latest_moment, stage_events
from lookalike.ingest.tables.items import NO_ITEM, Shelf
from lookalike.store import tables

PART = f"{tables.EVENTS_FOLDER}/000000.parquet"


def enter_events(source: Source, log: LogDraft, entry: Entry, roster: Roster, shelf: Shelf, scratch: Path) -> None:
    """Only the distinct people and items are held in memory."""
    earlier = [other for other in log.in_force("events") if other is not entry]
    rows = stage_events(source, roster, _buyers(log, earlier, roster), scratch)
    posted = log.index.imports[-1].posted
    if not posted:  # nobody is there to mend a posted batch, so its bad rows are only counted
        source.require_rows()
        _require_events(source, rows)
    elif sum(source.report.skipped.values()) == source.report.rows:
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
    log.write(entry, PART, rows.with_columns(batch=entry.number).select(tables.LOGGED_EVENTS.names()))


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
