"""Format 1 had no sources."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("location", sa.String, nullable=False),
        sa.Column("secret", sa.String),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("remote", sa.Boolean, nullable=False),
        sa.Column("state", sa.JSON, nullable=False),
        sa.Column("last_sync", sa.DateTime),
        sa.Column("last_result", sa.String),
        sa.Column("last_error", sa.String),
        sa.Column("last_error_at", sa.DateTime),
    )
