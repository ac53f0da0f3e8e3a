"""Which rows of a query belong together, and the query that reads only the records which may have changed.

A record is read, compared and replaced as a whole: an order with all its lines, or else the rows with one key.
"""

from typing import Self

import polars as pl
from pydantic import BaseModel

from lookalike.connectors.databases.base import Database
from lookalike.connectors.queries import column_named, everything, rows_of

OWN_IDS = {"users": ("user_id", "email"), "items": ("item_id",)}


class Layout(BaseModel):
    """The query's columns that matter to a sync."""

    record: str | None = None
    line: str | None = None
    """Identifies a row within all of the result. It stands in where the record's column is blank."""
    cursor: str | None = None
    only_grows: bool = False
    """The cursor is the event's own time, so a row without any id is known by that."""

    @classmethod
    def of(cls, rows: pl.LazyFrame, table: str, mapping: dict[str, str], key: str | None, cursor: str | None) -> Self:
        """`rows` are all of the query's."""
        names = rows.collect_schema().names()
        key, cursor = column_named(names, key), column_named(names, cursor)
        plain_ids = [name for name in names if name.casefold() == "id" and name not in mapping.values()]
        own = [mapping.get(column) for column in OWN_IDS.get(table, ("event_id",))]
        guesses = [name for name in plain_ids if is_unique(rows, name)] if not (key or any(own)) else []
        record, line, *_ = [*dict.fromkeys(filter(None, [mapping.get("order_id"), key, *own, *guesses])), None, None]
        # The greatest id would be a person's, and stay on record after their erasure.
        is_personal = cursor in [mapping.get(column) for column in ("user_id", "email", "phone")]
        return cls(
            record=record,
            line=line if line and (line in guesses or is_unique(rows, line)) else None,
            cursor=None if is_personal else cursor,
            only_grows=bool(cursor) and cursor == mapping.get("timestamp"),
        )

    def query_since(self, database: Database, query: str, start: str) -> str:
        """A row without an id cannot be told from its former self, so all such rows are read each time."""
        with database.explaining():
            cursor, record, line = (name and database.quoted(name) for name in (self.cursor, self.record, self.line))

        def has(column: str | None) -> str:
            return f"COALESCE(TRIM(CAST({column} AS {database.text_type})), '') <> ''" if column else "1 = 0"

        changed = f"({cursor} >= {start} OR {cursor} IS NULL)"
        loose = changed if self.only_grows else f"({changed} OR NOT ({has(line)}))"
        others = f"{everything(query)} WHERE NOT ({has(record)}) AND {loose}"
        if not record:
            return others
        touched = f"SELECT {record} FROM {rows_of(query)} WHERE {changed}"
        return f"{everything(query)} WHERE {has(record)} AND {record} IN ({touched}) UNION ALL {others}"


def is_unique(rows: pl.LazyFrame, name: str) -> bool:
    cells = rows.select(pl.nth(rows.collect_schema().names().index(name))).drop_nulls()
    return cells.select(pl.first().n_unique() == pl.len()).collect(engine="streaming").item()
