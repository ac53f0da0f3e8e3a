"""How a user describes people without listing them: filters on profiles, and the rules of seeds."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from lookalike.common import Flag, Options, Several, Words, checked_size

WRITTEN = re.compile(r"\s*(.+?)\s*(!=|>=|<=|==?|>|<)\s*(\S.*?)\s*")
LONGEST_FILTER = 10_000


class Filter(BaseModel):
    """A condition on a profile column. It may also be written as text: `age >= 30`, or `region = north|south`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    column: str
    op: Literal["=", "!=", ">", ">=", "<", "<="]
    values: list[str] = Field(min_length=1, max_length=10_000)

    @model_validator(mode="before")
    @classmethod
    def from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        match = WRITTEN.fullmatch(" ".join(given.split())) if len(given) <= LONGEST_FILTER else None
        if not match:
            raise ValueError("write a filter as a column, a comparison and a value, such as age >= 30")
        values = [value.strip().strip("'\"") for value in match[3].split("|")]
        return {"column": match[1].strip("'\""), "op": match[2].replace("==", "="), "values": values}

    def __str__(self) -> str:
        return f"{self.column} {self.op} {'|'.join(self.values)}"


Filters = Annotated[list[Filter], Field(max_length=100), Several]
Size = Annotated[str, BeforeValidator(checked_size, json_schema_input_type=int | str)]


class RuleOptions(Options):
    """Everyone who meets all the conditions that are given."""

    items: Annotated[Words, Flag("ID|TITLE", name="item")] = []
    """Bought any of these items, by id or by title."""
    categories: Annotated[Words, Flag("NAME", name="category")] = []
    """Bought in any of these categories. With items, either will do."""
    event_types: Annotated[Words, Flag("TYPE", name="event-type")] = []
    """The kinds of event that count, such as view. The default is purchases, where the log has any."""
    clicked: Annotated[Words, Flag("ID|TITLE")] = []
    """Clicked the ad for any of these items, in the impressions table."""
    days: int | None = Field(None, ge=1, le=36_500)
    """Count only the last days of the log."""
    top_spenders: Annotated[Size | None, Flag("N|P%")] = None
    """Of the people who meet the other conditions and spent anything, the top count or percentage."""
    where: Annotated[Filters, Flag("FILTER")] = []
    """Conditions on profile columns, such as 'age >= 30' or 'region = north|south'."""

    @model_validator(mode="after")
    def says_something(self) -> Self:
        if not any(dict(self).values()):
            raise ValueError("a rule needs items, categories, event types, clicks, days, top spenders or a filter")
        return self

    def sentence(self) -> str:
        things = " or ".join([*self.items, *self.categories])
        verb = f"had a {' or '.join(self.event_types)} event" + " on" * bool(things) if self.event_types else "bought"
        parts = [f"{verb} {things}".strip()] if things or self.event_types else []
        parts += [f"clicked the ad for {' or '.join(self.clicked)}"] if self.clicked else []
        parts += [f"are the top {self.top_spenders} by spend"] if self.top_spenders else []
        if self.days:
            parts = [f"{' and '.join(parts) or 'bought anything'} in the last {self.days} days of the log"]
        parts += [f"have {condition}" for condition in self.where]
        return f"People who {' and '.join(parts)}."
