import gzip
import io

import polars as pl

from lookalike.ingest.sources.parquet import ParquetFile
from tests.ingest.sources.contract import TABLE, FileContract, refused


class TestParquetFile(FileContract):
    source = ParquetFile

    def content(self, rows):
        file = io.BytesIO()
        pl.DataFrame(rows[1:], schema=dict.fromkeys(rows[0], pl.String), orient="row").write_parquet(file)
        return file.getvalue()

    def test_a_file_that_is_cut_short_is_refused(self, tmp_path):
        refused(tmp_path, self.content(TABLE)[:-20], "Parquet file")

    def test_a_columns_name_is_never_counted_as_a_listed_id(self, shop):
        shop.load(users="user_id\nann\nbob\n")
        content = self.content([["chosen"], ["ann"], ["bob"]])
        assert [shop.match(file).report.rows for file in (content, gzip.compress(content))] == [2, 2]
