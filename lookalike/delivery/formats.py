"""Every format that a list can be exported in. docs/exports.md says which of their rules the platforms confirm."""

from importlib import import_module
from pathlib import Path

from lookalike.common import InputError
from lookalike.delivery.platforms.base import Format, Platform

PLATFORMS: dict[str, Platform] = {
    name: import_module(f"lookalike.delivery.platforms.{name}").PLATFORM
    for name in ("meta", "google", "tiktok", "linkedin")
}
FORMATS: dict[str, Format] = {
    "csv": Format("csv", "CSV", {"user_id": "user_id"}),
    "parquet": Format("parquet", "Parquet", {"user_id": "user_id"}, suffix=".parquet"),
    **PLATFORMS,
}
TABLE = Format("table", "a database table", {"user_id": "user_id"})
RECORDED = FORMATS | {TABLE.name: TABLE}


def format_for(to: str | None, file: Path | None = None) -> Format:
    if to is None:
        to = "parquet" if file and file.suffix.lower() == ".parquet" else "csv"
    if found := FORMATS.get(to.lower()):
        return found
    raise InputError(f"There is no export format named {to!r}. Choose one of: {', '.join(FORMATS)}.")
