import csv
import io
import stat
import zipfile

import polars as pl
import pytest

from lookalike import InputError
from lookalike.ingest import limits
from lookalike.ingest.inputs.parts import parts_of
from tests.ingest.sources.contract import FileContract, refused
from tests.ingest.sources.test_workbook import as_workbook

HEADER = "order_id,user_id,item_id,timestamp,value,status\n"
MAY = HEADER + "1,ann,mug,2025-05-01,10,paid\n2,bob,mug,2025-05-02,20,paid\n3,bob,tea,2025-05-03,5,paid\n"
JUNE = HEADER + "2,bob,mug,2025-05-02,20,refunded\n3,bob,tea,2025-05-03,5,paid\n4,cy,tea,2025-06-01,7,paid\n"
EXTRAS = {"__MACOSX/._a.csv": b"\0\5\26\7", ".DS_Store": b"\0\0", "Thumbs.db": b"\0", "README.txt": "Hello"}


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def folder_of(parent, entries):
    for name, content in entries.items():
        (file := parent / "drop" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    return parent / "drop"


class TestZipOfOneFile(FileContract):
    test_it_is_chosen_for_its_own_kind_and_accepts_no_other_object = test_it_reads_the_same_in_gzip = None

    def content(self, rows):
        csv.writer(text := io.StringIO()).writerows(rows)
        return zipped(EXTRAS | {"export/a.csv": text.getvalue()})


@pytest.mark.parametrize("kind", ["list", "folder", "zip"])
def test_overlapping_parts_are_one_import_and_replace_once(shop, kind):
    entries = {"orders_10.csv": JUNE.encode("utf-16"), "orders_2.csv": MAY, "orders_3.csv": HEADER} | EXTRAS
    folder = folder_of(shop.folder, entries)
    listed = [str(folder / "orders_2.csv"), folder / "orders_10.csv"]
    shop.load(events=HEADER + "9,old,mug,2024-01-01,99,paid\n")
    report = shop.load(events={"list": listed, "folder": folder, "zip": zipped(entries)}[kind], replace=True)
    assert shop.spend() == {"ann": 10, "bob": 5, "cy": 7}
    assert [file.file.split("/")[-1] for file in report.files] == ["orders_2.csv", "orders_10.csv"]
    assert any("empty" in note for note in report.files[0].notes) == (kind != "list")
    assert len(shop.workspace.imports()) == 2
    shop.workspace.undo_import(report.id)
    assert shop.spend() == {"old": 99}


def test_an_older_export_loses_wherever_it_stands_among_the_parts(shop):
    newer = JUNE.replace("20,refunded", "25,paid")
    shop.load(
        events=[
            shop.file(newer),
            shop.file(MAY),
            shop.file(newer[: newer.index("2,bob")] + "5,di,mug,2025-04-01,1,paid"),
        ]
    )
    assert shop.spend() == {"ann": 10, "bob": 30, "cy": 7, "di": 1}


def test_one_bad_part_changes_nothing(shop):
    shop.load(events=MAY)
    before = shop.version()
    with pytest.raises(InputError, match=r"drop/b\.csv looks like"):
        shop.load(events=folder_of(shop.folder, {"a.csv": JUNE, "b.csv": "user_id,colour\n1,red\n"}))
    assert (shop.version(), len(shop.workspace.imports())) == (before, 1)


def test_parts_of_different_kinds_and_tables_mix(shop):
    workbook = as_workbook([["user_id", "city"], ["bob", "Rome"], ["cy", "Bern"], ["ann", "Oslo"]])
    users = zipped({"1.csv": "user_id,city\nann,Oslo\nbob,Graz\n", "2.xlsx": workbook})
    shown = [pl.DataFrame({"user_id": ["ann", name], "clicked": [1, 0]}) for name in ("bob", "cy")]
    report = shop.load(users=users, impressions=shown)
    assert [(file.added, file.updated) for file in report.files] == [(2, 0), (1, 1), (2, 0), (1, 0)]
    assert shop.table("profiles")["city"].to_list() == ["Oslo", "Rome", "Bern"]


def test_a_part_with_unclear_dates_and_amounts_follows_the_others(shop):
    rows = ['ann,mug,01/02/2025,"1,234"\n', 'bob,mug,13/02/2025,"1,5"\n']
    report = shop.load(events=[shop.file("user_id,item_id,date,value\n" + row) for row in rows])
    assert (f"{report.first_event:%F}", report.total_value) == ("2025-02-01", 2.734)


def test_a_preview_shows_the_first_part(shop):
    seen = shop.workspace.preview([shop.file(MAY), shop.file(JUNE)], "events")
    assert (seen.rows[0][1], seen.problem) == ("ann", None)
    assert "the first of 2 files" in seen.notes[-1]


def test_overlapping_lists_of_people_count_a_row_once_and_unlike_ones_are_refused(shop):
    shop.load(events=MAY)
    lists = {"a.csv": "user_id,value\nann,3\nann,3\n", "b.csv": "value,user_id\n3,ann\n4,bob\n"}
    assert shop.match(zipped(lists), value_column="value").people["value"].to_list() == [6, 4]
    with pytest.raises(InputError, match="other columns"):
        shop.match(zipped(lists | {"c.csv": "email\nann@example.com\n"}))


def link():
    entry = zipfile.ZipInfo("a.csv")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def locked(packed):
    flags = packed.index(b"PK\1\2") + 8
    return packed[:flags] + b"\1" + packed[flags + 1 :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: zipped({"a.csv": b"1\n" * 10**7}), "times its size"),
        (lambda: zipped({"a.csv": zipped({"b.csv": MAY})}), "another zip"),
        (lambda: zipped({f"{number}.csv": "" for number in range(21)}), "more than 20 files"),
        (lambda: zipped({link(): "../b.csv"}), "a link"),
        (lambda: zipped({"a.csv": MAY}, zipfile.ZIP_BZIP2), "unusual method"),
        (lambda: zipped({"a.csv": MAY}, zipfile.ZIP_STORED).replace(b"ann", b"amy"), "damaged"),
        (lambda: zipped({"a.csv": MAY})[:-9], "damaged"),
        (lambda: locked(zipped({"a.csv": MAY})), "password"),
        (lambda: zipped(EXTRAS), "no table"),
    ],
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "ENTRIES", 20)
    refused(tmp_path, content(), cause)


def test_an_entrys_name_does_not_say_where_it_is_written(shop):
    (scratch := shop.folder / "scratch").mkdir()
    [part] = parts_of(shop.file(zipped({"../../out.csv": MAY})), scratch)
    assert part.content.resolve().is_relative_to(scratch)
    assert not list(shop.folder.rglob("out.csv"))


def test_a_folder_is_limited_and_no_link_leads_out_of_it(tmp_path, monkeypatch):
    folder = folder_of(tmp_path, {"a.csv": MAY, "x/y/b.csv": JUNE})
    (folder / "loop").symlink_to(folder)
    assert [part.name for part in parts_of(folder, tmp_path)] == ["drop/a.csv", "drop/x/y/b.csv"]
    for limit, cause in {"PARTS": "more than 1 files", "ENTRIES": "files and folders", "FOLDER_DEPTH": "deep"}.items():
        with monkeypatch.context() as patch, pytest.raises(InputError, match=cause):
            patch.setattr(limits, limit, 1)
            parts_of(folder, tmp_path)
    (tmp_path / "other.csv").write_text(MAY)
    (folder / "c.csv").symlink_to(tmp_path / "other.csv")
    with pytest.raises(InputError, match="leads out"):
        parts_of(folder, tmp_path)
