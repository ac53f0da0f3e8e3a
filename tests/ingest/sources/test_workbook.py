import io
import zipfile
from datetime import datetime
from xml.sax.saxutils import escape

import pytest
import xlsxwriter
import xlwt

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


def as_xls(rows):
    book, file, dated = xlwt.Workbook(), io.BytesIO(), xlwt.easyxf(num_format_str="dd/mm/yy hh:mm")
    sheet = book.add_sheet("Orders")
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell, *[dated] * isinstance(cell, datetime))
    book.save(file)
    return file.getvalue()


def as_ods(rows):
    def written(cell):
        if isinstance(cell, datetime):
            return f'<table:table-cell office:value-type="date" office:date-value="{cell.isoformat()}"/>'
        if isinstance(cell, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in (cell or "").split("\n"))
        return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(written, row))}</table:table-row>" for row in rows)
    # LibreOffice fills a sheet up with repeated empty rows.
    body += '<table:table-row table:number-rows-repeated="1048000">'
    body += '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="A">{body}</table:table></office:body>')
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


class TestXls(TestWorkbook):
    def content(self, rows):
        return as_xls(rows)


class TestOds(TestWorkbook):
    def content(self, rows):
        return as_ods(rows)


@pytest.mark.parametrize("saved", [as_xls, as_ods])
def test_typed_cells_below_a_title_keep_their_values(shop, saved):
    sales = [[820982911946154, "007", datetime(2025, 2, day, 19, 5), 62.25] for day in (1, 2)]
    report = shop.load(events=saved([["Our orders"], [], ["user_id", "sku", "date", "value"], *sales]))
    assert f"{report.first_event:%F %T}" == "2025-02-01 19:05:00"
    assert shop.spend() == {"820982911946154": 124.5}
    assert shop.table("items")["item_id"].to_list() == ["007"]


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
