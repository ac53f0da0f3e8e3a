"""A shop's database, on each of the four kinds."""

import sqlite3
import uuid
from contextlib import closing
from functools import partial

import duckdb
import psycopg
import pymysql
import pytest

from lookalike import Workspace
from tests.databases import new_database

LINES = """
    CREATE TABLE sold (
        line INTEGER, order_id VARCHAR(20), user_id VARCHAR(40), item_id VARCHAR(20), created_at {time},
        value DECIMAL(10, 3), status VARCHAR(20), changed {time}
    )
"""


class Shop:
    def __init__(self, kind, url, connect):
        self.kind, self.url, self.connect = kind, url, connect
        self.run(LINES.format(time="DATETIME" if kind == "mariadb" else "TIMESTAMP"))

    def run(self, *statements):
        """The rows of the last."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            rows = list(cursor.fetchall()) if cursor.description else []
            connection.commit()
        return rows

    def sell(self, line, order, user, item, value, day=1):
        time = f"'2025-03-{day:02} 12:07:00'"
        self.run(f"INSERT INTO sold VALUES ({line}, '{order}', '{user}', '{item}', {time}, {value}, 'paid', {time})")

    def change(self, line, what, day):
        self.run(f"UPDATE sold SET {what}, changed = '2025-03-{day:02} 12:07:00' WHERE line = {line}")


@pytest.fixture
def shop(tmp_path):
    return Workspace(tmp_path / "shop")


@pytest.fixture
def in_sqlite(tmp_path):
    return Shop("sqlite", f"sqlite:///{tmp_path}/shop's.db", partial(sqlite3.connect, tmp_path / "shop's.db"))


@pytest.fixture
def in_duckdb(tmp_path):
    return Shop("duckdb", f"duckdb:///{tmp_path}/shop's.duckdb", partial(duckdb.connect, tmp_path / "shop's.duckdb"))


@pytest.fixture
def in_postgres(postgres_server):
    url = new_database(postgres_server)
    return Shop("postgres", url, partial(psycopg.connect, url))


@pytest.fixture
def in_mariadb(mariadb):
    name, connect = f"test_{uuid.uuid4().hex}", partial(pymysql.connect, host="127.0.0.1", port=mariadb, user="root")
    with connect() as connection:
        connection.cursor().execute(f"CREATE DATABASE {name}")
    return Shop("mariadb", f"mysql://root@127.0.0.1:{mariadb}/{name}", partial(connect, database=name))


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def db(request):
    return request.getfixturevalue(f"in_{request.param}")
