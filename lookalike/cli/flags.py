"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lookalike.common import InputError

Events = Annotated[Path | None, Option(metavar="FILE", help="Orders or other events: a person, an item, a time.")]
Users = Annotated[Path | None, Option(metavar="FILE", help="People: contact details, consent, profile columns.")]
Items = Annotated[Path | None, Option(metavar="FILE", help="Items: titles, categories, other columns.")]
Impressions = Annotated[Path | None, Option(metavar="FILE", help="Ads shown, and whether they were clicked.")]

Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="TABLE.COLUMN=HEADER", help="Say which header holds a column. May be repeated."),
]
DateOrder = Annotated[
    str | None, Option(metavar="day-first|month-first", help="How to read a date such as 03/04/2025.")
]
Decimal = Annotated[str | None, Option(metavar="point|comma", help="The decimal mark, where the numbers fit both.")]
Country = Annotated[str | None, Option(metavar="CODE", help="The country of phone numbers without one, such as GB.")]
Timezone = Annotated[str | None, Option(metavar="ZONE", help="The zone of times without one, such as Europe/Berlin.")]

People = Annotated[Path, Argument(help="A list of user ids, emails or phone numbers.")]
PersonColumn = Annotated[str | None, Option(metavar="HEADER", help="The column that names the people.")]
ValueColumn = Annotated[str | None, Option(metavar="HEADER", help="The column of each row's value.")]

Exclude = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help='Leave a column out. May be repeated. [default: as last time; "" for none]'),
]
AllowSensitive = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Use a column that was left out as sensitive. May be repeated.")
]

Background = Annotated[bool, Option("--background", help="Queue it for a worker, and return at once.")]

Size = Annotated[str, Option(metavar="N|P%", help="A count of people, or a percentage of the eligible people.")]
Where = Annotated[
    list[str] | None,
    Option(metavar="FILTER", help="Such as 'age >= 30' or 'region = north|south'. May be repeated."),
]
Out = Annotated[Path, Option(metavar="FILE", help="The file to write.")]
To = Annotated[
    str | None, Option(metavar="FORMAT", help="meta, google, tiktok, linkedin, csv or parquet. [default: csv]")
]
Top = Annotated[int, Option(min=0, metavar="N", help="How many people to list.")]


def column_overrides(flags: list[str] | None) -> dict[str, dict[str, str]] | None:
    overrides: dict[str, dict[str, str]] = {}
    for flag in flags or []:
        target, equals, header = flag.partition("=")
        table, _, column = target.partition(".")
        if not (table and column and equals):
            raise InputError(f"Bad --column {flag!r}: write TABLE.COLUMN=HEADER, such as events.user_id=Customer.")
        overrides.setdefault(table, {})[column] = header
    return overrides or None
