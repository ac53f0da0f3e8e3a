"""Tells whether a catalog belongs to its folder. One that is lost, older or foreign would have the data swept away.

The catalog counts its publications, and the count is copied to the folder after each has committed.
"""

import hashlib
import json
import uuid
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from lookalike.common import Damaged
from lookalike.store.versions.version import is_version

FILE = "catalog-generation"


def holds_data(root: Path) -> bool:
    return any(is_version(path) for path in root.glob("versions/*"))


def lost(catalog: object) -> Damaged:
    return Damaged(
        f"The catalog {catalog} is missing or empty, but the workspace holds data. Put it back or restore it from a "
        "backup, or start again in a new folder. Nothing was changed."
    )


def identity(secret: str) -> str:
    return hashlib.sha256(f"catalog {secret}".encode()).hexdigest()[:16]


def record(root: Path, secret: str, generation: int) -> None:
    """A count that lags behind refuses nothing, so this may fail or be overtaken."""
    draft = root / f".{FILE}-{uuid.uuid4().hex}"
    with suppress(OSError):
        draft.touch(mode=0o600)
        draft.write_text(json.dumps([identity(secret), generation]))
        draft.replace(root / FILE)
    draft.unlink(missing_ok=True)


def check(connection: Connection, root: Path, catalog: object) -> None:
    """Call it in a transaction. It reads a catalog of any format, so that a wrong one is not even migrated."""
    if not holds_data(root):
        (root / FILE).unlink(missing_ok=True)
        return
    has_tables = inspect(connection).has_table("state")
    state = connection.execute(text("SELECT * FROM state")).mappings().first() if has_tables else None
    if not state:
        raise lost(catalog)
    try:
        owner, generation = json.loads((root / FILE).read_bytes())
        fits = owner == identity(state["secret"]) and generation <= state.get("generation", -1)
    except (FileNotFoundError, ValueError):
        # Format 1 kept no count, but its folder always has the tables that its catalog names.
        tables = state["data_version"]
        fits = (root / "versions" / tables).is_dir() if tables else not any(root.glob("versions/seed-*"))
    if not fits:
        raise Damaged(
            f"The catalog {catalog} is older than the workspace's files, or is another workspace's. Put back the "
            "newest catalog, or restore the whole workspace from one backup. Nothing was changed."
        )
