"""The one reader: it hands what a user gave to the source that accepts it."""

import tempfile
from pathlib import Path
from typing import Any

from lookalike.common import InputError
from lookalike.ingest.sources.delimited import DelimitedText
from lookalike.ingest.sources.files import OLD_EXCEL, first_bytes, unpacked
from lookalike.ingest.sources.parquet import ParquetFile
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.source import ReadContext, Source
from lookalike.ingest.sources.table_bounds import IsHeader
from lookalike.ingest.sources.workbook import Workbook

# The first that accepts wins. Delimited text accepts nearly any file, so it stays last.
SOURCES: tuple[Source[Any], ...] = (
    ParquetFile(),
    Workbook(),
    DelimitedText(),
)


def open_sheet(
    path: Path, scratch: Path, is_header: IsHeader, most_bytes: int | None = None, most_rows: int | None = None
) -> Sheet:
    """The sheet lives as long as `scratch` does."""
    context = ReadContext(path.name or str(path), Path(tempfile.mkdtemp(dir=scratch)), is_header, most_bytes, most_rows)
    given = unpacked(path.expanduser(), context)
    for source in SOURCES:
        if source.accepts(given):
            return source.read(given, context)
    raise InputError(_why_unaccepted(given, context.name))


def _why_unaccepted(path: Path, name: str) -> str:
    if first_bytes(path) == OLD_EXCEL:
        return f"{name} is an old or password-protected Excel file. Save it as xlsx or CSV."
    if path.is_dir():
        return f"{name} is a folder. Give one file."
    return f"{name} is not a plain file." if path.exists() else f"The file {path} does not exist."
