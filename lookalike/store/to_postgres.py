"""Moves a workspace's catalog and queue from SQLite to PostgreSQL."""

from sqlalchemy import Connection, delete, insert, select
from sqlalchemy.exc import DatabaseError

from lookalike.common import InputError, outputs
from lookalike.store.catalog import database
from lookalike.store.catalog.rows import Row, State, state_of
from lookalike.store.queue.schedules import ScheduledQueue
from lookalike.store.store import Store


def move_to_postgres(store: Store, text: str) -> Store:
    """Schedules move too; the records of finished jobs do not."""
    url, queue = database.postgres_url(text), ScheduledQueue(store)
    if url == store.url:
        return store
    if store.engine.name != "sqlite":
        raise InputError(f"This workspace is on PostgreSQL already. To change its URL, edit {database.URL_FILE} in it.")
    if queue.has_workers():
        raise InputError("Stop this workspace's workers before moving its database.")
    schedules = queue.schedules()
    waiting = [job.request for job in queue.unfinished()]
    try:
        target = database.open_catalog(url, store.root, is_new=True)
    except DatabaseError as error:
        raise InputError(f"The database cannot be opened: {str(error.orig).splitlines()[0]}") from None
    with store.alone(), store.transaction() as session:
        state_of(session).settings = state_of(session).settings | {"claimed": True}
        session.flush()
        with target.begin() as connection:
            check_free(connection, state_of(session).secret)
            for table in Row.metadata.sorted_tables:
                connection.execute(delete(table))
                if rows := session.execute(select(table)).mappings().all():
                    connection.execute(insert(table), [dict(row) for row in rows])
        with outputs.whole_or_absent() as batch, batch.stream(store.root / database.URL_FILE) as stream:
            stream.write(url.render_as_string(hide_password=False).encode())
        # A process that still reads the old catalog must fail, or it would sweep away every newer version.
        Row.metadata.drop_all(session.connection())
    target.dispose()
    new = ScheduledQueue(Store(store.root))
    for schedule in schedules:
        new.save_schedule(schedule)
    for request in waiting:
        new.submit(request)
    return new.store


def check_free(connection: Connection, secret: str) -> None:
    state = connection.execute(select(State.secret, State.settings)).one()
    if state.secret != secret and state.settings.get("claimed"):
        raise InputError("That database holds another workspace. Give each workspace a database of its own.")
