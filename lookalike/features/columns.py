"""Turns any column of a user's table into tokens: one sparse row for each cell."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
import scipy.sparse as sp
from pydantic import BaseModel

MOST_TOKENS = 20_000
KNOTS = 11
WORD = r"[\p{L}\p{N}]{2,}"


class Column(BaseModel):
    """Token 0 stands for a cell that is missing, or holds nothing in the vocabulary.

    A value or a knot that was withdrawn after training is None, so that the others keep their tokens.
    """

    name: str
    kind: Literal["category", "words", "number", "time"]
    values: list[str | None] = []
    knots: list[float | None] = []

    @classmethod
    def fit(cls, cells: pl.Series, fewest: int, *, words: bool = False, knots: int = KNOTS) -> "Column":
        """Keep the values that stand in `fewest` cells or more; numbers are cut at their quantiles."""
        if cells.dtype.is_numeric() or cells.dtype.is_temporal():
            kind: Literal["number", "time"] = "time" if cells.dtype.is_temporal() else "number"
            return cls(name=cells.name, kind=kind, knots=[*quantile_knots(as_numbers(cells), knots)])
        column = cls(name=cells.name, kind="words" if words else "category")
        counts = column.pieces(cells).group_by("piece").len().filter(pl.col("len") >= fewest)
        column.values = counts.sort("len", "piece", descending=[True, False])["piece"].head(MOST_TOKENS).to_list()
        return column

    @property
    def width(self) -> int:
        return 1 + len(self.values) + len(self.knots)

    def encode(self, cells: pl.Series) -> sp.csr_array:
        if self.kind in ("number", "time"):
            return between_knots(as_numbers(cells), np.array(self.knots, float))
        if self.kind == "category" and cells.dtype != pl.List:
            tokens, starts = self.tokens(cells.cast(pl.String)), np.arange(len(cells) + 1, dtype=np.int32)
            return sp.csr_array((np.ones(len(cells), np.float32), tokens, starts), (len(cells), self.width))
        pieces = self.pieces(cells)
        tokens = self.tokens(pieces["piece"])
        rows, tokens = pieces["row"].to_numpy()[tokens > 0], tokens[tokens > 0]
        counts = np.bincount(rows, minlength=len(cells))
        blank = np.flatnonzero(counts == 0)
        weights = np.concatenate([counts[rows] ** -0.5, np.ones(len(blank))]).astype(np.float32)
        where = np.concatenate([rows, blank]).astype(np.int32), np.pad(tokens, (0, len(blank))).astype(np.int32)
        return sp.csr_array((weights, where), (len(cells), self.width))

    def without(self, values: Collection[str | None]) -> "Column":
        kept = [None if value in values else value for value in self.values]
        return Column(name=self.name, kind=self.kind, values=kept, knots=self.knots)

    def held_by(self, cells: pl.Series) -> "Column":
        """The same tokens, with no value and no knot that none of `cells` holds."""
        if self.knots:
            knots = nearest_held(np.array(self.knots, float), as_numbers(cells))
            return Column(name=self.name, kind=self.kind, knots=knots)
        return self.without({*self.values} - {*self.pieces(cells)["piece"].unique()})

    @cached_property
    def vocabulary(self) -> pl.Enum:
        """No cell holds a null character, so it stands in for a withdrawn value."""
        return pl.Enum([f"\0{token}" if value is None else value for token, value in enumerate(self.values)])

    def tokens(self, pieces: pl.Series) -> np.ndarray:
        places = pieces.cast(self.vocabulary, strict=False).to_physical().cast(pl.Int32)
        return (places + 1).fill_null(0).to_numpy(writable=True)

    def pieces(self, cells: pl.Series) -> pl.DataFrame:
        """Each cell's distinct values or words: row, piece."""
        if self.kind == "words" and cells.dtype != pl.List:
            cells = cells.cast(pl.String).str.to_lowercase().str.extract_all(WORD)
        frame = cells.rename("piece").to_frame().with_row_index("row")
        if cells.dtype == pl.List:
            frame = frame.with_columns(pl.col("piece").list.unique()).explode("piece")
        return frame.cast({"piece": pl.String}).drop_nulls()


def as_numbers(cells: pl.Series) -> np.ndarray:
    """Times count in days. Whatever is not a finite number becomes NaN."""
    if cells.dtype.is_nested():
        return np.full(len(cells), np.nan)
    numbers = cells.dt.epoch("s") / 86_400 if cells.dtype.is_temporal() else cells
    values = numbers.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def quantile_knots(numbers: np.ndarray, count: int) -> list[float]:
    """Quantiles of the cells. Knots that fall on one common value are spent again on the other values."""
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return []
    knots = np.unique(np.quantile(known, [0, *np.linspace(0.02, 0.98, count - 2), 1], method="nearest"))
    if len(knots) < count:
        rest = known[~np.isin(known, knots)]
        shares = np.linspace(0.02, 0.98, count - len(knots))
        knots = np.union1d(knots, np.quantile(rest, shares, method="nearest") if len(rest) else rest)
    return knots.tolist()


def nearest_held(knots: np.ndarray, numbers: np.ndarray) -> list[float | None]:
    """Move each knot to the nearest of `numbers`. Where several meet, the one that moves least stays."""
    held = np.unique(numbers[~np.isnan(numbers)])
    moved: list[float | None] = [None] * len(knots)
    if len(held):
        nearest = held[np.searchsorted(held[:-1] + np.diff(held) / 2, knots)]
        for token in np.argsort(np.abs(nearest - knots)):
            if not np.isnan(knots[token]) and nearest[token] not in moved:
                moved[token] = float(nearest[token])
    return moved


def between_knots(numbers: np.ndarray, knots: np.ndarray) -> sp.csr_array:
    """A number shares its weight between the knots on either side, so that near numbers look alike."""
    known, standing = ~np.isnan(numbers), np.flatnonzero(~np.isnan(knots))
    position = np.zeros(len(numbers))
    if len(standing):
        position[known] = 1 + np.interp(numbers[known], knots[standing], standing)
    lower = position.astype(np.int32)
    weights = np.column_stack([1 + lower - position, position - lower]).astype(np.float32)
    tokens = np.column_stack([lower, np.minimum(lower + 1, len(knots))])
    starts = np.arange(0, weights.size + 1, 2, dtype=np.int32)
    matrix = sp.csr_array((weights.ravel(), tokens.ravel(), starts), (len(numbers), 1 + len(knots)))
    matrix.eliminate_zeros()
    return matrix


def encode_all(columns: Sequence[Column], frame: pl.DataFrame) -> sp.csr_array:
    """The columns' tokens side by side. A column that the frame lacks reads as missing."""
    missing = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
    blocks = [column.encode(frame.get_column(column.name, default=missing)) for column in columns]
    return sp.hstack(blocks, format="csr") if blocks else sp.csr_array((len(frame), 0), dtype=np.float32)


def cells_of(table: pl.LazyFrame, name: str) -> pl.Series:
    """A column that the table lacks has no cells."""
    found = table.select(pl.selectors.by_name(name, require_all=False)).collect(engine="streaming")
    return found.get_column(name, default=pl.Series(name, [], pl.String))


def spans(columns: Sequence[Column]) -> dict[str, slice]:
    """Where each column's tokens lie in the result of `encode_all`."""
    ends = np.cumsum([column.width for column in columns]).tolist()
    return {column.name: slice(end - column.width, end) for column, end in zip(columns, ends, strict=True)}
