"""How a file was read, so that the next one with the same columns is read alike."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from lookalike.ingest.options import DateOrder, Decimal

ALIKE = 0.75  # a system's export gains or loses a column now and then


class Reading(BaseModel):
    table: str
    headers: list[str] = Field(repr=False)
    mapping: dict[str, str] = {}
    named: dict[str, str] = {}
    """The part of the mapping that was no guess. An empty header is a column that is left unmapped."""
    timezone: str = "UTC"
    date_order: DateOrder | None = None
    decimal: Decimal | None = None
    country: str | None = None
    currency: str | None = None
    """Of amounts that name none."""
    kept_in: str | None = None
    """The currency that the amounts count in, if the file named any."""
    rates: dict[str, float] = {}
    """What other currencies are worth in that one."""


def earlier_reading(readings: Sequence[Reading], table: str, headers: list[str]) -> Reading:
    """The newest of the readings that fit these headers best, with its mapping in their spelling."""
    spellings = {header.casefold(): header for header in headers}

    def likeness(reading: Reading) -> float:
        theirs, ours = {header.casefold() for header in reading.headers}, spellings.keys()
        return len(theirs & ours) / len(theirs | ours) if theirs <= ours or ours <= theirs else 0

    best = max((reading for reading in readings if reading.table == table), key=likeness, default=None)
    if best is None or likeness(best) < ALIKE:
        return Reading(table=table, headers=headers)
    if likeness(best) == 1:
        spellings[""] = ""  # but a new column may be the one that was missing

    def respelled(mapping: dict[str, str]) -> dict[str, str]:
        return {
            ours: spellings[theirs.casefold()] for ours, theirs in mapping.items() if theirs.casefold() in spellings
        }

    return best.model_copy(update={"mapping": respelled(best.mapping), "named": respelled(best.named)}, deep=True)
