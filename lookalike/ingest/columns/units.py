"""What a header says besides its column's name: a currency, minor units or a time zone."""

import re

from lookalike.ingest.cells.currencies import CODES, currency_named
from lookalike.ingest.columns.headers import plain_header

MINOR = r"cents?|pence|minor(?: units?)?|subunits?"
ENDING = re.compile(rf"(?i)(?: in)? (?:{MINOR}|micros|(?-i:{CODES}|{CODES.lower()})|utc|gmt)$")


def spaced(header: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.()\[\],-]", " ", header).split())


def without_unit(header: str) -> str:
    """The plain name of `amount_cents`, `Total EUR` or `created_utc`."""
    bare = ENDING.sub("", ENDING.sub("", spaced(header)))
    return plain_header(header if bare == spaced(header) else re.sub(r"^(line )?items ", "lineitem", bare))


def currency_in(header: str) -> str | None:
    last_words = [word for word in spaced(header).split()[1:][-3:] if word.lower() not in ("all", "top", "cup")]
    return next(filter(None, map(currency_named, last_words)), None)


def is_in_minor_units(header: str) -> bool:
    return bool(re.search(rf"(?i) ({MINOR})\b|money amount$", spaced(header)))


def is_in_micros(header: str) -> bool:
    return spaced(header).lower().endswith(" micros")


def zone_words(header: str) -> str:
    """The part of a header that may name a time zone."""
    found = re.search(r"[(\[](.+)[)\]]$|(?i:[ _.](utc|gmt))$", header)
    return (found[1] or found[2]) if found else ""
