"""PostgreSQL. Rows come by binary COPY, which ADBC turns into Arrow batches."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import polars as pl
import sqlalchemy as sa
from adbc_driver_postgresql import StatementOptions, dbapi
from psycopg import conninfo, postgres

from lookalike.common import InputError
from lookalike.connectors.databases.base import Database, as_numbers, distinct_names
from lookalike.connectors.reach import ONLY_LOCALLY, is_this_machine

BATCH_BYTES = 2**24
# By a column's type. Any other is read as text.
CASTS = dict.fromkeys(("bool", "int2", "int4", "int8", "float8", "text", "varchar"), "{0}")
CASTS |= dict.fromkeys(("date", "timestamp", "timestamptz"), "CASE WHEN isfinite({0}) THEN {0} END")
NUMBERS = ("numeric", "float4", "money")
CASTS |= dict.fromkeys(NUMBERS, "{0}::numeric::text") | {"array": "{0}::text[]"}
READS_FILES = """
    SELECT pg_has_role('pg_read_server_files', 'member') OR pg_has_role('pg_execute_server_program', 'member')
        OR EXISTS (SELECT FROM pg_roles WHERE rolsuper AND pg_has_role(oid, 'member'))
"""


class Postgres(Database):
    def engine(self) -> sa.Engine:
        return sa.create_engine(self.url, poolclass=sa.NullPool, hide_parameters=True, connect_args=self.defaults())

    def defaults(self) -> dict[str, Any]:
        settings = {"connect_timeout": 10, "client_encoding": "utf8"}
        return {name: value for name, value in settings.items() if name not in self.url.query}

    @contextmanager
    def reading(self) -> Iterator[Any]:
        with super().reading() as cursor:
            cursor.execute("SET TRANSACTION READ ONLY")
            if self.remote and is_this_machine(str(self.url.host)) and cursor.execute(READS_FILES).fetchone()[0]:
                raise InputError(f"That user can read this server's files. Use one that cannot. {ONLY_LOCALLY}")
            yield cursor

    def batches(self, query: str) -> Iterator[pl.DataFrame]:
        with self.reading() as cursor:
            # A binary result needs the extended protocol, which takes one statement only. So does ADBC.
            described = cursor.execute(f"SELECT * FROM ({query}) AS described LIMIT 0", binary=True).description
        names = distinct_names([column.name for column in described])
        kinds = [kind_of(column.type_code) for column in described]
        aliases = [f"c{number}" for number in range(len(names))]
        casts = [
            f"{CASTS.get(k, '{0}::text').format(alias)} AS {alias}" for alias, k in zip(aliases, kinds, strict=True)
        ]
        yield pl.DataFrame(schema=dict.fromkeys(names, pl.Null))
        with (
            closing(dbapi.connect(self.connection_string(), autocommit=True)) as connection,
            connection.cursor() as cursor,
        ):
            cursor.execute("BEGIN READ ONLY")
            cursor.adbc_statement.set_options(**{StatementOptions.BATCH_SIZE_HINT_BYTES.value: str(BATCH_BYTES)})
            cursor.execute(f"SELECT {', '.join(casts)} FROM ({query}) AS typed ({', '.join(aliases)})")
            for batch in cursor.fetch_record_batch():
                columns = zip(names, kinds, pl.DataFrame(batch), strict=True)
                yield pl.DataFrame([(as_numbers(c) if k in NUMBERS else c).alias(name) for name, k, c in columns])

    def connection_string(self) -> str:
        _, given = self.engine().dialect.create_connect_args(self.url)
        return conninfo.make_conninfo(**{name: v for name, v in given.items() if name != "context"} | self.defaults())


def kind_of(oid: int) -> str:
    known = postgres.types.get(oid)
    return "other" if known is None else "array" if oid == known.array_oid else known.name
