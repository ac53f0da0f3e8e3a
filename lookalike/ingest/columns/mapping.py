"""Decides which of a file's columns is which of ours."""

from collections.abc import Iterable, Mapping

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.event_kinds import is_about_membership
from lookalike.ingest.cells.yes_no import words
from lookalike.ingest.columns.consent_headers import looks_like_consent
from lookalike.ingest.columns.headers import ANY_VALUE, HEADERS, KNOWN, PHONE, plain_header
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.table_bounds import IsHeader
from lookalike.people import EMAIL_PATTERN

PHONE_DIGITS = r"^\W*(\d\W*){8,}$"
SLIPS = 0.001
FLAG = r"^([01]|\D*)$"
DATE_START = r"^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b"
CONSENT = ("consent", "opted_out")
# One column of each group is enough.
REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "events": [("user_id", "email", "phone"), ("item_id", "title"), ("timestamp",)],
    "users": [("user_id", "email", "phone")],
    "items": [("item_id", "title")],
    "impressions": [("clicked",)],
}


def header_test(named: Iterable[str | None]) -> IsHeader:
    known = KNOWN | {plain_header(header) or header for header in named if header}
    return lambda cell: "@" not in cell and (plain_header(cell) or cell) in known


def find_header(sheet: Sheet, wanted: str) -> str:
    close = [header for header in sheet.headers if header.casefold() == " ".join(wanted.split()).casefold()]
    if not close:
        raise InputError(f"{sheet.name} has no column {wanted!r}. {columns_of(sheet)}")
    return wanted if wanted in close else close[0]


def columns_of(sheet: Sheet) -> str:
    if not sheet.has_header:
        return f"It has no header row, so its columns are 'column 1' to 'column {len(sheet.headers)}'."
    shown = ", ".join(repr(header[:40]) for header in sheet.headers[:20] if "@" not in header)
    return f"Its columns are {shown}{', ...' if len(sheet.headers) > 20 else '.'}"


def columns_of_table(table: str) -> list[str]:
    return [*HEADERS[table], *(CONSENT if table in ("events", "users") else ())]


def named_columns(sheet: Sheet, table: str, named: dict[str, str]) -> dict[str, str]:
    ours = columns_of_table(table)
    for column in named.keys() - ours:
        raise InputError(f"The {table} table has no column {column!r}. Choose from {', '.join(ours)}.")
    return {column: header and find_header(sheet, header) for column, header in named.items()}


def guess_mapping(sheet: Sheet, table: str, named: dict[str, str], earlier: Mapping[str, str] = {}) -> dict[str, str]:
    """Our column to the file's header. Consent is found apart, since it may be in several columns.

    Among several headers that fit, the one that an `earlier` file of this layout was read by comes first.
    """
    mapping = {column: header for column, header in named.items() if header and column not in CONSENT}
    plain = {header: plain_header(header) for header in sheet.headers}
    for column, names in HEADERS[table].items():
        free = [header for header in sheet.headers if header not in (*mapping.values(), *named.values())]
        fitting = [header for header in free if plain[header] in names and _suits(sheet, table, column, header)]
        if column == "value" and _has_price(sheet, mapping):
            fitting = [header for header in fitting if plain[header] not in ANY_VALUE]
        if fitting and column not in named:
            with_cells = [header for header in fitting if len(fitting) == 1 or not _is_blank(sheet, header)]
            mapping[column] = min(
                with_cells or fitting, key=lambda h: (h != earlier.get(column), names.index(plain[h]))
            )
    free = [header for header in sheet.headers if header not in mapping.values()]
    if table == "events" and "order_id" not in mapping | named and _has_line_items(sheet):
        mapping.update(("order_id", header) for header in free if plain[header] == "name")
    if table in ("events", "users") and "email" not in mapping | named:
        emails = [header for header in free if holds_emails(sheet, header) and not looks_like_consent(header)]
        if len(emails) == 1 and (table == "users" or "user_id" not in mapping):
            mapping["email"] = emails[0]
    if table == "events" and "item_id" not in named and _numbers_lines(sheet, mapping):
        del mapping["item_id"]
    return {column: mapping[column] for column in HEADERS[table] if column in mapping}


def _has_price(sheet: Sheet, mapping: dict[str, str]) -> bool:
    """Also one that the user left unmapped, since that choice must not bring in another column unseen."""
    return "unit_price" in mapping or any(
        plain_header(header) in HEADERS["events"]["unit_price"] for header in sheet.headers
    )


def contradicted(sheet: Sheet, mapping: dict[str, str]) -> dict[str, str]:
    """The guesses that would drop good rows, each with what the values show."""
    found = {}
    if "event_id" in mapping:
        event_id = sheet.key(mapping["event_id"])
        facts = {sheet.key(mapping[name]) for name in ("user_id", "email", "item_id", "timestamp") if name in mapping}
        rows = sheet.cells.drop_nulls(event_id).select(
            ids=pl.col(event_id).hash(), rows=pl.struct(*{event_id, *facts}).hash()
        )
        ids, distinct = rows.select(pl.all().n_unique()).collect(engine="streaming").row(0)
        if distinct > ids * (1 + SLIPS):
            found["event_id"] = "different rows share its values"
    if "status" in mapping and is_about_membership(words(sheet.distinct(mapping["status"]))):
        found["status"] = "its values are not an order's"
    return found


def require(sheet: Sheet, table: str, mapping: dict[str, str]) -> None:
    for group in REQUIRED[table]:
        if not mapping.keys() & group:
            fix = f"Name it with --column {table}.{group[0]}=HEADER."
            raise InputError(f"{sheet.name} has no column for {group[0]}. {fix} {columns_of(sheet)}")


def holds_emails(sheet: Sheet, header: str) -> bool:
    cells = sheet.sample_text(header).drop_nulls()
    return 2 * cells.str.contains(EMAIL_PATTERN).sum() > len(cells)


def _suits(sheet: Sheet, table: str, column: str, header: str) -> bool:
    """Some names have two meanings, and the cells tell which."""
    cells = sheet.sample_text(header).drop_nulls()
    if column == "time_of_day":
        return cells.str.contains(r"^(1899-12-3. )?\d{1,2}:\d\d").any()
    if column == "refunded":  # or else a flag or a date, for the whole order
        is_flag = plain_header(header) in ("refunded", "refund") and cells.str.contains(FLAG).all()
        return not is_flag and not cells.str.contains(DATE_START).any()
    if column in ("email", "phone") and looks_like_consent(header):
        return cells.str.contains(f"@|{PHONE_DIGITS}").any() and not cells.str.contains(DATE_START).any()
    if column == "user_id" and plain_header(header) in PHONE:
        return 2 * cells.str.contains(PHONE_DIGITS).sum() < len(cells)  # "Contact No."
    if column == "phone" and plain_header(header) not in ("phone", "phonenumber"):
        return cells.is_empty() or cells.str.contains(r"\d.*\d.*\d").any()
    if table == "impressions" and column == "email":
        return holds_emails(sheet, header)
    return True


def _is_blank(sheet: Sheet, header: str) -> bool:
    cells = pl.col(sheet.key(header)).is_null().all()
    return sheet.sample.select(cells).item() and sheet.cells.select(cells).collect(engine="streaming").item()


def _numbers_lines(sheet: Sheet, mapping: dict[str, str]) -> bool:
    """WooCommerce's "Item #" counts the lines of an order."""
    if plain_header(mapping.get("item_id", "")) not in ("item", "itemno", "itemnumber") or "title" not in mapping:
        return False
    numbers, titles = (sheet.sample_text(mapping[name]) for name in ("item_id", "title"))
    return titles.filter(numbers == "1").drop_nulls().n_unique() > 1


def _has_line_items(sheet: Sheet) -> bool:
    """Shopify calls the order's number its Name."""
    return any(plain_header(header).startswith("lineitem") for header in sheet.headers)
