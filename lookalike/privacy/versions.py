"""Writes the next version of the tables, with some of its files changed."""

from collections.abc import Mapping

import polars as pl

from lookalike.store import Dataset, Store, Version, tables
from lookalike.store.catalog import state_of


def event_files(dataset: Dataset) -> list[str]:
    return [f"{tables.EVENTS_FOLDER}/{part.name}" for part in dataset.event_parts()]


def publish(store: Store, old: Dataset, changed: Mapping[str, pl.LazyFrame]) -> None:
    with store.draft("data") as version:
        write_version(version, old, changed)
        with store.publishing(version) as session:
            state_of(session).data_version = version.name


def write_version(version: Version, old: Dataset, changed: Mapping[str, pl.LazyFrame]) -> None:
    (version / tables.EVENTS_FOLDER).mkdir()
    names = {*tables.FILES, *(file.name for file in old.version.path.glob("*.parquet")), *event_files(old)}
    version.keep(old.version, *(names - changed.keys()))
    for name, rows in changed.items():
        rows.sink_parquet(version / name)
