"""Opens a list of people, which is often pasted together and has no header."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from lookalike.ingest import limits
from lookalike.ingest.cells.text import as_text
from lookalike.ingest.columns.mapping import header_test
from lookalike.ingest.lists.id_columns import NATIONAL_PHONE, WRITTEN_PHONE
from lookalike.ingest.lists.lookup import Lookup
from lookalike.ingest.options import MatchOptions
from lookalike.ingest.sources.choosing import open_sheet
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.table_bounds import header_names
from lookalike.people import EMAIL_WITHIN, HASH_PATTERN


def open_list(file: Path, scratch: Path, options: MatchOptions, lookup: Lookup) -> Sheet:
    """The sheet is in memory, so it outlives `scratch`."""
    is_header = header_test([options.column, options.value_column])
    sheet = open_sheet(file, scratch, is_header, limits.LIST_BYTES, limits.LIST_ROWS)
    cells = sheet.cells.collect().drop("row")
    unknown_header = sheet.has_header and not any(map(is_header, sheet.headers))
    if unknown_header and (_begins_bare_ids(sheet) or _names_someone(sheet.headers, lookup)):
        first = pl.DataFrame({sheet.key(header): [header] for header in sheet.headers})
        cells = pl.concat([first, cells], how="diagonal_relaxed")
        sheet = replace(sheet, headers=header_names((), len(sheet.headers)), has_header=False)
    elif not sheet.has_header and _several_to_a_line(cells.drop("overflow")):
        cells = cells.select(c0=pl.concat_list(pl.exclude("overflow")).explode()).drop_nulls()
        sheet = replace(sheet, headers=header_names((), 1))
    if len(sheet.headers) == 1 and cells["c0"].dtype == pl.String and cells["c0"].str.contains("@.*@").any():
        emails = pl.col("c0").str.extract_all(EMAIL_WITHIN)
        cells = cells.select(c0=pl.when(emails.list.len() > 1).then(emails).otherwise(pl.concat_list("c0")).explode())
    limits.check_rows(sheet.name, len(cells), limits.LIST_ROWS)
    return replace(sheet, cells=cells.with_row_index("row", offset=1).lazy())


def _several_to_a_line(cells: pl.DataFrame) -> bool:
    """All emails, or all numbers of a kind: many people, rather than one person's details."""
    written = pl.concat(cells.get_columns()).drop_nulls()
    of_a_kind = len(cells) == 1 or written.str.len_bytes().n_unique() == 1
    numbers = cells.width > 2 and of_a_kind and written.str.contains(r"^\d+$").all()
    return cells.width > 1 and (numbers or written.str.contains("@", literal=True).all())


def _begins_bare_ids(sheet: Sheet) -> bool:
    """One word above a column of ids may be an id that nobody has, and then it must be counted."""
    if sheet.header_is_certain or len(sheet.headers) > 1 or " " in sheet.headers[0]:
        return False
    return not as_text(sheet.sample["c0"]).str.contains(f"@|{HASH_PATTERN}|{WRITTEN_PHONE}|{NATIONAL_PHONE}").any()


def _names_someone(cells: list[str], lookup: Lookup) -> bool:
    """An id in letters looks like a header until it is looked up."""
    return not lookup.fits("user_id", lookup.normal("user_id", pl.Series(cells), None)).is_empty()
