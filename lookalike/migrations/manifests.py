"""Format 1 could not tell a lost file or an older catalog. Versions get manifests, and the catalog a generation."""

import json
from contextlib import suppress
from pathlib import Path

import polars as pl
import sqlalchemy as sa
from alembic import op

from lookalike.store import Problem, Version, can_open, is_version

TABLES = ("people", "profiles", "items", "impressions", "contact_keys", "blocked")


def upgrade(root: Path) -> None:
    op.add_column("state", sa.Column("generation", sa.Integer, nullable=False, server_default="0"))
    # Format 1 did not keep the vectors of these, so they cannot serve until they are built again.
    op.execute("DELETE FROM seed_models WHERE model_version NOT IN (SELECT model_version FROM state)")
    if data_version := op.get_bind().scalar(sa.text("SELECT data_version FROM state")):
        require_tables(root / "versions" / data_version)
        for folder in root.glob("versions/*"):
            if is_version(folder):
                Version(folder).list_files_late(expected_in(folder))


def expected_in(folder: Path) -> list[str]:
    """Files that such a version of format 1 always has."""
    kind = Version(folder).kind
    if kind == "data":
        parts = range(len(list(folder.glob("events/*.parquet"))))
        return [*(f"{table}.parquet" for table in TABLES), *(f"events/{number:06}.parquet" for number in parts)]
    if kind == "model":
        return [f"base/{part.name}/vectors.npy" for part in folder.glob("base/*")]
    return ["members.parquet"] if kind in ("seed", "audience", "delivery") else []


def require_tables(data: Path) -> None:
    """They are about to become the log, where a gap could never be noticed."""
    for name in expected_in(data):
        if not can_open(data / name):
            raise Problem.of(data / name, "log").error()
    # The last part leaves no gap in the numbers, but the overview, if it was ever shown, has the count.
    with suppress(FileNotFoundError, ValueError):
        counted = json.loads((data / "overview.json").read_bytes())["events"]
        parts = sorted(data.glob("events/*.parquet"))
        if counted > (pl.scan_parquet(parts, glob=False).select(pl.len()).collect().item() if parts else 0):
            raise Problem.of(data / f"events/{len(parts):06}.parquet", "log").error()
