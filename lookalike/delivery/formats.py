"""What each kind of exported file holds. docs/exports.md says which of these rules the platforms confirm."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from lookalike.common import InputError
from lookalike.delivery.options import PhoneSpelling
from lookalike.people import HASH, hashed

# Other tools hash their blanks, and such a hash is nobody's.
HASHED_BLANKS = [hashlib.sha256(blank.encode()).hexdigest() for blank in ("", "nan", "none", "null", "n/a")]
AD_ID = r"^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$"
LINKEDIN_BLANKS = ("firstname", "lastname", "jobtitle", "employeecompany", "country", "googleaid")

Columns = dict[str, pl.Series]


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    identify: Callable[[pl.DataFrame], Columns]
    """The columns that name a person, from user_id, email, phone and mobile_ad_id."""
    needs: str = ""
    """What a person must have. Empty for our own formats, which name everyone by id."""
    phones: PhoneSpelling | None = None
    """How a phone is spelled before it is hashed, if the platform takes phones."""
    fewest: int = 0
    most_rows: int | None = None
    blank: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    """Columns that are left out when nobody has them."""

    @property
    def is_platform(self) -> bool:
        return bool(self.needs)

    @property
    def suffix(self) -> str:
        return ".parquet" if self.name == "parquet" else ".csv"


def digest(contacts: pl.Series) -> pl.Series:
    hashes = hashed(contacts)
    return hashes.set(hashes.is_in(HASHED_BLANKS).fill_null(False), None)


def only(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.set(~cells.str.contains(pattern).fill_null(False), None)


def e164(people: pl.DataFrame) -> pl.Series:
    """A stored phone without a plus sign is one whose country is still unknown."""
    return only(people["phone"], rf"^\+|{HASH}")


def as_google_wants(emails: pl.Series) -> pl.Series:
    parts = emails.str.extract_groups(r"^([^+]+)(?:\+.*)?(@(?:gmail|googlemail)\.com)$").struct.unnest()
    return (parts["1"].str.replace_all(".", "", literal=True) + parts["2"]).fill_null(emails)


def by_id(people: pl.DataFrame) -> Columns:
    return {"user_id": people["user_id"]}


def meta(people: pl.DataFrame) -> Columns:
    phones = e164(people).str.strip_prefix("+")
    return {"email": digest(people["email"]), "phone": digest(phones), "madid": only(people["mobile_ad_id"], AD_ID)}


def google(people: pl.DataFrame) -> Columns:
    return {"Email": digest(as_google_wants(people["email"])), "Phone": digest(e164(people))}


def tiktok(people: pl.DataFrame) -> Columns:
    return {"Email_SHA256": digest(people["email"]), "Phone_SHA256": digest(e164(people))}


def linkedin(people: pl.DataFrame) -> Columns:
    return {"email": digest(people["email"])}


# The caps on rows keep a file under the caps on bytes: a TikTok row has 130 at most, and a LinkedIn row 71.
FORMATS = {
    described.name: described
    for described in (
        Format("csv", "CSV", by_id),
        Format("parquet", "Parquet", by_id),
        Format("meta", "Meta", meta, "email, phone or mobile ad id", "without-plus", optional=("madid",)),
        Format("google", "Google", google, "email or phone", "with-plus", fewest=100),
        Format("tiktok", "TikTok", tiktok, "email or phone", "with-plus", fewest=1000, most_rows=7_500_000),
        Format("linkedin", "LinkedIn", linkedin, "email", fewest=300, most_rows=280_000, blank=LINKEDIN_BLANKS),
    )
}


def format_for(to: str | None, file: Path | None = None) -> Format:
    if to is None:
        to = "parquet" if file and file.suffix.lower() == ".parquet" else "csv"
    if found := FORMATS.get(to.lower()):
        return found
    raise InputError(f"There is no export format named {to!r}. Choose one of: {', '.join(FORMATS)}.")
