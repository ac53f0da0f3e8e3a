"""Files that ask each platform to drop the rows of forgotten people."""

from pathlib import Path

import polars as pl
from sqlalchemy import select

from lookalike import outputs
from lookalike.delivery.deliveries import ever_sent
from lookalike.delivery.formats import FORMATS
from lookalike.delivery.writer import write
from lookalike.store import Store
from lookalike.store.catalog import DeliveryRow, now


def rows_sent(store: Store, persons: pl.Series) -> dict[str, pl.DataFrame]:
    """For each format that ever held some of these people: their rows, as they were sent."""
    with store.transaction() as session:
        rows = session.scalars(select(DeliveryRow).where(DeliveryRow.format.in_(FORMATS)))
        versions = [(row.format, store.open(row.version)) for row in rows]
    found: dict[str, list[pl.DataFrame]] = {}
    for name, version in versions:
        sent = ever_sent(version)
        theirs = sent.filter(pl.col("person").is_in(persons.implode())).collect()
        if len(theirs):
            found.setdefault(name, []).append(theirs)
    return {name: pl.concat(parts).unique(maintain_order=True) for name, parts in sorted(found.items())}


def write_removals(sent: dict[str, pl.DataFrame], folder: Path) -> list[Path]:
    """The time is in their names, so that one erasure's files do not replace another's."""
    files, time = [], f"{now():%Y%m%d-%H%M%S-%f}"
    with outputs.whole_or_absent() as batch:
        for name, rows in sent.items():
            target = outputs.folder_for(folder) / f"remove-from-{name}-{time}{FORMATS[name].suffix}"
            files += write(batch, target, rows, FORMATS[name])[0]
    return files
