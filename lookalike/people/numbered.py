"""Frames whose row N describes number N: people, profiles and items."""

import numpy as np
import polars as pl


def appended(frame: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """The new rows take the next numbers."""
    numbers = pl.int_range(len(frame), len(frame) + len(rows), dtype=pl.Int32, eager=True).alias(frame.columns[0])
    return pl.concat([frame, pl.DataFrame([numbers, *rows])], how="diagonal")


def assigned(frame: pl.DataFrame, updates: pl.DataFrame, *, gaps_only: bool = False) -> pl.DataFrame:
    """Set the columns of `updates`, which has at most one row for a number. A blank sets nothing."""
    number = frame.columns[0]
    positions = np.full(len(frame), -1)
    positions[updates[number].to_numpy()] = np.arange(len(updates))
    source_rows = pl.Series(positions).set(pl.Series(positions < 0), None)
    pairs = ((frame[column.name], column.gather(source_rows)) for column in updates.drop(number))
    return frame.with_columns(old.fill_null(new) if gaps_only else new.fill_null(old) for old, new in pairs)


def last_said(rows: pl.DataFrame, number: str) -> pl.DataFrame:
    """One row for each number: the last cell of each column that is not blank."""
    if rows[number].is_unique().all():
        return rows
    return rows.group_by(number, maintain_order=True).agg(pl.all().last(ignore_nulls=True))
