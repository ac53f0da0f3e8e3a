"""Where the next sync starts: a little before the greatest value of the cursor column."""

import math
from datetime import UTC, datetime, timedelta

import polars as pl

from lookalike.common import InputError

# A transaction may commit a while after it stamped its rows.
OVERLAP = timedelta(minutes=10)
ZONES_APART = timedelta(hours=26)
ISO_TIME = r"^\d{4}-\d\d-\d\d($|[ T]\d\d:\d\d)"
HAS_OFFSET = r":.*[+-](0[1-9]|1\d|00:?[1-9])"


def check_cursor(rows: pl.LazyFrame, name: str) -> None:
    kind = rows.collect_schema()[name]
    is_iso = kind == pl.String and rows.select(pl.nth(_place(rows, name)).str.contains(ISO_TIME).all()).collect().item()
    if not (kind.is_numeric() or kind in (pl.Date, pl.Datetime, pl.Null) or is_iso):
        raise InputError(f"The cursor {name!r} must hold numbers, or times such as 2025-01-31 09:30:00.")


def next_start(rows: pl.LazyFrame, name: str) -> str | None:
    """As a literal of SQL. It is made from a number or a time, and never from a cell's text."""
    check_cursor(rows, name)
    kind, cells, overlap = rows.collect_schema()[name], pl.nth(_place(rows, name)), OVERLAP
    if kind.is_numeric():
        greatest = rows.select(cells.filter(cells.is_finite()).max()).collect(engine="streaming").item()
        return None if greatest is None else str(math.floor(greatest))
    if kind == pl.String:
        # Text is compared as text, whatever its offsets.
        overlap = ZONES_APART if rows.select(cells.str.contains(HAS_OFFSET).any()).collect().item() else OVERLAP
        minutes = (cells + " 00:00").str.head(16).str.replace("T", " ")
        cells = minutes.str.to_datetime("%Y-%m-%d %H:%M", strict=False)
    has_zone = isinstance(kind, pl.Datetime) and kind.time_zone
    times = cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None) if has_zone else cells.cast(pl.Datetime)
    # One row that is dated in the future must not hide all that come before then.
    latest = datetime.now(UTC).replace(tzinfo=None) + (OVERLAP if has_zone else timedelta(hours=14))
    greatest = rows.select(times.filter(times.is_between(datetime(1900, 1, 1), latest)).max()).collect().item()
    if greatest is None:
        return None
    start = greatest - overlap
    return f"'{start:%Y-%m-%d}'" if kind == pl.Date else f"'{start:%Y-%m-%d %H:%M:%S}{'+00:00' if has_zone else ''}'"


def _place(rows: pl.LazyFrame, name: str) -> int:
    """A name could be taken for a pattern."""
    return rows.collect_schema().names().index(name)
