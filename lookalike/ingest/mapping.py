"""Decides which of a file's columns is which of ours."""

from collections.abc import Iterable

import polars as pl

from lookalike.errors import InputError
from lookalike.ingest.cells.text import as_text
from lookalike.ingest.consent import looks_like_consent
from lookalike.ingest.files.layout import IsHeader
from lookalike.ingest.files.sheet import Sheet
from lookalike.ingest.headers import ANY_VALUE, HEADERS, KNOWN, PHONE, plain
from lookalike.people.contacts import EMAIL

PHONE_DIGITS = r"^\W*(\d\W*){8,}$"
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
    known = KNOWN | {plain(header) or header for header in named if header}
    return lambda cell: "@" not in cell and (plain(cell) or cell) in known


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


def named_columns(sheet: Sheet, table: str, named: dict[str, str]) -> dict[str, str]:
    ours = [*HEADERS[table], *(CONSENT if table in ("events", "users") else ())]
    for column in named.keys() - ours:
        raise InputError(f"The {table} table has no column {column!r}. Choose from {', '.join(ours)}.")
    return {column: header and find_header(sheet, header) for column, header in named.items()}


def guess_mapping(sheet: Sheet, table: str, named: dict[str, str]) -> dict[str, str]:
    """Our column to the file's header. Consent is found apart, since it may be in several columns."""
    mapping = {column: header for column, header in named.items() if header and column not in CONSENT}
    for column, names in HEADERS[table].items():
        free = [header for header in sheet.headers if header not in (*mapping.values(), *named.values())]
        fitting = [header for header in free if plain(header) in names and _suits(sheet, table, column, header)]
        if column == "value" and "unit_price" in mapping:
            fitting = [header for header in fitting if plain(header) not in ANY_VALUE]
        if fitting and column not in named:
            mapping[column] = min(fitting, key=lambda header: (_is_blank(sheet, header), names.index(plain(header))))
    free = [header for header in sheet.headers if header not in mapping.values()]
    if table == "events" and "order_id" not in mapping | named and _has_line_items(sheet):
        mapping.update(("order_id", header) for header in free if plain(header) == "name")
    if table in ("events", "users") and "email" not in mapping | named:
        emails = [header for header in free if holds_emails(sheet, header) and not looks_like_consent(header)]
        if len(emails) == 1 and (table == "users" or "user_id" not in mapping):
            mapping["email"] = emails[0]
    if table == "events" and "item_id" not in named and _numbers_lines(sheet, mapping):
        del mapping["item_id"]
    return {column: mapping[column] for column in HEADERS[table] if column in mapping}


def require(sheet: Sheet, table: str, mapping: dict[str, str]) -> None:
    for group in REQUIRED[table]:
        if not mapping.keys() & group:
            fix = f"Name it with --column {table}.{group[0]}=HEADER."
            raise InputError(f"{sheet.name} has no column for {group[0]}. {fix} {columns_of(sheet)}")


def holds_emails(sheet: Sheet, header: str) -> bool:
    cells = as_text(sheet.sample[sheet.key(header)]).drop_nulls()
    return 2 * cells.str.contains(EMAIL).sum() > len(cells)


def _suits(sheet: Sheet, table: str, column: str, header: str) -> bool:
    """Some names have two meanings, and the cells tell which."""
    cells = as_text(sheet.sample[sheet.key(header)]).drop_nulls()
    if column == "time_of_day":
        return cells.str.contains(r"^(1899-12-3. )?\d{1,2}:\d\d").any()
    if column in ("email", "phone") and looks_like_consent(header):
        return cells.str.contains(f"@|{PHONE_DIGITS}").any() and not cells.str.contains(DATE_START).any()
    if column == "user_id" and plain(header) in PHONE:
        return 2 * cells.str.contains(PHONE_DIGITS).sum() < len(cells)  # "Contact No."
    if column == "phone" and plain(header) not in ("phone", "phonenumber"):
        return cells.is_empty() or cells.str.contains(r"\d.*\d.*\d").any()
    if table == "impressions" and column == "email":
        return holds_emails(sheet, header)
    return True


def _is_blank(sheet: Sheet, header: str) -> bool:
    cells = pl.col(sheet.key(header)).is_null().all()
    return sheet.sample.select(cells).item() and sheet.cells.select(cells).collect(engine="streaming").item()


def _numbers_lines(sheet: Sheet, mapping: dict[str, str]) -> bool:
    """WooCommerce's "Item #" counts the lines of an order."""
    if plain(mapping.get("item_id", "")) not in ("item", "itemno", "itemnumber") or "title" not in mapping:
        return False
    numbers, titles = (as_text(sheet.sample[sheet.key(mapping[name])]) for name in ("item_id", "title"))
    return titles.filter(numbers == "1").drop_nulls().n_unique() > 1


def _has_line_items(sheet: Sheet) -> bool:
    """Shopify calls the order's number its Name."""
    return any(plain(header).startswith("lineitem") for header in sheet.headers)
