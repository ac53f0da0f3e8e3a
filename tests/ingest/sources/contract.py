"""What every source must do. Its tests inherit `SourceContract`."""

import gzip
import random

import pytest

from lookalike import InputError
from lookalike.ingest import limits
from lookalike.ingest.columns.mapping import header_test
from lookalike.ingest.sources.choosing import SOURCES, open_sheet

CELLS = ["007", "NA", "José Müller", 'a "b" c', "x,y;z", "two\nlines", "1,5", "Zoë", None]
TABLE = [["user_id", "age"], ["1", "2"]]


def dressed(rows):
    return [["Our customers"], ["As of today"], [], *rows[:3], [], *rows[3:], [], ["Total", "12"], ["Do not share"]]


def table(seed=0):
    draw = random.Random(seed)
    rows = [[f"{number:04}", *draw.choices(CELLS, k=2), "Köln"] for number in range(36)]
    return [["user_id", "^note.*$", "it's *", "city"], *rows]


def saved(folder, content):
    (folder / "list [1].dat").write_bytes(content)
    return folder / "list [1].dat"


def rows_of(sheet):
    return [sheet.headers, *map(list, sheet.cells.drop("row", "overflow").collect().rows())]


def read(folder, content, **most):
    return rows_of(open_sheet(saved(folder, content), folder, header_test([]), **most))


def refused(folder, content, cause, **most):
    with pytest.raises(InputError, match=cause) as error:
        read(folder, content, **most)
    assert "\n" not in str(error.value)


class SourceContract:
    source: type

    def given(self, rows, folder):
        """What a user would give for these rows, of which the first is the header."""
        raise NotImplementedError

    def opened(self, rows, folder):
        return open_sheet(self.given(rows, folder), folder, header_test([]))

    def test_it_is_chosen_for_its_own_kind_and_accepts_no_other_object(self, tmp_path):
        given = self.given(TABLE, tmp_path)
        chosen = next(source for source in SOURCES if source.accepts(given))
        assert type(chosen) is self.source
        assert not chosen.accepts(object())

    def test_a_table_reads_back_the_same_with_its_rows_numbered(self, tmp_path):
        sheet = self.opened(table(), tmp_path)
        assert rows_of(sheet) == table()
        assert sheet.cells.select("row", "overflow").collect().rows() == [(row, False) for row in range(1, 37)]

    def test_cells_are_trimmed_and_a_blank_is_null(self, tmp_path):
        sheet = self.opened([["user_id", "city"], ["1", " Oslo\xa0"], ["2", " "]], tmp_path)
        assert rows_of(sheet)[1:] == [["1", "Oslo"], ["2", None]]

    @pytest.mark.parametrize("cause", ["is empty", "columns"])
    def test_a_table_without_rows_or_with_too_many_columns_is_refused(self, tmp_path, monkeypatch, cause):
        monkeypatch.setattr(limits, "COLUMNS", 2)
        with pytest.raises(InputError, match=cause):
            self.opened(TABLE[:1] if cause == "is empty" else table(), tmp_path)

    def test_a_cell_that_is_too_long_is_refused(self, tmp_path, monkeypatch):
        monkeypatch.setattr(limits, "CELL_CHARACTERS", 9)
        with pytest.raises(InputError, match="characters"):
            self.opened([*TABLE, ["3", "x" * 10]], tmp_path)


class FileContract(SourceContract):
    def content(self, rows):
        raise NotImplementedError

    def given(self, rows, folder):
        return saved(folder, self.content(rows))

    def test_it_reads_the_same_in_gzip(self, tmp_path):
        assert read(tmp_path, gzip.compress(self.content(table(1)))) == table(1)

    def test_a_file_that_is_too_large_is_refused(self, tmp_path):
        refused(tmp_path, self.content(TABLE), "limit", most_bytes=5)
