"""Format 1 referred to seeds and audiences by name. They get keys, and every reference follows."""

import uuid
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

Keys = defaultdict[tuple[str, str], str]  # by kind and name


def upgrade() -> Keys:
    """A name whose list was deleted gets a key too, which no list has."""
    keys: Keys = defaultdict(lambda: uuid.uuid4().hex, {("opt-outs", "opt-outs"): "opt-outs"})
    op.add_column("seeds", sa.Column("key", sa.String))
    for column in (sa.Column("key", sa.String), sa.Column("seed_key", sa.String), sa.Column("excluded", sa.JSON)):
        op.add_column("audiences", column)
    seeds, audiences, models = map(table, ("seeds", "audiences", "seed_models"))
    lists = {(kind, row.name) for kind, found in (("seed", seeds), ("audience", audiences)) for row in rows(found)}
    for seed in rows(seeds):
        change(seeds.c.name, seed.name, key=keys["seed", seed.name])
        change(models.c.seed, seed.name, seed=keys["seed", seed.name])
    for audience in rows(audiences):
        key, settings, excluded = keys["audience", audience.name], dict(audience.settings), []
        for name in settings.pop("exclude"):
            kinds = [kind for kind in ("seed", "audience") if (kind, name) in lists] or ["seed"]
            excluded += [keys[kind, name] for kind in kinds if keys[kind, name] != key]
        references = {"key": key, "seed_key": keys["seed", audience.seed], "excluded": excluded}
        change(audiences.c.name, audience.name, settings=settings, **references)
    require("seeds", "key")
    require("audiences", "key", "seed_key", "excluded")
    for name in ("seeds", "audiences"):
        op.create_index(f"ix_{name}_key", name, ["key"], unique=True)
    return keys


def table(name: str) -> sa.Table:
    """As it stands at this step of the migration."""
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def rows(found: sa.Table) -> list[sa.Row]:
    return list(op.get_bind().execute(sa.select(found)))


def change(column: sa.Column, value: str, /, **values: object) -> None:
    op.get_bind().execute(column.table.update().where(column == value).values(values))


def require(name: str, *columns: str) -> None:
    with op.batch_alter_table(name) as batch:
        for column in columns:
            batch.alter_column(column, nullable=False)
