"""The options of training and expansion. This module is light, so that a command can check them first."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from lookalike.errors import InputError
from lookalike.options import Excluded, Options, Words
from lookalike.rules import Filters
from lookalike.sizes import checked_band, checked_share

Merge = Literal["attention", "concat", "both"]
Negatives = Literal["shared", "own"]
Device = Literal["auto", "cpu", "cuda"]
Contact = Literal["email", "phone", "email-or-phone", "email-and-phone"]
PhoneSpelling = Literal["with-plus", "without-plus"]
Scorer = Literal["blend", "ralm", "centroid", "vector", "items", "niche", "content", "kin", "profile", "trees"]

NAME = re.compile(r"[^\x00-\x1f\x7f/\\]{1,100}")


def checked_name(name: str) -> str:
    if not NAME.fullmatch(name) or name != name.strip() or not name.strip(".") or not name.isprintable():
        raise InputError("A name is 1 to 100 printable characters, with no slash and no space at either end.")
    return name


class TrainOptions(Options):
    merge: Merge = "both"
    """How a person's fields become one vector."""
    negatives: Negatives = "shared"
    """Draw negatives once for a whole batch, or ten for each positive as in the paper."""
    max_epochs: int = Field(30, ge=1, le=1000)
    """Training stops earlier when the held-out loss stops falling."""
    exclude: Excluded = []
    """Profile or item columns to leave out. Unless given, those that the last training left out on request."""
    allow_sensitive: Words = []
    """Columns to use although they look like race, ethnicity, religion, health, sexual orientation or politics."""
    device: Device = "auto"
    random_seed: int = Field(0, ge=0, lt=2**32)


class ExpandOptions(Options):
    size: Annotated[str, BeforeValidator(checked_band, json_schema_input_type=int | str)]
    """A count such as 5000, a percentage of the eligible people such as 5%, or a band such as 1-5%."""
    exclude: Words = []
    """The names of seeds and audiences whose people are left out."""
    where: Filters = []
    """Conditions on profile columns."""
    has: Contact | None = None
    """The contact details that members must have."""
    holdout: (
        Annotated[float, Field(ge=0, le=0.9), BeforeValidator(checked_share, json_schema_input_type=float | str)] | None
    ) = None
    """The share to keep out of all exports, such as 10%. Unless given, an audience built again keeps its own."""
    for_item: str | None = Field(None, coerce_numbers_to_str=True)
    """Order the audience by the chance of a click on this item, by the default click model."""
    scorer: Scorer = "blend"
    """The blend, or one of its members alone for comparison."""


def audience_name(seed: str, name: str | None, options: ExpandOptions) -> str:
    default = f"{seed[:70]}-{options.size.replace('%-', '-').replace('%', 'pct')}"
    return checked_name(default if name is None else name)


def in_utc(time: datetime) -> datetime:
    if not 2000 <= time.year < 2200:
        raise ValueError("give a date or a time such as 2026-03-14 or 2026-03-14T09:00+01:00")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(in_utc)]


class ExperimentOptions(Options):
    start: Moment | None = None
    """When the campaign began or begins, in UTC unless it has an offset. The default is the assumed start, or now."""
    end: Moment | None = None
    """When the holdout is released. Without one, the experiment runs until it is stopped."""


class ExportOptions(Options):
    changes: bool = False
    """Write only the removals and the additions that are pending for this list in this format."""
    contacts: bool = False
    """Add raw emails and phones to a csv or parquet file."""
    hashed_phones: PhoneSpelling = "with-plus"
    """How the phones that were imported as hashes were spelled. Only Meta matches those without a plus."""


class BatchOptions(ExportOptions):
    to: Words = Field(["csv"], min_length=1)
    """The formats: csv, parquet, meta, google, tiktok, linkedin."""
    audiences: Words = []
    """The default is all of them."""
    ticket: str | None = None
    """Any unique text. A second call with the same ticket writes nothing, and returns what the first one did."""
    within: Path | None = None
    """Refuse to write outside this folder, also through a link."""
