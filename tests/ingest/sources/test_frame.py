import polars as pl

from lookalike.ingest.sources.frame import MemoryTable
from tests.ingest.sources.contract import SourceContract


class TestMemoryTable(SourceContract):
    source = MemoryTable

    def given(self, rows, folder):
        return pl.DataFrame(rows[1:], schema=dict.fromkeys(rows[0], pl.String), orient="row")


class TestLazyFrame(TestMemoryTable):
    def given(self, rows, folder):
        return super().given(rows, folder).lazy()


class TestPandas(TestMemoryTable):
    def given(self, rows, folder):
        return super().given(rows, folder).to_pandas()


class TestArrow(TestMemoryTable):
    def given(self, rows, folder):
        return super().given(rows, folder).to_arrow()
