"""The one reader: it hands what a user gave to the source that accepts it."""

import tempfile
from pathlib import Path
from typing import Any

from lookalike.common import InputError
from lookalike.ingest.inputs.given import Given, name_of
from lookalike.ingest.inputs.parts import parts_of
from lookalike.ingest.sources.delimited import DelimitedText
from lookalike.ingest.sources.files import unpacked
from lookalike.ingest.sources.frame import MemoryTable
from lookalike.ingest.sources.json_text import JsonText
from lookalike.ingest.sources.parquet import ParquetFile
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.source import ReadContext, Source
from lookalike.ingest.sources.table_bounds import IsHeader
from lookalike.ingest.sources.workbook import Workbook

# The first that accepts wins. Delimited text accepts any file, so it stays last.
SOURCES: tuple[Source[Any], ...] = (
    MemoryTable(),
    ParquetFile(),
    Workbook(),
    JsonText(),
    DelimitedText(),
)


def open_sheet(
    given: Given, scratch: Path, is_header: IsHeader, most_bytes: int | None = None, most_rows: int | None = None
) -> Sheet:
    """Of one table. The sheet lives as long as `scratch` does."""
    part, *others = parts_of(given, scratch, most_bytes)
    if others:
        raise InputError(f"{name_of(given)} comes to {len(others) + 1:,} files. Give one.")
    context = ReadContext(part.name, Path(tempfile.mkdtemp(dir=scratch)), is_header, most_bytes, most_rows)
    content = unpacked(part.content, context) if isinstance(part.content, Path) else part.content
    for source in SOURCES:
        if source.accepts(content):
            return source.read(content, context)
    if not isinstance(content, Path):
        raise InputError(f"A {type(content).__name__} cannot be read. Give a path, or a Polars, pandas or Arrow table.")
    raise InputError(f"{part.name} is not a plain file." if content.exists() else f"The file {content} does not exist.")
