"""Cells as text and as ids."""

import polars as pl

NOTHING = r"(?i)^(null|nan|nat|none|undefined|n/a|#n/a|<na>|\\n|\(not set\)|\[\]|-+)$"
SCIENTIFIC = r"^\d([.,]\d+)?[eE]\+\d+$|^\d[.,]\d+[eE]\d+$"
SCIENTIFIC_REASON = "in scientific notation, such as 1.20E+10 (format the column as text and export it again)"


def as_text(cells: pl.Series) -> pl.Series:
    """A Parquet column as a CSV file would have it."""
    if isinstance(cells.dtype, pl.List | pl.Array) and not cells.dtype.inner.is_nested():
        return cells.cast(pl.List(pl.String)).list.join("|")
    if cells.dtype.is_nested():
        records = cells if cells.dtype == pl.Struct else cells.to_frame("values").to_struct(cells.name)
        return records.struct.json_encode().set(cells.is_null(), None)
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = cells.dt.to_string() if cells.dtype == pl.Duration else cells.cast(pl.String)
    # macOS writes an accent as a character of its own.
    return text if text.str.len_bytes().sum() == text.str.len_chars().sum() else text.str.normalize("NFC")


def unless(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.to_frame().select(pl.when(~pl.first().str.contains(pattern)).then(pl.first())).to_series()


def unguarded(cells: pl.Series) -> pl.Series:
    """Without the marks that keep a spreadsheet from reading text as a number: '001 and ="001"."""
    return _unwrapped(as_text(cells), r"""^'([^']*)'?$|^="(.*)"$""")


def _unwrapped(texts: pl.Series, pattern: str) -> pl.Series:
    """Looking is many times faster than replacing, and most columns need nothing."""
    return texts.str.replace(pattern, "${1}${2}") if texts.str.contains(pattern).any() else texts


def read_ids(cells: pl.Series) -> pl.Series:
    return unless(_unwrapped(unguarded(cells), r"^([0-9]+)\.0+$"), f"{NOTHING}|^$")


def quoted(cell: str) -> str:
    """A cell for an error message, unless it could be a contact detail."""
    return "a value" if "@" in cell or sum(map(str.isdigit, cell)) > 6 else repr(cell[:40])
