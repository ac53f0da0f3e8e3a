"""DuckDB files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import duckdb
import polars as pl

from lookalike.common import InputError
from lookalike.connectors.databases.base import BATCH_ROWS, Database, as_numbers, distinct_names
from lookalike.connectors.databases.sqlite import existing_file
from lookalike.store import sql

KEPT = {"boolean", "double", "date", "timestamp", "timestamp with time zone", "varchar", "list"}
KEPT |= {"tinyint", "smallint", "integer", "bigint"}
NUMBERS = {"decimal", "float", "hugeint", "uhugeint", "utinyint", "usmallint", "uinteger", "ubigint"}


class DuckDB(Database):
    def quoted(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    @contextmanager
    def connect(self, mode: str) -> Iterator[duckdb.DuckDBPyConnection]:
        """Attached to a connection of ours, which neither fetches nor loads extensions."""
        file = str(existing_file(self.url)).replace("'", "''")
        with ExitStack() as stack:
            connection = stack.enter_context(sql.connect())
            try:
                connection.execute(f"ATTACH '{file}' AS source (TYPE duckdb, {mode}); USE source")
            except duckdb.Error as error:
                if self.remote or "Unique file handle conflict" not in str(error):
                    raise
                connection = stack.enter_context(self.shared())
            if self.remote:
                connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            connection.execute("BEGIN TRANSACTION READ ONLY" if mode == "READ_ONLY" else "BEGIN TRANSACTION")
            yield connection

    @contextmanager
    def shared(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A process can open a file only once, and the caller's notebook has. Its setting is put back afterwards."""
        with duckdb.connect(str(self.url.database)) as owner, owner.cursor() as connection:
            [[before]] = owner.execute("SELECT current_setting('autoinstall_known_extensions')").fetchall()
            connection.execute("SET autoinstall_known_extensions = false")
            try:
                yield connection
            finally:
                owner.execute(f"SET autoinstall_known_extensions = {before}")

    @contextmanager
    def reading(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.connect("READ_ONLY") as connection:
            yield connection

    def batches(self, query: str) -> Iterator[pl.DataFrame]:
        with self.reading() as connection:
            if [each.type for each in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise InputError("The query must be one SELECT statement.")
            found = connection.sql(query)
            kinds = {name: kind.id for name, kind in zip(distinct_names(found.columns), found.types, strict=True)}
            casts = (f"#{n}{'' if kind in KEPT else '::VARCHAR'} AS c{n}" for n, kind in enumerate(kinds.values(), 1))
            yield pl.DataFrame(schema=dict.fromkeys(kinds, pl.Null))
            for batch in found.select(", ".join(casts)).to_arrow_reader(BATCH_ROWS):
                columns = zip(kinds.items(), pl.DataFrame(batch), strict=True)
                yield pl.DataFrame([(as_numbers(c) if k in NUMBERS else c).alias(name) for (name, k), c in columns])

    def columns_of(self, schema: str | None, table: str) -> list[str] | None:
        query = """
            SELECT column_name FROM information_schema.columns WHERE table_catalog = current_database()
            AND lower(table_schema) = lower(?) AND lower(table_name) = lower(?) ORDER BY ordinal_position
        """
        with self.reading() as connection:
            return [name for [name] in connection.execute(query, [schema or "main", table]).fetchall()] or None

    @contextmanager
    def filling(self, schema: str | None, table: str, rows: pl.DataFrame) -> Iterator[None]:
        with self.connect("READ_WRITE") as connection:
            connection.register("lookalike_rows", rows.to_arrow())
            [[database]] = connection.execute("SELECT current_database()").fetchall()
            name = ".".join(map(self.quoted, (database, schema or "main", table)))
            connection.execute(f'CREATE TABLE IF NOT EXISTS {name} (user_id VARCHAR, score DOUBLE, "rank" BIGINT)')
            connection.execute(f"DELETE FROM {name}; INSERT INTO {name} BY NAME FROM lookalike_rows")
            yield
            connection.commit()
