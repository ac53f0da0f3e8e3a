"""Google Customer Match."""

from typing import TYPE_CHECKING

from lookalike.delivery.platforms.base import Platform

if TYPE_CHECKING:
    import polars as pl


def plain_gmail(emails: "pl.Series") -> "pl.Series":
    """Gmail addresses lose their dots and their `+suffix`."""
    parts = emails.str.extract_groups(r"^([^+]+)(?:\+.*)?(@(?:gmail|googlemail)\.com)$").struct.unnest()
    return (parts["1"].str.replace_all(".", "", literal=True) + parts["2"]).fill_null(emails)


PLATFORM = Platform(
    "google", "Google", {"Email": "email", "Phone": "phone"}, spell_emails=plain_gmail, phones="with-plus", fewest=100
)
