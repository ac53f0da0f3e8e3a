"""Imports a users file: contact details, consent and profiles."""

import polars as pl

from lookalike.errors import InputError
from lookalike.ingest.attributes import read_attributes
from lookalike.ingest.cells.text import SCIENTIFIC, SCIENTIFIC_REASON, read_ids, unless
from lookalike.ingest.headers import LOOSE_ID, plain
from lookalike.ingest.numbered import account, assigned, differing, last_said
from lookalike.ingest.roster import IDENTITY, Roster
from lookalike.ingest.source import OVERFLOW, RUINED_ID, Faults, Source
from lookalike.people.blocklist import FORGOTTEN

CONTACTS = ("email", "phone", "mobile_ad_id")


def import_users(source: Source, roster: Roster) -> None:
    cells = source.sheet.cells.collect()
    rows = _usable_rows(source, roster, cells)
    _check_ids(source, rows)
    rows = rows.with_columns(roster.resolve(rows))
    people_before, profiles_before = roster.people, roster.profiles
    if source.options.replace:
        _clear_users(roster)

    own = read_attributes(source, cells, roster.profiles.schema)
    own += [source.countries(cells)] if "country" in source.mapping else []
    profiles = pl.DataFrame([rows["person"], *(column.gather(rows["row"] - 1) for column in own)])
    roster.profiles = assigned(roster.profiles, last_said(profiles, "person"))
    _set_contacts(source, roster, rows)
    if source.consent:
        _set_consent(source, roster, rows)

    persons = rows["person"].unique()
    changed = differing(people_before, roster.people, persons) | differing(profiles_before, roster.profiles, persons)
    is_new = ~people_before["listed"].gather(persons)
    account(source.report, len(rows), is_new, changed, "repeats a person in this file")


def _usable_rows(source: Source, roster: Roster, cells: pl.DataFrame) -> pl.DataFrame:
    if source.consent and cells["overflow"].any():
        row = cells.filter("overflow")["row"][0]
        raise InputError(f"Data row {row} of {source.sheet.name} has {OVERFLOW}, so its consent is unclear. Mend it.")
    ad_ids = unless(read_ids(source.column(cells, "mobile_ad_id")).str.to_lowercase(), r"^[0-]+$")
    rows = roster.with_phones(source.people(cells)).with_columns(cells["row"], ad_ids)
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


def _set_contacts(source: Source, roster: Roster, rows: pl.DataFrame) -> None:
    """A blank cell removes a detail only in a row that has the person's id."""
    for kind in CONTACTS:
        said = rows.filter(pl.col(kind).is_not_null() | (pl.col("user_id").is_not_null() & (kind in source.mapping)))
        roster.people = assigned(roster.people, last_said(said.select("person", kind), "person"))
    roster.people = assigned(roster.people, rows.select(pl.col("person").unique(), listed=True))


def _set_consent(source: Source, roster: Roster, rows: pl.DataFrame) -> None:
    answers = rows.group_by("person").agg(pl.col("consent").fill_null(False).all())
    before = roster.people["consent"].gather(answers["person"])
    if all(column.reversed for column in source.consent):
        # Not having opted out here is no yes, so it lifts no refusal.
        answers = answers.with_columns(pl.col("consent") & before.fill_null(True))
    roster.people, roster.answered = assigned(roster.people, answers), answers["person"]
    roster.refuse(rows)
    if blank := rows["consent"].null_count():
        source.report.note(f"{blank:,} row(s) leave consent blank, which counts as no.")
    if agreed := (~before & roster.people["consent"].gather(answers["person"])).sum():
        source.report.note(f"{agreed:,} who had not given consent give it in this file.")
