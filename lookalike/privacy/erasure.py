"""Forgets people everywhere in a workspace. Running it again finishes what an interrupted run began."""

import shutil
from pathlib import Path

import polars as pl
from sqlalchemy import delete, select

from lookalike import outputs, progress
from lookalike.ctr.revision import erase_everywhere
from lookalike.delivery import opt_outs, removals
from lookalike.errors import InputError, is_full_disk
from lookalike.ingest import inbox
from lookalike.privacy import erased_tables
from lookalike.privacy.choices import ChoiceOptions, ChoiceReport, read_choice, require_named_ids
from lookalike.scoring import models
from lookalike.scoring.revision import drop_reports
from lookalike.store import Store, Version, tables, uploads
from lookalike.store.catalog import AudienceRow, SeedModelRow, SeedRow
from lookalike.store.queue import Queue

STAGE = "Erasing"
SURE_LENGTH = 5


class ForgetReport(ChoiceReport):
    removal_files: list[Path]
    """One or more for each platform that received any of these people."""


def forget(store: Store, file: Path, folder: Path | None, options: ChoiceOptions) -> ForgetReport:
    folder, queue = folder or removals.folder_beside(store, file), Queue(store)
    progress.report(STAGE, 0)
    take_in_posted_events(store)
    report = erase_from_tables(store, file, folder, options)
    catch_up(store)  # the slow part, while others can still work
    progress.report(STAGE, 0.8)
    with store.alone():
        catch_up(store)  # a first training may have ended meanwhile
        inbox.discard_drafts(store)
        dataset = store.dataset()
        erased = pl.concat([pl.Series(dataset.erased), opt_outs.erased_strangers(dataset)])
        removals.write_removals(store, removals.rows_sent(store, erased), folder)
        scrub_lists(store, erased)
        erase_everywhere(store)
        drop_reports(store)
        with store.transaction() as session:
            session.execute(delete(SeedModelRow))
        store.sweep(even_in_use=("data", "model", "seed-model"))
        unfinished = queue.unfinished()
        uploads.discard(store, unfinished, everything=True)
        if count := len([kept for kept in store.files.glob("*") if kept not in file.resolve().parents]):
            report.notes.append(f"{count} uploaded file(s) wait for a job. They are screened when read, then deleted.")
    store.compact()
    # The list goes last, since an interrupted run needs it again.
    if file.resolve().is_relative_to(store.files):
        shutil.rmtree(file.resolve().parent, ignore_errors=True)
    progress.report(STAGE, 1)
    return ForgetReport(**dict(report), removal_files=removals.take_unreported(store))


def erase_from_tables(store: Store, file: Path, folder: Path, options: ChoiceOptions) -> ChoiceReport:
    with store.lock("data"):
        old = store.dataset()
        choice = read_choice(store, old, file, options)
        matches = choice.matches
        require_named_ids(matches)
        records = erased_tables.records_of(old, matches)
        strangers = opt_outs.kept(old).filter(opt_outs.IS_STRANGER, choice.preview.strangers > 0)
        if removals.rows_sent(store, pl.concat([records["person"], strangers["person"]])):
            outputs.folder_for(folder)
        discard_jobs_quoting(store, erased_tables.details_of(matches, records))
        erased_tables.erase(store, old, matches, records)
    return choice.report_of_certain("They were suppressed, not erased.")


def discard_jobs_quoting(store: Store, details: list[pl.Series]) -> None:
    """An error that format 1 stored may quote a cell. Other failures stay in sight."""
    queue = Queue(store)
    if not (failed := [job for job in queue.recent(10**6) if job.error]):
        return
    cells = pl.concat(details).drop_nulls().str.strip_prefix("+")
    # A short id is only looked for in quotes, since any count or word could equal it.
    quotes = pl.concat([cells.filter(cells.str.len_chars() >= SURE_LENGTH), "'" + cells + "'"])
    errors = pl.Series([job.error for job in failed])
    quoting = errors.str.contains_any(quotes.to_list(), ascii_case_insensitive=True)
    if ids := [job.id for job, quotes_one in zip(failed, quoting, strict=True) if quotes_one]:
        queue.client.delete_workflows(ids)


def catch_up(store: Store) -> None:
    take_in_posted_events(store)
    if models.is_trained(store):
        models.current(store)


def take_in_posted_events(store: Store) -> None:
    """So that none wait in the inbox. Events that cannot be used are dropped, as they would be later."""
    try:
        inbox.take_in(store)
    except InputError as error:
        if is_full_disk(error):
            raise


def scrub_lists(store: Store, erased: pl.Series) -> None:
    """Seeds, audiences and logged exports change in place, so that copies which are still open lose them too."""
    sizes = {}
    for file in (
        file for name in (tables.EDITS_FILE, tables.MEMBERS_FILE) for file in store.versions.glob(f"*/{name}")
    ):
        members = pl.read_parquet(file, glob=False)
        kept = members.filter(~pl.col("person").is_in(erased.implode()))
        sizes[file.parent.name] = len(kept)
        if len(kept) < len(members):
            Version(file.parent).replace(file.name, kept.write_parquet)
    with store.transaction() as session:
        for row in (*session.scalars(select(SeedRow)), *session.scalars(select(AudienceRow))):
            row.size = sizes[row.version]
