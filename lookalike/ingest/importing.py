"""Imports files, all of them or none, and takes imports back."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from lookalike.common import InputError, progress
from lookalike.ingest import demo_guard
from lookalike.ingest.log.entries import Entry
from lookalike.ingest.log.import_log import ImportLog
from lookalike.ingest.options import ImportOptions
from lookalike.ingest.reports import ImportReport, Totals
from lookalike.ingest.rows.table_file import TableFile
from lookalike.ingest.staging import Staging, staged_changes
from lookalike.ingest.tables.consent_records import report_yeses
from lookalike.ingest.tables.events.entering import enter_events
from lookalike.ingest.tables.impressions import enter_impressions
from lookalike.ingest.tables.items import account_for_items, enter_items
from lookalike.ingest.tables.opening import check_table, open_table
from lookalike.ingest.tables.users import account_for_users, enter_users
from lookalike.people import identity
from lookalike.store import Dataset, Store, tables

# Users come first, so that an order's email finds the id that they give it.
TABLE_ORDER = ("users", "items", "impressions", "events")


def import_tables(
    store: Store, paths: Mapping[str, Path], options: ImportOptions, *, posted: bool = False
) -> ImportReport:
    """`posted` events are single lines, and not an export that has all of each order."""
    if not paths:
        raise InputError("Give a file to import: events, users, items or impressions.")
    for absent in options.columns.keys() - paths.keys():
        raise InputError(f"Columns are named for {absent}, but no {absent} file is given.")
    if posted:
        options = ImportOptions(columns={"events": {"event_id": "event_id"}})  # which is no guess here
    with staged_changes(store, options.country) as staging:
        log, files = staging.log, {}
        for table, path in paths.items():
            progress.report(f"Opening {table}", 0)
            files[table] = open_table(path, table, options, staging.scratch, [] if posted else log.readings())
            check_table(files[table], log)
        log.begin(datetime.now(UTC), posted)
        _enter(staging, {table: files[table] for table in TABLE_ORDER if table in files}, paths)
        demo_guard.refuse_real_tables(store, staging.old, Dataset(staging.version))
        log.join_posted()
        found = totals(Dataset(staging.version), log)
    return ImportReport(**dict(found), id=log.begun.id, files=[file.report for file in files.values()])


def _enter(staging: Staging, files: dict[str, TableFile], paths: Mapping[str, Path]) -> None:
    """Every file's people are resolved before any table is written, since a later file may join two of them."""
    log, registry, catalogue = staging.log, staging.registry, staging.catalogue
    identity.finish_phones(registry)
    entries = {table: _new_entry(staging, file, _sha256(paths[table])) for table, file in files.items()}
    before, items_before = [registry.people, registry.profiles], catalogue.items
    for table, file in files.items():
        progress.report(f"Importing {table}", 0)
        entry = entries[table]
        if table == "users":
            persons = enter_users(file, log, entry, registry)
        elif table == "items":
            numbers = enter_items(file, log, entry, catalogue)
        elif table == "impressions":
            kept = None if entry.replace or staging.removed else staging.old
            schema = kept.impressions().collect_schema() if kept else tables.IMPRESSIONS
            enter_impressions(file, log, entry, registry, catalogue, schema)
        else:
            enter_events(file, log, entry, registry, catalogue, staging.scratch)
        staging.apply(entry)
        if table == "items":
            account_for_items(file, numbers, items_before, catalogue)
        entry.rows, entry.reading = file.report.rows, None if log.begun.posted else file.reading
    if staging.removed:
        staging.replay()  # a corrected reading stands before later imports
    staging.write({table: (entries[table], file.report) for table, file in files.items()})
    if "users" in files:
        account_for_users(files["users"], persons, before, registry)
    for table, file in files.items():
        report_yeses(file.report, log, entries[table], registry, before[0]["consent"])
    if unasked := registry.never_answered():
        next(iter(files.values())).report.note(
            f"No file gives consent for {unasked:,} in the base. As some have it, these are left out of audiences."
        )


def _new_entry(staging: Staging, file: TableFile, sha256: str) -> Entry:
    """A file that was read otherwise before takes the place of that reading."""
    same = [entry for entry in staging.log.in_force(file.table) if entry.sha256 == sha256]
    corrected = [entry for entry in same if entry.reading and file.corrects(entry.reading)]
    entry = staging.log.add(file.table, file.sheet.name, sha256, file.options.replace)
    if corrected:
        if not entry.replace:
            entry.position, entry.replace = corrected[0].position, corrected[0].replace
        staging.remove(corrected)
        file.report.note("This file was imported before, and read otherwise. This reading replaces that one.")
    return entry


def _sha256(file: Path) -> str:
    with file.expanduser().open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def undo_import(store: Store, import_id: str) -> Totals:
    with staged_changes(store) as staging:
        staging.remove(list(staging.log.find(import_id).files))
        staging.write()
        return totals(Dataset(staging.version), staging.log)


def rebuild_tables(store: Store) -> None:
    """Make the events, impressions and profiles again from the log, without reading the old ones."""
    with staged_changes(store) as staging:
        staging.from_scratch = True
        staging.replay()
        staging.write()


def totals(dataset: Dataset, log: ImportLog) -> Totals:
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
