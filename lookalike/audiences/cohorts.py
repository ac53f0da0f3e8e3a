"""The two groups of an audience with a holdout, as they stood when each person was first part of an export."""

from datetime import UTC, datetime

import polars as pl

from lookalike.audiences.audiences import Audience
from lookalike.store import Dataset, tables
from lookalike.store.catalog import DeliveryRow

COHORT = pl.Schema({"person": pl.Int32(), "held": pl.Boolean(), "since": tables.TIME})


def key_of(audience: Audience) -> tuple[str, str, str]:
    """Another share makes another experiment, since people would change sides."""
    assert audience.holdout
    return "cohort", audience.holdout.draw, f"{audience.holdout.share:g}"


def stored(audience: Audience) -> pl.DataFrame:
    with audience.store.transaction() as session:
        row = session.get(DeliveryRow, key_of(audience))
        version = audience.store.open(row.version) if row else None
    return pl.read_parquet(version / tables.MEMBERS_FILE, glob=False) if version else COHORT.to_frame()


def with_newcomers(audience: Audience, dataset: Dataset) -> pl.DataFrame:
    chosen = audience.chosen(dataset)
    today = chosen.filter(dataset.reachable[chosen["person"].to_numpy()]).select("person", "held")
    joined = pl.concat([stored(audience), today.with_columns(since=datetime.now(UTC))])
    return joined.unique("person", keep="first", maintain_order=True)
