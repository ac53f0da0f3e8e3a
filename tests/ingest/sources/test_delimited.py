import csv
import gzip
import io

import pytest

from lookalike.ingest import limits
from lookalike.ingest.sources.delimited import DelimitedText
from tests.ingest.sources.contract import FileContract, dressed, read, refused, table


def as_csv(rows, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


class TestDelimitedText(FileContract):
    source = DelimitedText

    def content(self, rows):
        return as_csv(rows).encode()


FORMS = {
    "marked utf-8": lambda rows: as_csv(rows, end="\r\n").encode("utf-8-sig"),
    "utf-16 tabs": lambda rows: as_csv(rows, "\t", "\r\n").encode("utf-16"),
    "european excel": lambda rows: ("sep=;\n" + as_csv(rows, ";")).encode("cp1252"),
    "pipes": lambda rows: as_csv(rows, "|").encode(),
    "report": lambda rows: as_csv(dressed(rows)).encode(),
    "joined": lambda rows: as_csv(rows[:4] + rows[:1] + rows[4:]).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_saved_in_any_form_reads_back_the_same(tmp_path, form):
    assert read(tmp_path, FORMS[form](table())) == table()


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


BROKEN = {
    "is empty": [b"", b"\xef\xbb\xbf\n \n", gzip.compress(b"")],
    "not text": [b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9],
    "quotation mark": [b'user_id,name\n1,"Ann\n2,Bob\n3,Cy\n'],
    "columns": [b"user_id" + b",x" * limits.COLUMNS + b"\n1\n"],
    "characters": [b"user_id,note\n1," + b"x" * size + b"\n" for size in (limits.CELL_CHARACTERS + 1, 2**22)],
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_in_one_line(tmp_path, cause):
    for content in BROKEN[cause]:
        refused(tmp_path, content, cause)
