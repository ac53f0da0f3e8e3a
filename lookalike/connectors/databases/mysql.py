"""MySQL and MariaDB."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

import polars as pl
import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE
from pymysql.cursors import SSCursor

from lookalike.common import InputError
from lookalike.connectors.databases.base import Database
from lookalike.connectors.reach import ONLY_LOCALLY, is_this_machine

READS_FILES = re.compile(r"GRANT .*\b(FILE|ALL PRIVILEGES)\b.* ON \*\.\*")
DATES = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)


class MySQL(Database):
    text_type = "CHAR"

    def engine(self) -> sa.Engine:
        """The driver would send the password as Latin-1."""
        password = str(self.url.query.get("password") or self.url.password or "").encode()
        given = {"password": password, "local_infile": False}
        return sa.create_engine(self.url, poolclass=sa.NullPool, hide_parameters=True, connect_args=given)

    @contextmanager
    def reading(self) -> Iterator[SSCursor]:
        """The cursor fetches rows as they are asked for."""
        with closing(self.engine().raw_connection()) as connection:
            cursor = connection.cursor(SSCursor)
            if self.remote and is_this_machine(str(self.url.host)):
                cursor.execute("SHOW GRANTS")
                if any(READS_FILES.match(grant) for [grant] in cursor.fetchall()):
                    raise InputError(f"That user can read this server's files. Use one that cannot. {ONLY_LOCALLY}")
            cursor.execute("SET time_zone = '+00:00'")
            cursor.execute("SET SESSION TRANSACTION READ ONLY")
            yield cursor

    def column(self, values: Sequence[Any], type_code: object) -> pl.Series:
        if type_code in DATES:  # the driver leaves 0000-00-00 as text
            values = [value if isinstance(value, date) else None for value in values]
        column = super().column(values, type_code)
        is_instant = type_code == FIELD_TYPE.TIMESTAMP and column.dtype == pl.Datetime
        return column.dt.replace_time_zone("UTC") if is_instant else column
