"""Opens the catalog's database and brings it to this release's format."""

import secrets
from pathlib import Path
from sqlite3 import Connection as SQLiteConnection

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, insert, inspect, make_url, select
from sqlalchemy.exc import ArgumentError

from lookalike.common import InputError
from lookalike.store.catalog import generation
from lookalike.store.catalog.rows import FORMAT, FORMAT_TABLE, Row, State

SQLITE_FILE = "catalog.db"
URL_FILE = "database-url"  # present once the catalog has moved to PostgreSQL
BUSY_SECONDS = 120
ADVISORY_LOCK = 0x4C4F4F4B


def url_of(root: Path) -> URL:
    if (root / URL_FILE).exists():
        return postgres_url((root / URL_FILE).read_text("utf-8"))
    if not (root / SQLITE_FILE).exists() and generation.holds_data(root):
        raise generation.lost(root / SQLITE_FILE)
    (root / SQLITE_FILE).touch(mode=0o600)
    return URL.create("sqlite", database=str(root / SQLITE_FILE))


def postgres_url(text: str) -> URL:
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() not in ("postgresql", "postgres") or not url.database:
        raise InputError("A database URL looks like postgresql://USER:PASSWORD@HOST/DATABASE.")
    return url.set(drivername="postgresql+psycopg")


def connect(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        return create_engine(
            url, pool_pre_ping=True, pool_size=2, max_overflow=-1, connect_args={"connect_timeout": 10}
        )
    engine = create_engine(
        url, poolclass=NullPool, connect_args={"timeout": BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: SQLiteConnection, _: object) -> None:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def name_of(url: URL) -> str:
    return str(url.database) if url.get_backend_name() == "sqlite" else url.render_as_string()


def open_catalog(url: URL, root: Path, *, is_new: bool = False) -> Engine:
    """`is_new` is for a database that the workspace is about to move into."""
    engine = connect(url)
    lock = "BEGIN IMMEDIATE" if engine.name == "sqlite" else f"SELECT pg_advisory_xact_lock({ADVISORY_LOCK})"

    # Taking the write lock at once makes processes queue up; a lock upgraded midway would fail instead.
    @event.listens_for(engine, "begin")
    def one_at_a_time(connection: Connection) -> None:
        connection.exec_driver_sql(lock)

    with engine.begin() as connection:
        if not is_new:
            generation.check(connection, root, name_of(url))
        bring_to_format(connection, root)
    return engine


def bring_to_format(connection: Connection, root: Path) -> None:
    """An empty database gets today's tables at once, and an older catalog is migrated."""
    if not inspect(connection).has_table(FORMAT_TABLE.name):
        Row.metadata.create_all(connection)
        FORMAT_TABLE.create(connection)
        connection.execute(insert(FORMAT_TABLE).values(version_num=FORMAT))
        connection.execute(insert(State).values(id=1, secret=secrets.token_hex(32), settings={}))
    elif (found := connection.scalar(select(FORMAT_TABLE))) != FORMAT:
        migrate(connection, root, str(found))


def migrate(connection: Connection, root: Path, found: str) -> None:
    """Alembic is loaded only here, so that an ordinary start does not wait for it."""
    from alembic import command, config, script

    settings = config.Config(attributes={"connection": connection, "root": root})
    settings.set_main_option("script_location", "lookalike:migrations")
    if found not in [known.revision for known in script.ScriptDirectory.from_config(settings).walk_revisions()]:
        raise InputError(f"This workspace has format {found}, from a newer release. Upgrade Lookalike to open it.")
    command.upgrade(settings, "head")


def compact(url: URL) -> None:
    """Rewrite the database without its free pages, and on SQLite empty its log."""
    engine = connect(url)
    statements = ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"] if engine.name == "sqlite" else ["VACUUM FULL"]
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
    engine.dispose()
