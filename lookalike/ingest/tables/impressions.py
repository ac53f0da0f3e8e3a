"""Enters an impressions file in the log, and adds it to the stored impressions."""

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.text import SCIENTIFIC, quoted, read_ids, unless
from lookalike.ingest.cells.yes_no import truth, words
from lookalike.ingest.log.entries import Entry
from lookalike.ingest.log.import_log import IMPRESSION_ROWS_FILE
from lookalike.ingest.log.writer import LogWriter
from lookalike.ingest.reports import ALREADY_IMPORTED, FileReport
from lookalike.ingest.rows import skipping
from lookalike.ingest.rows.attributes import read_attributes
from lookalike.ingest.rows.people import read_people
from lookalike.ingest.rows.skipping import NAMES_NOBODY
from lookalike.ingest.rows.table_file import TableFile
from lookalike.ingest.tables.items import ItemCatalogue
from lookalike.ingest.tables.updates import alike
from lookalike.people import FORGOTTEN, IDENTIFIERS, Registry, identity
from lookalike.store import tables


def enter_impressions(
    file: TableFile, log: LogWriter, entry: Entry, registry: Registry, catalogue: ItemCatalogue, stored: pl.Schema
) -> None:
    """The usable rows, in file order."""
    cells = file.sheet.cells.collect()
    rows = identity.screened(registry, read_people(file, cells)).with_columns(
        cells["row"], read_ids(file.column(cells, "item_id")), file.times(cells), _labels(file, cells)
    )
    faults: skipping.Faults = {
        skipping.OVERFLOW: cells["overflow"],
        FORGOTTEN: pl.col("forgotten"),
        skipping.RUINED_ID: pl.col("ruined") | pl.col("item_id").str.contains(SCIENTIFIC),
        "no click label": pl.col("clicked").is_null(),
        skipping.BAD_TIME: file.column(cells, "timestamp").is_not_null() & rows["timestamp"].is_null(),
    }
    rows = skipping.without_faults(file, rows, faults)
    skipping.require_rows(file, entry)
    claims = rows.select(IDENTIFIERS).unique().filter(~NAMES_NOBODY)
    claims = claims.with_columns(identity.resolve(registry, claims))
    rows = rows.join(claims, on=IDENTIFIERS, how="left", nulls_equal=True, maintain_order="left")
    context = read_attributes(file, cells, stored)
    if "event_id" in file.mapping:
        context.append(unless(read_ids(file.column(cells, "event_id")), SCIENTIFIC))
    fixed = rows.with_columns(catalogue.resolve(rows["item_id"])).select(tables.IMPRESSIONS.names())
    log.write(entry, tables.IMPRESSIONS_FILE, fixed.with_columns(column.gather(rows["row"] - 1) for column in context))
    if entry.source:
        log.write(entry, IMPRESSION_ROWS_FILE, rows.select("person", "row"))
    log.write(entry, tables.ITEMS_FILE, fixed.select("item").drop_nulls().unique())


def _labels(file: TableFile, cells: pl.DataFrame) -> pl.Series:
    written = file.text(cells, "clicked")
    said = words(written).set(written.str.starts_with("-").fill_null(False), "negative")
    labels = truth(said)
    unread = (labels.is_null() & said.is_not_null() & ~cells["overflow"]).arg_true()
    if len(unread):
        raise InputError(
            f"The column {file.mapping['clicked']!r} of {file.sheet.name} must say whether each row was clicked, "
            f"as 0 or 1, or true or false; data row {cells['row'][unread[0]]} has {quoted(written[unread[0]])}."
        )
    return labels


def with_new_impressions(stored: pl.DataFrame, incoming: pl.DataFrame, report: FileReport | None) -> pl.DataFrame:
    """The stored rows, then the incoming ones that are not among them."""
    names = dict.fromkeys([*stored.columns, *incoming.columns])
    blank = pl.repeat(None, len(incoming), eager=True)
    old, new = zip(
        *(alike(stored, incoming.get_column(name, default=blank).alias(name)) for name in names), strict=True
    )
    stored, incoming = pl.DataFrame(list(old)), pl.DataFrame(list(new))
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
