"""Imports files, all of them or none, and takes imports back."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from lookalike.common import InputError, progress
from lookalike.ingest import generated
from lookalike.ingest.draft import Draft, drafting
from lookalike.ingest.log import Entry, Log
from lookalike.ingest.opening import check_source, open_source
from lookalike.ingest.options import ImportOptions
from lookalike.ingest.reports import ImportReport, Totals
from lookalike.ingest.source import Source
from lookalike.ingest.tables import answers, items, users
from lookalike.ingest.tables.events import enter_events
from lookalike.ingest.tables.impressions import enter_impressions
from lookalike.store import Dataset, Store, tables

# Users come first, so that an order's email finds the id that they give it.
TABLE_ORDER = ("users", "items", "impressions", "events")


def import_tables(
    store: Store, files: Mapping[str, Path], options: ImportOptions, *, posted: bool = False
) -> ImportReport:
    """`posted` events are single lines, and not an export that has all of each order."""
    if not files:
        raise InputError("Give a file to import: events, users, items or impressions.")
    for absent in options.columns.keys() - files.keys():
        raise InputError(f"Columns are named for {absent}, but no {absent} file is given.")
    if posted:
        options = ImportOptions(columns={"events": {"event_id": "event_id"}})  # which is no guess here
    with drafting(store, options.country) as draft:
        sources = {}
        for table, file in files.items():
            progress.report(f"Opening {table}", 0)
            sources[table] = open_source(file, table, options, draft.scratch, [] if posted else draft.log.readings())
            check_source(sources[table], draft.log)
        draft.log.begin(datetime.now(UTC), posted)
        _enter(draft, {table: (sources[table], _sha256(files[table])) for table in TABLE_ORDER if table in files})
        generated.refuse_real_tables(store, draft.old, Dataset(draft.version))
        draft.log.join_posted()
        found, import_id = totals(Dataset(draft.version), draft.log), draft.log.index.imports[-1].id
    return ImportReport(**dict(found), id=import_id, files=[source.report for source in sources.values()])


def _enter(draft: Draft, files: dict[str, tuple[Source, str]]) -> None:
    """Every file's people are resolved before any table is written, since a later file may join two of them."""
    log, roster, shelf = draft.log, draft.roster, draft.shelf
    roster.finish_phones()
    entries = {table: _new_entry(draft, *file) for table, file in files.items()}
    before, items_before, persons = [roster.people, roster.profiles], shelf.items, pl.Series(dtype=pl.Int32)
    for table, (source, _) in files.items():
        progress.report(f"Importing {table}", 0)
        entry = entries[table]
        if table == "users":
            persons = users.enter_users(source, log, entry, roster)
        elif table == "items":
            numbers = items.enter_items(source, log, entry, shelf)
        elif table == "impressions":
            kept = draft.old and not entry.replace and not draft.removed
            schema = draft.old.impressions().collect_schema() if draft.old and kept else tables.IMPRESSIONS
            enter_impressions(source, log, entry, roster, shelf, schema)
        else:
            enter_events(source, log, entry, roster, shelf, draft.scratch)
        draft.apply(entry)
        if table == "items":
            items.account_for_items(source, numbers, items_before, shelf)
        entry.rows, entry.reading = source.report.rows, None if log.index.imports[-1].posted else source.reading
    if draft.removed:
        draft.replay()  # a corrected reading stands before later imports
    draft.write({table: (entries[table], source.report) for table, (source, _) in files.items()})
    if "users" in files:
        users.account_for_users(files["users"][0], persons, before, roster)
    for table, (source, _) in files.items():
        answers.report_yeses(source.report, log, entries[table], roster, before[0]["consent"])
    if unasked := roster.never_answered():
        next(iter(files.values()))[0].report.note(
            f"No file gives consent for {unasked:,} in the base. As some have it, these are left out of audiences."
        )


def _new_entry(draft: Draft, source: Source, sha256: str) -> Entry:
    """A file that was read otherwise before takes the place of that reading."""
    same = [entry for entry in draft.log.in_force(source.table) if entry.sha256 == sha256]
    corrected = [entry for entry in same if entry.reading and source.corrects(entry.reading)]
    entry = draft.log.add(source.table, source.sheet.name, sha256, source.options.replace)
    if corrected:
        if not entry.replace:
            entry.position, entry.replace = corrected[0].position, corrected[0].replace
        draft.remove(corrected)
        source.report.note("This file was imported before, and read otherwise. This reading replaces that one.")
    return entry


def _sha256(file: Path) -> str:
    with file.expanduser().open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def undo_import(store: Store, import_id: str) -> Totals:
    with drafting(store) as draft:
        draft.remove(list(draft.log.find(import_id).files))
        draft.write()
        return totals(Dataset(draft.version), draft.log)


def rebuild_tables(store: Store) -> None:
    """Make the events, impressions and profiles again from the log, without reading the old ones."""
    with drafting(store) as draft:
        draft.from_scratch = True
        draft.replay()
        draft.write()


def totals(dataset: Dataset, log: Log) -> Totals:
    times, values = pl.col("timestamp"), pl.col("value")
    total = values.filter(values.abs() <= tables.LARGEST_AMOUNT).sum().round(6)
    events = dataset.events().select(
        events=pl.len(), first_event=times.min(), last_event=times.max(), total_value=total
    )
    return Totals(
        users=dataset.people().select(pl.col("in_base").sum()).collect().item(),
        items=log.index.items,
        impressions=dataset.impressions().select(pl.len()).collect().item(),
        **events.collect(engine="streaming").row(0, named=True),
    )
