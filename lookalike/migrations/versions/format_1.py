"""Format 1: the catalog's first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    state = op.create_table(
        "state",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("secret", sa.String, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("data_version", sa.String),
        sa.Column("model_version", sa.String),
        sa.Column("encoded_version", sa.String),
    )
    op.bulk_insert(state, [{"id": 1, "secret": secrets.token_hex(32), "settings": {}}])
    op.create_table(
        "seeds",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("origin", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "seed_models",
        sa.Column("seed", sa.String, primary_key=True),
        sa.Column("scorer", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("seed_version", sa.String, nullable=False),
        sa.Column("model_version", sa.String, nullable=False),
    )
    op.create_table(
        "audiences",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("seed", sa.String, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("eligible", sa.Integer, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("facts", sa.JSON, nullable=False),
        sa.Column("seed_version", sa.String, nullable=False),
        sa.Column("data_version", sa.String, nullable=False),
        sa.Column("model_version", sa.String, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("format", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
    )
    op.create_table(
        "exports",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("ticket", sa.String),
        sa.Column("report", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "click_models",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
    )
