"""What a platform must say about itself. It is plain data, so the command line can list platforms at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import polars as pl

Detail = Literal["user_id", "email", "phone", "mobile_ad_id"]
PhoneSpelling = Literal["with-plus", "without-plus"]


@dataclass(frozen=True)
class Format:
    """The layout of an exported file."""

    name: str
    label: str
    columns: dict[str, Detail]
    """By header, in their order. Emails and phones are written as hashes."""
    spell_emails: Callable[[pl.Series], pl.Series] | None = None
    """A step between the trimmed, lower-cased email and its hash."""
    phones: PhoneSpelling | None = None
    """How a phone is spelled before it is hashed, if the columns have one."""
    fewest: int = 0
    """A shorter list gets a warning."""
    most_rows: int | None = None
    """A longer list is split into several files."""
    blank: tuple[str, ...] = ()
    """Further columns that the file must have, and that stay empty."""
    optional: tuple[str, ...] = ()
    """Columns that are left out when nobody has them."""
    suffix: str = ".csv"

    @property
    def is_platform(self) -> bool:
        return isinstance(self, Platform)

    @property
    def needs(self) -> str:
        """What a person must have to be in the file, in words."""
        *others, last = (detail.removeprefix("user_").replace("_", " ") for detail in self.columns.values())
        return f"{', '.join(others)} or {last}" if others else last


class Platform(Format):
    """An ad platform. It gets no user id, score or raw contact detail, and its first file starts an experiment."""
