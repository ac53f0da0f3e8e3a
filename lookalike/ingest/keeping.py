"""Keeps what a user gave for a worker, which has another working folder and none of her memory."""

import io
from pathlib import Path

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.inputs.given import Given, Part, items_of, name_of
from lookalike.ingest.sources.frame import MemoryTable, as_polars
from lookalike.store import Store, uploads


def keep_given(store: Store, given: Given) -> Path | list[Path]:
    """Absolute paths. A frame or a list of people becomes an upload."""
    items = [item.content if isinstance(item, Part) else item for item in items_of(given)]
    for item in items:
        if isinstance(item, Path) and not item.exists():
            raise InputError(f"The file {item} does not exist. Check its name and folder.")
    paths = [item.resolve() if isinstance(item, Path) else _upload(store, item) for item in items]
    return paths[0] if len(paths) == 1 else paths


def _upload(store: Store, given: object) -> Path:
    if not MemoryTable().accepts(given):
        raise InputError(f"A {type(given).__name__} cannot be read. Give a path, or a Polars, pandas or Arrow table.")
    file = uploads.keep(store, "table.parquet", io.BytesIO())
    try:
        as_polars(given, name_of(given)).sink_parquet(file)
    except pl.exceptions.PolarsError as error:
        file.unlink(missing_ok=True)
        raise InputError(f"{name_of(given)} cannot be read ({type(error).__name__}). Check its columns.") from None
    return file
