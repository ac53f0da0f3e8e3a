"""Frames whose row N describes number N: people, profiles and items."""

import numpy as np
import polars as pl

from lookalike.ingest.attributes import alike
from lookalike.ingest.reports import ALREADY_IMPORTED, FileReport


def appended(frame: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """The new rows take the next numbers."""
    numbers = pl.int_range(len(frame), len(frame) + len(rows), dtype=pl.Int32, eager=True).alias(frame.columns[0])
    return pl.concat([frame, pl.DataFrame([numbers, *rows])], how="diagonal")


def assigned(frame: pl.DataFrame, updates: pl.DataFrame, *, gaps_only: bool = False) -> pl.DataFrame:
    """Set the columns of `updates`, which has at most one row for a number, and add new ones. A blank sets nothing."""
    number = frame.columns[0]
    positions = np.full(len(frame), -1)
    positions[updates[number].to_numpy()] = np.arange(len(updates))
    source_rows = pl.Series(positions).set(pl.Series(positions < 0), None)
    for column in updates.drop(number):
        blank = pl.repeat(None, len(frame), eager=True).alias(column.name)
        old, new = alike(frame.get_column(column.name, default=blank), column)
        first, second = (old, new.gather(source_rows)) if gaps_only else (new.gather(source_rows), old)
        frame = frame.with_columns(first.fill_null(second).alias(column.name))
    return frame


def last_said(rows: pl.DataFrame, number: str) -> pl.DataFrame:
    """One row for each number: the last cell of each column that is not blank."""
    if rows[number].is_unique().all():
        return rows
    return rows.group_by(number, maintain_order=True).agg(pl.all().last(ignore_nulls=True))


def differing(before: pl.DataFrame, after: pl.DataFrame, numbers: pl.Series) -> pl.Series:
    """For each number, whether its row has changed."""
    before, after = before[numbers], after[numbers]
    changed = pl.repeat(False, len(numbers), eager=True)
    for column in after:
        old, new = alike(before.get_column(column.name, default=pl.repeat(None, len(after), eager=True)), column)
        changed |= old.ne_missing(new)
    return changed


def account(report: FileReport, rows: int, added: int, changed: pl.Series, repeat: str) -> None:
    """`changed` says for each number that was there before whether the file changed its row."""
    report.added, report.updated = added, int(changed.sum())
    report.skip(repeat, rows - added - len(changed))
    report.skip(ALREADY_IMPORTED, len(changed) - report.updated)
