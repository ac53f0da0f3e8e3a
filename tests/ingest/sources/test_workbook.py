import io
import zipfile

import pytest
import xlsxwriter

from lookalike import InputError
from lookalike.ingest import limits
from lookalike.ingest.sources.workbook import Workbook
from tests.ingest.sources.contract import TABLE, FileContract, dressed, read, refused, table


def as_workbook(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def zipped():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("[Content_Types].xml", "a")
    return file.getvalue()


class TestWorkbook(FileContract):
    source = Workbook

    def content(self, rows):
        return as_workbook(rows)


def test_the_table_is_found_among_sheets_titles_and_footers(tmp_path):
    assert read(tmp_path, as_workbook([["Read me"]], dressed(table()))) == table()


def test_a_broken_workbook_is_refused_in_one_line(tmp_path):
    refused(tmp_path, as_workbook([]), "is empty")
    refused(tmp_path, as_workbook(TABLE)[:-99], "no workbook")
    refused(tmp_path, zipped(), "no workbook")


def test_a_workbook_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    refused(tmp_path, as_workbook(TABLE), "limit")


@pytest.mark.parametrize("cell", ["XFD1048576", "CQ1048576"])
def test_one_far_cell_does_not_exhaust_memory(tmp_path, cell):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "user_id")
        sheet.write(cell, "stray")
    with pytest.raises(InputError, match="far outside"):
        read(tmp_path, file.getvalue())


def test_one_long_string_in_every_row_does_not_exhaust_memory(tmp_path):
    text = "long " * 6000
    with pytest.raises(InputError, match="too much memory"):
        read(tmp_path, as_workbook([["user_id", "a", "b", "c"], *[["1", text, text, text]] * 10_000]))
