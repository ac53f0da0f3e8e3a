"""Enters a users file in the log: contact details, consent and profiles."""

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.attributes import read_attributes
from lookalike.ingest.cells.text import SCIENTIFIC, SCIENTIFIC_REASON, read_ids, unless
from lookalike.ingest.headers import LOOSE_ID, plain
from lookalike.ingest.log import Entry, Log, LogDraft
from lookalike.ingest.numbered import account, assigned, differing, last_said
from lookalike.ingest.roster import CONTACTS, IDENTITY, Roster
from lookalike.ingest.source import OVERFLOW, RUINED_ID, Faults, Source
from lookalike.ingest.tables.answers import enter_answers
from lookalike.people import FORGOTTEN
from lookalike.store import tables


def enter_users(source: Source, log: LogDraft, entry: Entry, roster: Roster) -> pl.Series:
    """Returns the person of each usable row."""
    cells = source.sheet.cells.collect()
    rows = _usable_rows(source, roster, cells)
    _check_ids(source, rows)
    rows = rows.with_columns(roster.resolve(rows))
    own = read_attributes(source, cells, tables.PROFILES if entry.replace else roster.profiles.schema)
    own += [source.countries(cells)] if "country" in source.mapping else []
    profiles = pl.DataFrame([rows["person"], *(column.gather(rows["row"] - 1) for column in own)])
    log.write(entry, tables.PROFILES_FILE, last_said(profiles, "person"))
    log.write(entry, tables.PEOPLE_FILE, last_said(rows.select("person", *CONTACTS, listed=True), "person"))
    if source.consent:
        enter_answers(log, entry, roster, rows)
    return rows["person"]


def apply_people(log: Log, entry: Entry, roster: Roster) -> None:
    """What an entry says about people. Orders only fill gaps."""
    if entry.table == "users" and entry.replace:
        _clear_users(roster)

    def updated(frame: pl.DataFrame, name: str) -> pl.DataFrame:
        if (rows := log.read(entry, name)) is None:
            return frame
        rows = last_said(rows.with_columns(roster.current(rows["person"])), "person")
        return assigned(frame, rows, gaps_only=entry.table == "events")

    roster.people = updated(roster.people, tables.PEOPLE_FILE)
    roster.profiles = updated(roster.profiles, tables.PROFILES_FILE)


def account_for_users(source: Source, rows: pl.Series, before: list[pl.DataFrame], roster: Roster) -> None:
    """`rows` are the persons of the file's rows, and `before` the people and the profiles without the file."""
    persons, (people, profiles) = roster.current(rows).unique(), before
    known = persons.filter(persons < len(people))
    known = known.filter(people["listed"].gather(known))
    changed = differing(people, roster.people, known) | differing(profiles, roster.profiles, known)
    account(source.report, len(rows), len(persons) - len(known), changed, "repeats a person in this file")


def _usable_rows(source: Source, roster: Roster, cells: pl.DataFrame) -> pl.DataFrame:
    if source.consent and cells["overflow"].any():
        row = cells.filter("overflow")["row"][0]
        raise InputError(f"Data row {row} of {source.sheet.name} has {OVERFLOW}, so its consent is unclear. Mend it.")
    ad_ids = unless(read_ids(source.column(cells, "mobile_ad_id")).str.to_lowercase(), r"^[0-]+$")
    rows = roster.with_phones(source.people(cells), source.reading.country).with_columns(cells["row"], ad_ids)
    for kind in ("email", "phone"):
        written = source.text(cells, kind)
        if unread := (written.is_not_null() & rows[kind].is_null()).sum():
            cause = f"; some are {SCIENTIFIC_REASON}" if written.str.contains(SCIENTIFIC).any() else ""
            source.report.note(f"{unread:,} {kind} cell(s) are not valid, and were left empty{cause}.")
    if waiting := rows["phone"].str.contains(r"^\d{1,20}$").sum():
        source.report.note(f"{waiting:,} phone(s) have no country code. Give --country if no file says their country.")
    rows = roster.screened(rows)
    nobody = pl.all_horizontal(pl.col(IDENTITY).is_null())
    faults: Faults = {
        OVERFLOW: cells["overflow"],
        FORGOTTEN: pl.col("forgotten"),
        RUINED_ID: nobody & pl.col("ruined"),
        "no id, email or phone": nobody,
    }
    rows = source.keep(rows, faults)
    source.require_rows()
    return rows


def _check_ids(source: Source, rows: pl.DataFrame) -> None:
    """A company's account, or a name, would make one person of several."""
    header = source.mapping.get("user_id", "")
    if plain(header) in LOOSE_ID and "user_id" not in source.named:
        pairs = rows.select("user_id", "email").drop_nulls().unique()
        if pairs["user_id"].is_duplicated().any():
            raise InputError(
                f"Several emails share one {header!r} in {source.sheet.name}, so it may not tell people apart. Name "
                "the column that does with --column users.user_id=HEADER, or go by email with --column users.user_id="
            )


def _clear_users(roster: Roster) -> None:
    """A country that came with the events stays."""
    countries = roster.profiles.select(pl.selectors.by_name("country", require_all=False))
    kept = countries.select(pl.when(~roster.people["listed"]).then(pl.all()).name.keep())
    roster.profiles = pl.DataFrame([roster.profiles["person"], *(column for column in kept if column.count())])
    roster.people = roster.people.with_columns(listed=False)
