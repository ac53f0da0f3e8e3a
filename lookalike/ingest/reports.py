"""What became of a file's rows."""

from datetime import datetime

from pydantic import Field

from lookalike.common import Result
from lookalike.ingest.columns.readings import Reading

ALREADY_IMPORTED = "already imported"


class FileReport(Result):
    """Every row is added, updated, or skipped for one reason."""

    table: str
    file: str
    rows: int = 0
    added: int = 0
    updated: int = 0
    mapping: dict[str, str]
    other_columns: list[str]
    skipped: dict[str, int] = {}
    notes: list[str] = []
    yeses_not_applied: int = 0
    """People whom the file gives consent for, and whose earlier refusal stands."""

    def skip(self, reason: str, count: int) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + count

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


class Totals(Result):
    events: int
    users: int
    items: int
    impressions: int
    first_event: datetime | None
    last_event: datetime | None
    total_value: float


class ImportReport(Totals):
    """The workspace's totals after an import, and the account of each file."""

    id: str = ""
    """Of the import, for undoing it."""
    files: list[FileReport]


class Preview(Result):
    headers: list[str] = Field(repr=False)
    rows: list[list[str | None]] = Field(repr=False)
    columns: list[str]
    """All of ours that the table can have."""
    mapping: dict[str, str]
    consent_columns: list[str]
    """Every header in which a refusal counts. `mapping` has the first of each kind."""
    reading: Reading
    """The time zone, date order, decimal mark and country: given, found or remembered."""
    notes: list[str]
    problem: str | None
    """What would stop an import under this mapping."""


class MatchReport(Result):
    """Counts only: rows = matched + duplicates + unmatched."""

    rows: int
    matched: int
    duplicates: int
    unmatched: int
    columns: dict[str, str]
    reasons: dict[str, int]
    notes: list[str]

    def sentence(self) -> str:
        causes = [f"{count:,} {reason}" for reason, count in list(self.reasons.items())[:3]]
        parts = [f"{self.matched:,} of {self.rows:,} rows matched"]
        parts += [f"{self.duplicates:,} repeated a person"] if self.duplicates else []
        parts += [f"{self.unmatched:,} did not match: {', '.join(causes)}"] if self.unmatched else []
        return "; ".join(parts) + "."
