"""Imports impressions, and reads rows like them for a click model to score."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.attributes import alike, attribute_names, read_as, read_attributes
from lookalike.ingest.cells.answers import truth, words
from lookalike.ingest.cells.text import NOTHING, SCIENTIFIC, quoted, read_ids, unless
from lookalike.ingest.log import Entry, Log, LogDraft
from lookalike.ingest.opening import open_source
from lookalike.ingest.options import ImportOptions
from lookalike.ingest.reports import ALREADY_IMPORTED, FileReport
from lookalike.ingest.roster import IDENTITY, Roster
from lookalike.ingest.source import BAD_TIME, OVERFLOW, RUINED_ID, Faults, Source
from lookalike.ingest.tables.items import Shelf
from lookalike.people import FORGOTTEN, contact_keys, numbers_of, owners, secret_of, with_zeros_restored
from lookalike.store import Dataset, Store, tables


def enter_impressions(
    source: Source, log: LogDraft, entry: Entry, roster: Roster, shelf: Shelf, stored: pl.Schema
) -> None:
    """The usable rows, in file order."""
    cells = source.sheet.cells.collect()
    rows = roster.screened(source.people(cells)).with_columns(
        cells["row"], read_ids(source.column(cells, "item_id")), source.times(cells), _labels(source, cells)
    )
    faults: Faults = {
        OVERFLOW: cells["overflow"],
        FORGOTTEN: pl.col("forgotten"),
        RUINED_ID: pl.col("ruined") | pl.col("item_id").str.contains(SCIENTIFIC),
        "no click label": pl.col("clicked").is_null(),
        BAD_TIME: source.column(cells, "timestamp").is_not_null() & rows["timestamp"].is_null(),
    }
    rows = source.keep(rows, faults)
    source.require_rows()
    claims = rows.select(IDENTITY).unique().filter(pl.any_horizontal(pl.all().is_not_null()))
    claims = claims.with_columns(roster.resolve(claims))
    rows = rows.join(claims, on=IDENTITY, how="left", nulls_equal=True, maintain_order="left")
    context = read_attributes(source, cells, stored)
    if "event_id" in source.mapping:
        context.append(unless(read_ids(source.column(cells, "event_id")), SCIENTIFIC))
    fixed = rows.with_columns(shelf.resolve(rows["item_id"])).select(tables.IMPRESSIONS.names())
    log.write(entry, tables.IMPRESSIONS_FILE, fixed.with_columns(column.gather(rows["row"] - 1) for column in context))
    log.write(entry, tables.ITEMS_FILE, fixed.select("item").drop_nulls().unique())


def _labels(source: Source, cells: pl.DataFrame) -> pl.Series:
    written = source.text(cells, "clicked")
    said = words(written).set(written.str.starts_with("-").fill_null(False), "negative")
    labels = truth(said)
    unread = (labels.is_null() & said.is_not_null() & ~cells["overflow"]).arg_true()
    if len(unread):
        raise InputError(
            f"The column {source.mapping['clicked']!r} of {source.sheet.name} must say whether each row was clicked, "
            f"as 0 or 1, or true or false; data row {cells['row'][unread[0]]} has {quoted(written[unread[0]])}."
        )
    return labels


def with_new_impressions(stored: pl.DataFrame, incoming: pl.DataFrame, report: FileReport | None) -> pl.DataFrame:
    """The stored rows, then the incoming ones that are not among them."""
    old, new = [], []
    for name in dict.fromkeys([*stored.columns, *incoming.columns]):
        sides = (rows.get_column(name, default=pl.repeat(None, len(rows), eager=True)) for rows in (stored, incoming))
        before, after = alike(*sides)
        old.append(before.alias(name))
        new.append(after.alias(name))
    stored, incoming = pl.DataFrame(old), pl.DataFrame(new)
    read = len(incoming)
    if "event_id" in incoming.columns:
        incoming = incoming.filter(pl.col("event_id").is_null() | pl.col("event_id").is_first_distinct())
    distinct = len(incoming)
    if not stored.is_empty():
        unseen = _copies(incoming).with_row_index().join(_copies(stored), on=["digest", "nth"], how="anti")
        incoming = incoming[unseen["index"].sort()]
    if report:
        report.added = len(incoming)
        report.skip("repeats an event id in this file", read - distinct)
        report.skip(ALREADY_IMPORTED, distinct - len(incoming))
    return pl.concat([stored, incoming])


def _copies(rows: pl.DataFrame) -> pl.DataFrame:
    """What tells each row from all others: a digest of its id or else its cells, and which copy it is."""
    digests = rows.hash_rows()
    if "event_id" in rows.columns:
        digests = digests.zip_with(rows["event_id"].is_null(), rows["event_id"].hash())
    return digests.to_frame("digest").with_columns(nth=pl.int_range(pl.len()).over("digest"))


def read_unlabelled(
    store: Store, dataset: Dataset, file: Path, options: ImportOptions, schema: pl.Schema, needed: Collection[str] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every row of a file, in order, twice: as it was written, and as impressions are stored but without `clicked`.

    The context columns are those of `schema` that the file has.
    Unknown people and items, and cells that do not fit their column's type, are null.
    """
    with store.draft("scratch") as scratch:
        source = open_source(file, "impressions", options, scratch.path, Log.current(store).readings())
        sheet, cells = source.sheet, source.sheet.cells.collect()
        for column in needed:
            if column not in source.mapping and not (column == "user_id" and "email" in source.mapping):
                fix = f"Name it with --column impressions.{column}=HEADER."
                raise InputError(f"{sheet.name} has no column for {column}, which the model needs. {fix}")
        if cells["overflow"].any():
            raise InputError(f"Data row {cells.filter('overflow')['row'][0]} of {sheet.name} has {OVERFLOW}. Mend it.")
        items = dataset.items().select("item_id").collect().to_series()
        ids = with_zeros_restored(read_ids(source.column(cells, "item_id")), items)
        persons = _known_persons(source.people(cells), dataset, secret_of(store))
        context = [
            read_as(cells[sheet.key(header)], schema[name], source).alias(name)
            for name, header in attribute_names(source, schema).items()
            if name in schema
        ]
        times = source.times(cells)
        for row in cells["row"].filter(
            times.is_null() & unless(source.text(cells, "timestamp"), NOTHING).is_not_null()
        ):
            raise InputError(f"Data row {row} of {sheet.name} has a time that cannot be read. Mend or clear it.")
        typed = pl.DataFrame([persons, numbers_of(ids, items).alias("item"), times, *context])
    return pl.DataFrame([cells[sheet.key(header)].alias(header) for header in sheet.headers]), typed


def _known_persons(rows: pl.DataFrame, dataset: Dataset, secret: str) -> pl.Series:
    people = dataset.people().select("user_id", person=pl.coalesce("merged_into", "person")).collect()
    ids = with_zeros_restored(rows["user_id"], people["user_id"])
    persons = people["person"].gather(numbers_of(ids, people["user_id"]))
    emails = rows["email"].set(ids.is_not_null(), None)
    if not emails.count():
        return persons
    known = owners(dataset.contact_keys().collect(), "email").group_by("key").min()
    return persons.fill_null(known["person"].gather(numbers_of(contact_keys(emails, secret), known["key"])))
