"""Format 1 could not tell a lost file or an older catalog. Versions get manifests, and the catalog a generation."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

from lookalike.store import manifest
from lookalike.store.versions import NAME, Version


def upgrade(root: Path) -> None:
    op.add_column("state", sa.Column("generation", sa.Integer, nullable=False, server_default="0"))
    # Format 1 did not keep the vectors of these, so they cannot serve until they are built again.
    op.execute("DELETE FROM seed_models WHERE model_version NOT IN (SELECT model_version FROM state)")
    # A new catalog has no tables, and the folder may then be that of a workspace which is moving into it.
    if op.get_bind().scalar(sa.text("SELECT data_version FROM state")):
        for folder in root.glob("versions/*"):
            if NAME.fullmatch(folder.name):
                Version(folder).list_files(manifest.late_listing(folder))
