"""Decides which columns of a list of people identify them."""

import re
from dataclasses import dataclass, field, replace

import polars as pl

from lookalike.ingest.cells.text import SCIENTIFIC
from lookalike.ingest.columns.headers import HEADERS, KNOWN, PERSON, plain_header
from lookalike.ingest.lists.lookup import Lookup
from lookalike.ingest.sources.sheet import Sheet
from lookalike.people import EMAIL_PATTERN, HASH_PATTERN, IDENTIFIERS, PHONE_PATTERN

MEASURE = re.compile(r"^(age|rank|score|row|index|year|unnamed0)$|zip|postal|count$|orders$|total|spent|points")
WRITTEN_PHONE = r"^(p:|')?[+(][\d\s()./-]{8,}$"
NATIONAL_PHONE = r"^(\d+[\s()./-]+)+\d{2,}$"
LONG_NUMBER = r"^'?\d{8,15}$"
FOREIGN = 3  # fewer rows could be slips
NOT_PEOPLE = KNOWN - {name for kind in IDENTIFIERS for name in HEADERS["users"][kind]}


@dataclass(frozen=True)
class IdColumn:
    kind: str
    header: str
    is_extra: bool = field(default=False, compare=False)  # guessed, beside a column that its header names


def country_header(sheet: Sheet) -> str | None:
    return next(iter(_named(sheet, "country")), None)


def identifiers(sheet: Sheet, lookup: Lookup, forced: str | None) -> list[IdColumn]:
    """The most trusted first. A column that its header names is never overruled by one that is guessed."""
    headers = [forced] if forced else sheet.headers
    named = [IdColumn(kind, header) for kind in IDENTIFIERS for header in _named(sheet, kind) if header in headers]
    # An id column may hold emails, and a bare list may mix all three.
    named += [IdColumn("email", column.header) for column in named if _share(sheet, column.header, EMAIL_PATTERN)]
    named += [IdColumn("phone", column.header) for column in named if _share(sheet, column.header, PHONE_PATTERN)]
    named = _without_foreign_ids(sheet, lookup, list(dict.fromkeys(named)))
    taken = {column.header for column in named}
    free = [header for header in headers if header not in taken and (forced or not _is_other(header))]
    guesses = [IdColumn(kind, header) for header in free for kind in IDENTIFIERS]
    hits = {column: _hits(sheet, lookup, column) for column in guesses}
    if named:
        # Small numbers match ids by chance, so beside a named column only contact details are guessed.
        extras = [replace(column, is_extra=True) for column in guesses if column.kind != "user_id" and hits[column]]
        return named + [column for column in extras if _dissent(sheet, lookup, named[0], column) <= 0]
    ranked = sorted((column for column in guesses if hits[column]), key=lambda c: (c.kind == "user_id", -hits[c]))
    ids = [column for column in ranked if column.kind == "user_id"]
    contacts = [column for column in ranked if column.kind != "user_id"]
    if contacts and (not ids or 2 * hits[contacts[0]] >= hits[ids[0]]):
        return [column for column in ids if column.header == contacts[0].header] + contacts
    return ids[:1] + contacts or _by_looks(sheet, headers)


def _without_foreign_ids(sheet: Sheet, lookup: Lookup, named: list[IdColumn]) -> list[IdColumn]:
    """Another system's ids match ours by chance, which the contact details beside them show."""
    contacts = [column for column in named if column.header != named[0].header]
    if contacts and named[0].kind == "user_id" and _dissent(sheet, lookup, named[0], contacts[0]) >= FOREIGN:
        sheet.notes.append(
            f"The column {named[0].header!r} was ignored: it names other people than the rest of its rows."
        )
        return contacts
    return named


def _dissent(sheet: Sheet, lookup: Lookup, one: IdColumn, other: IdColumn) -> int:
    """The rows in which two columns name different people, less those in which they name the same."""
    both = _fits(sheet, lookup, one).join(_fits(sheet, lookup, other), "index")
    agreed = both.group_by("index").agg(same=(pl.col("person") == pl.col("person_right")).any())["same"]
    return len(agreed) - 2 * int(agreed.sum())


def is_guessed_id(sheet: Sheet, column: IdColumn) -> bool:
    """Any column of small numbers matches some ids."""
    named = column.header in _named(sheet, "user_id") or plain_header(column.header) == "id"
    return column.kind == "user_id" and len(sheet.headers) > 1 and not named


def mixed_contacts(sheet: Sheet, lookup: Lookup, header: str, cells: pl.Series) -> dict[str, pl.Series]:
    """By kind, the cells of the one identifying column that look like an email or a phone, known or not."""
    is_email, is_phone = cells.str.contains("@", literal=True), cells.str.contains(WRITTEN_PHONE)
    if not any(header in _named(sheet, kind) for kind in IDENTIFIERS):
        is_email, is_phone = is_email | cells.str.contains(HASH_PATTERN), is_phone | cells.str.contains(HASH_PATTERN)
    if header not in _named(sheet, "user_id"):
        # Many digits are a national number, unless the ids here are written so too.
        for looks in (NATIONAL_PHONE, LONG_NUMBER):
            found = cells.str.contains(looks)
            if found.any() and not lookup.ids["value"].str.contains(looks).any():
                is_phone |= found & (cells.str.count_matches(r"\d") >= 7)
    found_by_kind = {"email": is_email, "phone": is_phone}
    return {kind: cells.set(~found.fill_null(False), None) for kind, found in found_by_kind.items() if found.any()}


def _named(sheet: Sheet, kind: str) -> list[str]:
    names = PERSON[kind]
    found = sorted(
        (header for header in sheet.headers if plain_header(header) in names),
        key=lambda h: names.index(plain_header(h)),
    )
    return found[:1] if kind == "user_id" else found


def _is_other(header: str) -> bool:
    return plain_header(header) in NOT_PEOPLE or bool(MEASURE.search(plain_header(header)))


def _share(sheet: Sheet, header: str, pattern: str) -> float:
    cells = sheet.sample_text(header)
    return int(cells.str.contains(pattern).sum()) / len(cells)


def _fits(sheet: Sheet, lookup: Lookup, column: IdColumn) -> pl.DataFrame:
    country = country_header(sheet)
    countries = sheet.sample_text(country) if country else None
    cells = sheet.sample_text(column.header)
    return lookup.fits(column.kind, lookup.normal(column.kind, cells, countries))


def _hits(sheet: Sheet, lookup: Lookup, column: IdColumn) -> float:
    """How many people the column's first cells find. A repaired match counts for a little less."""
    cells, fits = sheet.sample_text(column.header), _fits(sheet, lookup, column)
    if (
        column.kind == "user_id"
        and len(sheet.headers) > 1
        and _counts_rows(cells)
        and plain_header(column.header) != "id"
    ):
        return 0.5 * bool(len(fits))
    return fits.unique("person").select((1 - pl.col("grade") / 10).sum()).item()


def _counts_rows(cells: pl.Series) -> bool:
    numbers = cells.cast(pl.Int64, strict=False).drop_nulls()
    return len(numbers) > 2 and numbers[0] in (0, 1) and (numbers.diff() == 1).all()


def _by_looks(sheet: Sheet, headers: list[str]) -> list[IdColumn]:
    """Nobody is known, but the report should say why, and a list of opt-outs may hold only strangers."""
    looks = {"email": f"{EMAIL_PATTERN}|{HASH_PATTERN}", "phone": WRITTEN_PHONE, "user_id": SCIENTIFIC}
    found = [IdColumn(kind, header) for kind in looks for header in headers if _share(sheet, header, looks[kind]) > 0.5]
    ids = [header for header in headers if plain_header(header) == "id" or len(headers) == 1]
    return found or [IdColumn("user_id", header) for header in ids[:1]]
