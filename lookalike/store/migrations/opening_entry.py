"""Format 1 kept only the tables. They become the first entry of the import log."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op


def upgrade(root: Path) -> None:
    op.add_column("state", sa.Column("log_version", sa.String))
