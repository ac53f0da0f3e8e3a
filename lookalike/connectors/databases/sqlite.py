"""SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from lookalike.common import InputError
from lookalike.connectors.databases.base import Database

BUSY_SECONDS = 30


def existing_file(url: sa.URL) -> Path:
    if not (file := Path(str(url.database))).is_file():
        raise InputError(f"The database file {file} does not exist. Check its name and folder.")
    return file


class SQLite(Database):
    def connect(self, mode: str) -> sqlite3.Connection:
        """Neither mode creates the file."""
        return sqlite3.connect(f"{existing_file(self.url).as_uri()}?mode={mode}", BUSY_SECONDS, uri=True)

    def engine(self) -> sa.Engine:
        return sa.create_engine("sqlite://", creator=lambda: self.connect("rw"), poolclass=sa.NullPool)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Cursor]:
        with closing(self.connect("ro")) as connection:
            connection.execute("PRAGMA query_only = ON")
            connection.execute("SELECT count(*) FROM sqlite_master")  # fails on a file of another kind
            yield connection.cursor()
