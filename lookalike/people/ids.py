"""Finds outside ids among the known ones."""

import polars as pl

IDENTIFIERS = ("user_id", "email", "phone")  # what a row may name a person by, the most trusted first


def without_zeros(ids: pl.Expr) -> pl.Expr:
    """A numeric id as a spreadsheet leaves it, and null for any other id."""
    return ids.str.extract(r"^0*([0-9]+)$")


def with_zeros_restored(ids: pl.Series, known: pl.Series) -> pl.Series:
    """Undo a spreadsheet's dropping of zeros, where every known numeric id is padded to one width and none here is."""
    numeric = known.filter(known.str.contains(r"^\d+$"))
    if numeric.str.len_bytes().n_unique() != 1 or ids.str.contains(r"^0\d+$").any():
        return ids
    padded = numeric.filter(numeric.str.starts_with("0"))
    return ids.replace(shortened(padded), padded) if len(padded) else ids


def numbers_of(ids: pl.Series, known: pl.Series) -> pl.Series:
    """The row of each id among the known ones, or null."""
    rows = known.to_frame("id").with_row_index("number")
    return ids.to_frame("id").join(rows, on="id", how="left", maintain_order="left")["number"].cast(pl.Int32)


def shortened(ids: pl.Series) -> pl.Series:
    """The same ids without their zeros."""
    return ids.to_frame().select(without_zeros(pl.first())).to_series()
