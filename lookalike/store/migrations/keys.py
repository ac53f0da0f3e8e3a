"""Format 1 referred to seeds and audiences by name. They get keys."""

import uuid

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    for name in ("seeds", "audiences"):
        op.add_column(name, sa.Column("key", sa.String))
        table = sa.table(name, sa.column("name"), sa.column("key"))
        for found in op.get_bind().scalars(sa.select(table.c.name)).all():
            op.execute(table.update().where(table.c.name == found).values(key=uuid.uuid4().hex))
        with op.batch_alter_table(name) as batch:
            batch.alter_column("key", nullable=False)
