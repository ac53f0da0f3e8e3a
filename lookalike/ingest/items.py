"""The items of a workspace while an import changes them."""

import polars as pl

from lookalike.ingest.attributes import read_attributes
from lookalike.ingest.cells.text import SCIENTIFIC, read_ids
from lookalike.ingest.numbered import (
    account,
    appended,
    assigned,
    differing,
    last_said,
)
from lookalike.ingest.source import OVERFLOW, RUINED_ID, Faults, Source
from lookalike.people.ids import numbers_of, with_zeros_restored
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

    def resolve(self, ids: pl.Series) -> pl.Series:
        """The number of each id. New ones are added."""
        ids = with_zeros_restored(ids, self.items["item_id"])
        new = ids.filter(numbers_of(ids, self.items["item_id"]).is_null()).drop_nulls().unique().sort()
        self.items = appended(self.items, new.to_frame("item_id"))
        return numbers_of(ids, self.items["item_id"]).alias("item")


def import_items(source: Source, shelf: Shelf) -> None:
    cells = source.sheet.cells.collect()
    ids = item_ids(source, cells)
    faults: Faults = {OVERFLOW: cells["overflow"], NO_ITEM: ids.is_null(), RUINED_ID: ids.str.contains(SCIENTIFIC)}
    rows = source.keep(pl.DataFrame([cells["row"], ids]), faults)
    source.require_rows()
    known = len(shelf.items)
    numbers = shelf.resolve(rows["item_id"])
    before = shelf.items
    if source.options.replace:
        shelf.items = shelf.items.select(tables.ITEMS.names())
    own = [_described(source, cells, name) for name in ("title", "category") if name in source.mapping]
    own += read_attributes(source, cells, shelf.items.schema)
    updates = last_said(pl.DataFrame([numbers, *(column.gather(rows["row"] - 1) for column in own)]), "item")
    shelf.items = assigned(shelf.items, updates)
    changed = differing(before, shelf.items, updates["item"])
    account(source.report, len(rows), updates["item"] >= known, changed, "repeats an item in this file")


def _described(source: Source, cells: pl.DataFrame, name: str) -> pl.Series:
    column = source.column(cells, name)
    return column if name == "category" and column.dtype == pl.List(pl.String) else source.text(cells, name)
