"""Parquet files."""

from pathlib import Path

import polars as pl

from lookalike.common import InputError, is_full_disk
from lookalike.ingest.sources.files import first_bytes
from lookalike.ingest.sources.nesting import sheet_of_frame
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.source import ReadContext, Source


class ParquetFile(Source[Path]):
    def accepts(self, given: object) -> bool:
        return first_bytes(given) == b"PAR1"

    def read(self, given: Path, context: ReadContext) -> Sheet:
        try:
            return sheet_of_frame(context, pl.scan_parquet(given.resolve(), glob=False, hive_partitioning=False))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            if is_full_disk(error):
                raise
            raise InputError(f"{context.name} is a damaged or incomplete Parquet file. Export it again.") from None
