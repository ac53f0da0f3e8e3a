"""Notices a file that was given as another table than it is."""

from lookalike.common import InputError
from lookalike.ingest.cells.yes_no import truth, words
from lookalike.ingest.columns.headers import HEADERS, has_hint, is_hint, plain_header
from lookalike.ingest.columns.mapping import REQUIRED, guess_mapping, holds_emails
from lookalike.ingest.columns.order_columns import has_line_items
from lookalike.ingest.sources.sheet import Sheet
from lookalike.people import IDENTIFIERS

NAMES = {"events": "orders", "users": "a customer list", "items": "a list of products", "impressions": "ads shown"}
REPEATS = 0.1  # a customer list may hold a few people twice


def refuse_other_table(
    sheet: Sheet, table: str, named: dict[str, str], mapping: dict[str, str], is_known: bool
) -> None:
    """`is_known`: a file of this layout was imported as this table before."""
    missing = [group[0] for group in REQUIRED[table] if not mapping.keys() & group]
    usable = not missing
    other, header = _looks_like(sheet, {name: named[name] for name in named if name in HEADERS["events"]})
    if (
        table == "events"
        and usable
        and other == "users"
        and not (is_known or named.get("value") or named.get("timestamp"))
    ):
        raise InputError(
            f"{sheet.name} looks like a customer list, since it names no order or product, and was given as orders. "
            "Import it as users. If each row really is an order, name its amount with --column events.value=HEADER, "
            "or its time with --column events.timestamp=HEADER."
        )
    # Any of the four may name people and items, so only these mix-ups are told from a file that can be used.
    clear = other == "impressions" or table in ("users", "items")
    if other and other != table and (not usable or (clear and table != "impressions")):
        way_out = "rename or remove that column" if usable else f"name the column for {missing[0]} with --column"
        raise InputError(
            f"{sheet.name} looks like {NAMES[other]}, by its column {header!r}, and was given as {NAMES[table]}. "
            f"Import it as {other}. If it really is {NAMES[table]}, {way_out}."
        )


def _looks_like(sheet: Sheet, named: dict[str, str]) -> tuple[str | None, str]:
    """The table, and a header that shows it."""
    found = guess_mapping(sheet, "events", named)
    who = next((found[name] for name in IDENTIFIERS if name in found), None)
    is_own_id = is_hint(found.get("order_id"), "own_id") and not has_line_items(sheet)
    if is_own_id and not _has_orders(sheet, found):  # it may be the customer's
        del found["order_id"]
    sold = next((found[name] for name in ("order_id", "item_id", "title") if name in found), None)
    clicked = guess_mapping(sheet, "impressions", {}).get("clicked", "") if sold else ""
    if who and "click" in plain_header(clicked) and not found.keys() & {"value", "unit_price", "order_id"}:
        said = words(sheet.sample[sheet.key(clicked)])
        if truth(said).count() == said.count() and ("timestamp" in found or _repeats(sheet, who)):
            return "impressions", clicked
    if who and sold and "timestamp" in found:
        only_events = len(found) == len(sheet.headers) and "item_id" in found
        if _repeats(sheet, who) or only_events or found.keys() & {"order_id", "quantity"}:
            return "events", sold
    if who and not sold and "timestamp" in found and not has_hint(sheet.headers, "customer_list"):
        if "value" in found and _repeats(sheet, who):
            return "events", found["value"]
        if _repeats(sheet, who) or _may_be_orders(sheet, found):
            return None, ""
    if who and not sold and "timestamp" in found:
        return "users", who
    if who and not sold and ("user_id" in found or ("email" in found and holds_emails(sheet, found["email"]))):
        return "users", who
    if not who and "timestamp" not in found and ("item_id" in found or {"title", "unit_price"} <= found.keys()):
        return "items", sold or ""
    return None, ""


def _has_orders(sheet: Sheet, found: dict[str, str]) -> bool:
    """Do the rows have an order's status, or name a customer's id beside their own and little else?"""
    if "status" in found and words(sheet.distinct(found["status"])).str.contains("refund|complete|shipped|succe").any():
        return True
    return "user_id" in found and len(found) == len(sheet.headers)


def _may_be_orders(sheet: Sheet, found: dict[str, str]) -> bool:
    """For a file with one row for each person, and no order or product."""
    if found.keys() & {"event_type", "row_type", "refunded", "quantity"} or has_hint(sheet.headers, "payments"):
        return True
    is_bare = len(found) == len(sheet.headers) and "created" not in plain_header(found["timestamp"])
    if "value" not in found:
        return is_bare
    return is_bare or not (is_hint(found["timestamp"], "date_of_record") and is_hint(found["value"], "sum_of_person"))


def _repeats(sheet: Sheet, header: str) -> bool:
    """Do people have several different rows?"""
    people = sheet.sample.select(map(sheet.key, sheet.headers)).unique()[sheet.key(header)].drop_nulls()
    return len(people) - people.n_unique() > max(1, REPEATS * len(people))
