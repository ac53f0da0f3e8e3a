import csv
import gzip
import io
import random
import zipfile

import polars as pl
import pytest
import xlsxwriter

from lookalike import InputError
from lookalike.ingest import limits
from lookalike.ingest.columns.mapping import header_test
from lookalike.ingest.sources.choosing import open_sheet

CELLS = ["007", "NA", "José Müller", 'a "b" c', "x,y;z", "two\nlines", "1,5", "Zoë", None]


def as_csv(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def as_workbook(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def as_parquet(rows):
    file = io.BytesIO()
    pl.DataFrame(rows[1:], schema=dict.fromkeys(rows[0], pl.String), orient="row").write_parquet(file)
    return file.getvalue()


def dressed(rows):
    return [["Our customers"], ["As of today"], [], *rows[:3], [], *rows[3:], [], ["Total", "12"], ["Do not share"]]


FORMS = {
    "csv": lambda rows: as_csv(rows).encode(),
    "marked utf-8": lambda rows: as_csv(rows, end="\r\n").encode("utf-8-sig"),
    "utf-16 tabs": lambda rows: as_csv(rows, "\t", "\r\n").encode("utf-16"),
    "european excel": lambda rows: ("sep=;\n" + as_csv(rows, ";")).encode("cp1252"),
    "pipes": lambda rows: as_csv(rows, "|").encode(),
    "gzip": lambda rows: gzip.compress(as_csv(rows).encode()),
    "report": lambda rows: as_csv(dressed(rows)).encode(),
    "joined": lambda rows: as_csv(rows[:4] + rows[:1] + rows[4:]).encode(),
    "workbook": lambda rows: as_workbook([["Read me"]], dressed(rows)),
    "parquet": as_parquet,
}


def read(folder, content, most_bytes=None):
    (folder / "list [1].dat").write_bytes(content)
    sheet = open_sheet(folder / "list [1].dat", folder, header_test([]), most_bytes)
    return [sheet.headers, *map(list, sheet.cells.drop("row", "overflow").collect().rows())]


@pytest.mark.parametrize("form", FORMS)
def test_a_table_saved_in_any_form_reads_back_the_same(tmp_path, form):
    for seed in range(3):
        draw = random.Random(seed)
        rows = [["user_id", "^note.*$", "it's *", "city"]]
        rows += [[f"{number:04}", *draw.choices(CELLS, k=2), "Köln"] for number in range(12)]
        assert read(tmp_path, FORMS[form](rows)) == rows


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp949", "김철수 고객님"), ("cp932", "山田太郎さま"), ("cp1252", "Renée")]
)
def test_windows_code_pages(tmp_path, encoding, name):
    rows = [["user_id", "name"], *([str(number), name] for number in range(9))]
    assert read(tmp_path, as_csv(rows).encode(encoding)) == rows


def test_an_accent_far_into_a_file_decides_its_encoding(tmp_path):
    text = "user_id,name\n" + f"1,{'a' * 100}\n" * 12_000 + "2,Renée\n"
    assert read(tmp_path, text.encode("cp1252"))[-1] == ["2", "Renée"]


def test_short_rows_and_stray_quotes_keep_their_cells(tmp_path):
    text = b'sku,title,price\n1,5" nail,2\n2,hammer\n3,"saw, large",4,\n'
    assert read(tmp_path, text)[1:] == [["1", '5" nail', "2"], ["2", "hammer", None], ["3", "saw, large", "4"]]


def test_a_list_without_a_header_keeps_its_first_row(tmp_path):
    assert read(tmp_path, b"001\n002\n") == [["column 1"], ["001"], ["002"]]


def zipped():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.txt", "a")
    return file.getvalue()


TABLE = [["user_id", "age"], ["1", "2"]]
BROKEN = {
    "is empty": [b"", b"\xef\xbb\xbf\n \n", b"user_id,email\n", gzip.compress(b""), as_workbook([])],
    "gzip": [FORMS["gzip"](TABLE)[:-9]],
    "Parquet file": [as_parquet(TABLE)[:-20]],
    "not an xlsx": [as_workbook(TABLE)[:-99], zipped()],
    "not text": [b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9],
    "quotation mark": [b'user_id,name\n1,"Ann\n2,Bob\n3,Cy\n'],
    "columns": [b"user_id" + b",x" * limits.COLUMNS + b"\n1\n"],
    "characters": [b"user_id,note\n1," + b"x" * size + b"\n" for size in (limits.CELL_CHARACTERS + 1, 2**22)],
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_in_one_line(tmp_path, cause):
    for content in BROKEN[cause]:
        with pytest.raises(InputError, match=cause) as error:
            read(tmp_path, content)
        assert "\n" not in str(error.value)


def test_packed_files_are_limited_by_their_unpacked_size(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, gzip.compress(b"1\n" * 10**6), most_bytes=10**5)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, as_workbook(TABLE))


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


def test_a_missing_file_a_folder_and_a_missing_column(shop):
    with pytest.raises(InputError, match="does not exist"):
        shop.load(users=shop.folder / "none.csv")
    with pytest.raises(InputError, match="is a folder"):
        shop.load(users=shop.folder)
    with pytest.raises(InputError, match=r"--column events\.timestamp=HEADER"):
        shop.load(events="user_id,item_id\n1,2\n")


def test_a_preview_shows_the_mapping_and_what_is_missing(shop):
    file = shop.file("Kundennummer;Artikel;Wann\n01;A;2025-01-02\n")
    seen = shop.workspace.preview(file, "events")
    assert (seen.headers, seen.rows) == (["Kundennummer", "Artikel", "Wann"], [["01", "A", "2025-01-02"]])
    assert seen.mapping == {"user_id": "Kundennummer", "item_id": "Artikel"}
    assert "timestamp" in seen.problem
    assert shop.workspace.preview(file, "events", columns={"events": {"timestamp": "wann"}}).problem is None
