"""Writes the next version of the tables, with some people suppressed or erased."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from lookalike.errors import InputError
from lookalike.ingest.consent import mixed_answers
from lookalike.ingest.matching import Matches, match_people
from lookalike.ingest.options import MatchOptions
from lookalike.people.blocklist import Blocklist, shortened
from lookalike.people.keys import secret_of
from lookalike.store import Dataset, Store, Version, tables
from lookalike.store.catalog import state_of

PERSON = pl.col("person")
NOT_IN_BASE = "not in the base"


class ChoiceReport(BaseModel):
    rows: int
    people: int
    """Known people whom the list names."""
    strangers: int
    """Rows that name nobody known. The choice holds for them too, if they are imported later."""
    unreadable: dict[str, int]
    """Rows that had no effect, by reason."""
    notes: list[str]


def suppress(store: Store, file: Path, options: MatchOptions) -> ChoiceReport:
    with store.lock("data"):
        old = store.dataset()
        matches, blocklist = match_people(store, old, file, options), Blocklist.of(old, secret_of(store))
        if header := mixed_answers(matches.rows["cells"].struct.unnest()):
            raise InputError(
                f"By the column {header!r}, not everyone in this list has opted out, and suppressing cannot be undone. "
                "Keep only those who have, or import the file as users. To suppress them all, remove that column."
            )
        people = old.people().with_columns(pl.col("suppressed") | PERSON.is_in(matches.everyone.implode()))
        blocked = blocklist.with_keys(blocklist.keyed(matches.details), forgotten=False)
        publish(store, old, {tables.PEOPLE_FILE: people, tables.BLOCKED_FILE: blocked.lazy()})
    return report_of(matches, len(matches.everyone))


def erase(store: Store, file: Path, options: MatchOptions, check: Callable[[pl.Series], None]) -> ChoiceReport:
    """`check` sees the people before anything changes, and may refuse."""
    with store.lock("data"):
        old = store.dataset()
        matches, blocklist = match_people(store, old, file, options), Blocklist.of(old, secret_of(store))
        if matches.guessed_id:
            raise InputError(
                f"The column {matches.guessed_id!r} matches some customer ids, perhaps by chance, and an erasure "
                "cannot be undone. Keep only the column that names the people, or name it with --column."
            )
        named = pl.coalesce("merged_into", "person").is_in(matches.certain.implode())
        records = old.people().filter(named).collect()
        check(records["person"])
        gone = PERSON.is_in(records["person"].implode())
        # Someone who only may be meant is not erased, which could not be undone, but gets no more ads.
        doubtful = PERSON.is_in(matches.everyone.implode()) & ~gone
        people = old.people().with_columns(
            pl.when(~gone).then(pl.col("user_id", "email", "phone", "mobile_ad_id")),
            pl.col("in_base", "listed", "anonymous") & ~gone,
            pl.col("suppressed") | doubtful,
            # It stays known that consent was asked for, or everyone else would become reachable.
            consent=pl.when(gone & pl.col("consent")).then(False).otherwise("consent"),
        )
        changed = {
            tables.PEOPLE_FILE: people,
            tables.PROFILES_FILE: old.profiles().with_columns(pl.when(~gone).then(pl.exclude("person")).name.keep()),
            tables.BLOCKED_FILE: blocked_after(old, blocklist, matches.details, records).lazy(),
        }
        for name in (tables.CONTACT_KEYS_FILE, tables.IMPRESSIONS_FILE, *event_files(old)):
            rows = pl.scan_parquet(old.version / name, glob=False)
            if rows.select(gone.any()).collect(engine="streaming").item():
                changed[name] = rows.filter(~gone.fill_null(False))
        publish(store, old, changed)
    report = report_of(matches, len(matches.certain))
    if unsure := len(matches.everyone) - len(matches.certain):
        report.notes.append(
            f"{unsure:,} more fit a row roughly, or by only some of its details. They were suppressed, not erased."
        )
    return report


def blocked_after(old: Dataset, blocklist: Blocklist, listed: list[pl.Series], records: pl.DataFrame) -> pl.DataFrame:
    """Block every spelling that could bring these people back, except one that also names someone who stays."""
    gone = PERSON.is_in(records["person"].implode())
    details = [*listed, records["user_id"], *shortened(records["user_id"]), *shortened(records["phone"])]
    ids = pl.concat(cells for cells in details if cells.name == "user_id").drop_nulls()
    staying = old.people().filter(~gone, pl.col("user_id").is_in(ids.implode())).select("user_id").collect()
    contacts = old.contact_keys().with_columns(pl.col("kind").cast(pl.String))
    keys = pl.concat([blocklist.keyed(details), contacts.filter(gone).select("kind", "key").collect()])
    shared = contacts.filter(~gone, pl.col("key").is_in(keys["key"].implode())).select("kind", "key").collect()
    keys = keys.join(pl.concat([blocklist.keyed([staying.to_series()]), shared]), ["kind", "key"], "anti")
    return blocklist.with_keys(pl.concat([keys, shared.with_columns(kind=pl.lit(tables.SHARED))]), forgotten=True)


def event_files(dataset: Dataset) -> list[str]:
    return [f"{tables.EVENTS_FOLDER}/{part.name}" for part in dataset.event_parts()]


def publish(store: Store, old: Dataset, changed: dict[str, pl.LazyFrame]) -> None:
    with store.draft("data") as version:
        write_version(version, old, changed)
        with store.publishing(version) as session:
            state_of(session).data_version = version.name


def write_version(version: Version, old: Dataset, changed: dict[str, pl.LazyFrame]) -> None:
    (version / tables.EVENTS_FOLDER).mkdir()
    version.keep(old.version, *(name for name in (*tables.FILES, *event_files(old)) if name not in changed))
    for name, rows in changed.items():
        rows.sink_parquet(version / name)


def report_of(matches: Matches, people: int) -> ChoiceReport:
    reasons = matches.report.reasons
    understood = (NOT_IN_BASE, "suppressed", "no longer in the base", "fitting more than one person")
    return ChoiceReport(
        rows=matches.report.rows,
        people=people,
        strangers=reasons.get(NOT_IN_BASE, 0),
        unreadable={reason: count for reason, count in reasons.items() if reason not in understood},
        notes=list(matches.report.notes),
    )
