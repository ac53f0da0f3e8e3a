"""What became of a file's rows."""

from datetime import datetime

from pydantic import Field

from lookalike.common import Result
from lookalike.ingest.columns.readings import Reading

ALREADY_IMPORTED = "already imported"


class Money(Result):
    """What a file's own rows come to, in the workspace's currency: gross - taken_off = net."""

    currency: str | None = None
    gross: float = 0
    taken_off: float = 0
    net: float = 0
    reasons: dict[str, float] = {}
    """The parts of `taken_off`."""
    without_customer: float = 0
    """The sales that name nobody, less their refunds. They are in none of the other figures."""

    def sentence(self) -> str:
        causes = ", ".join(f"{amount:,.2f} {reason}" for reason, amount in self.reasons.items())
        said = f"Gross {self.gross:,.2f}, taken off {self.taken_off:,.2f}" + f" ({causes})" * bool(causes)
        said += f", net {self.net:,.2f} {self.currency or ''}".rstrip() + "."
        return said + f" Another {self.without_customer:,.2f} names no customer." * bool(self.without_customer)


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
    money: Money | None = None
    """For events that have amounts."""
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
    """The net: `gross_value` less `taken_off`."""
    gross_value: float = 0
    taken_off: float = 0
    """Orders that were not paid or were cancelled, refunds, returns and charge-backs."""
    currency: str | None = None

    def model_post_init(self, _: object) -> None:
        self.gross_value = round(self.total_value + self.taken_off, 6)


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
    currencies: list[str] = []
    """Those of the first rows, and the workspace's. Two or more need rates."""
    currency: str | None = None
    """The one that totals would be kept in."""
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
