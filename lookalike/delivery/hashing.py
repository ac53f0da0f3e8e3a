"""People's details as the keys that a format names them by."""

import hashlib

import polars as pl

from lookalike.delivery.platforms.base import Format
from lookalike.people import HASH_PATTERN, hashed

# Other tools hash their blanks, and such a hash is nobody's.
HASHED_BLANKS = [hashlib.sha256(blank.encode()).hexdigest() for blank in ("", "nan", "none", "null", "n/a")]
AD_ID = r"^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$"


def keys_of(people: pl.DataFrame, chosen: Format) -> pl.DataFrame:
    """The format's columns, from user_id, email, phone and mobile_ad_id. An unusable detail is null."""
    return pl.DataFrame({header: key_of(people[detail], chosen) for header, detail in chosen.columns.items()})


def key_of(cells: pl.Series, chosen: Format) -> pl.Series:
    if cells.name == "email":
        return digest(chosen.spell_emails(cells) if chosen.spell_emails else cells)
    if cells.name == "phone":
        return digest(e164(cells) if chosen.phones == "with-plus" else e164(cells).str.strip_prefix("+"))
    return only(cells, AD_ID) if cells.name == "mobile_ad_id" else cells


def digest(contacts: pl.Series) -> pl.Series:
    hashes = hashed(contacts)
    return hashes.set(hashes.is_in(HASHED_BLANKS).fill_null(False), None)


def only(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.set(~cells.str.contains(pattern).fill_null(False), None)


def e164(phones: pl.Series) -> pl.Series:
    """A stored phone without a plus sign is one whose country is still unknown."""
    return only(phones, rf"^\+|{HASH_PATTERN}")
