"""Format 1 could not tell a lost file or an older catalog. Versions get manifests, and the catalog a generation."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op


def upgrade(root: Path) -> None:
    op.add_column("state", sa.Column("generation", sa.Integer, nullable=False, server_default="0"))
