"""The items of a workspace while an import changes them, and an items file's entry in the log."""

import polars as pl

from lookalike.ingest.attributes import read_attributes
from lookalike.ingest.cells.text import SCIENTIFIC, read_ids
from lookalike.ingest.log import Entry, Log, LogDraft
from lookalike.ingest.numbered import (
    account,
    appended,
    assigned,
    differing,
    last_said,
)
from lookalike.ingest.source import OVERFLOW, RUINED_ID, Faults, Source
from lookalike.people import numbers_of, with_zeros_restored
from lookalike.store import Dataset, tables

NO_ITEM = "no item"


def item_ids(source: Source, cells: pl.DataFrame) -> pl.Series:
    """A product without a code is known by its name. A free-text description is no name, where codes exist."""
    ids = read_ids(source.column(cells, "item_id"))
    if "item_id" in source.mapping and source.mapping.get("title", "").casefold() == "description":
        return ids
    return ids.fill_null(read_ids(source.column(cells, "title")))


class Shelf:
    def __init__(self, dataset: Dataset | None) -> None:
        self.items = dataset.items().collect() if dataset else tables.ITEMS.to_frame()

    def clear(self) -> None:
        """Only the numbers stay."""
        self.items = self.items.select(tables.ITEMS.names())

    def resolve(self, ids: pl.Series) -> pl.Series:
        """The number of each id. New ones are added."""
        ids = with_zeros_restored(ids, self.items["item_id"])
        new = ids.filter(numbers_of(ids, self.items["item_id"]).is_null()).drop_nulls().unique().sort()
        self.items = appended(self.items, new.to_frame("item_id"))
        return numbers_of(ids, self.items["item_id"]).alias("item")


def enter_items(source: Source, log: LogDraft, entry: Entry, shelf: Shelf) -> pl.Series:
    """Returns the item of each usable row."""
    cells = source.sheet.cells.collect()
    ids = item_ids(source, cells)
    faults: Faults = {OVERFLOW: cells["overflow"], NO_ITEM: ids.is_null(), RUINED_ID: ids.str.contains(SCIENTIFIC)}
    rows = source.keep(pl.DataFrame([cells["row"], ids]), faults)
    source.require_rows()
    numbers = shelf.resolve(rows["item_id"])
    own = [_described(source, cells, name) for name in ("title", "category") if name in source.mapping]
    own += read_attributes(source, cells, tables.ITEMS if entry.replace else shelf.items.schema)
    described = pl.DataFrame([numbers, *(column.gather(rows["row"] - 1) for column in own)])
    log.write(entry, tables.ITEMS_FILE, last_said(described, "item"))
    return numbers


def apply_items(log: Log, entry: Entry, shelf: Shelf) -> None:
    """What an entry says about items. Orders only fill gaps."""
    if entry.table == "items" and entry.replace:
        shelf.clear()
    if (rows := log.read(entry, tables.ITEMS_FILE)) is not None:
        shelf.items = assigned(shelf.items, last_said(rows, "item"), gaps_only=entry.table == "events")


def account_for_items(source: Source, rows: pl.Series, before: pl.DataFrame, shelf: Shelf) -> None:
    known = rows.filter(rows < len(before)).unique()
    changed = differing(before, shelf.items, known)
    account(source.report, len(rows), rows.n_unique() - len(known), changed, "repeats an item in this file")


def _described(source: Source, cells: pl.DataFrame, name: str) -> pl.Series:
    column = source.column(cells, name)
    return column if name == "category" and column.dtype == pl.List(pl.String) else source.text(cells, name)
