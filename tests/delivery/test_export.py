import stat
from pathlib import Path

import polars as pl
import pytest

from lookalike import InputError, Workspace
from lookalike.common.outputs import without_formulas
from tests.delivery.lists import store_audience

IDS = ["007", "=1+1", "ada", "ben"]


def import_users(workspace, ids, consent="yes", **options):
    file = workspace.store.root.parent / "users.csv"
    pl.DataFrame({"user_id": ids}).with_columns(consent=pl.lit(consent)).write_csv(file)
    workspace.import_data(users=file, **options)


@pytest.fixture
def workspace(tmp_path):
    """It holds the audience "best", of the people in IDS, in that order."""
    workspace = Workspace(tmp_path / "shop")
    import_users(workspace, IDS)
    store_audience(workspace, "best", IDS, [0.9, 0.5, 0.0, -0.25])
    return workspace


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_a_csv_is_ranked_private_and_free_of_formulas(workspace, folder):
    report = workspace.export("best", folder / "best.csv")
    assert report.files[0].read_text() == "user_id,score,rank\n007,0.9,1\n'=1+1,0.5,2\nada,0.0,3\nben,-0.25,4\n"
    assert (report.rows, report.left_out) == (4, {})
    assert "apostrophe" in report.warnings[0]
    assert stat.S_IMODE(report.files[0].stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "to"), [("best.parquet", None), ("best", "parquet")])
def test_parquet_keeps_ids_as_they_are(workspace, folder, name, to):
    assert workspace.export("best", folder / name, to).warnings == []
    assert pl.read_parquet(folder / name).equals(workspace.audience("best").members())
    assert pl.read_parquet(folder / name)["user_id"].to_list() == IDS


def test_people_who_can_no_longer_be_reached_are_left_out_and_counted(workspace, folder):
    import_users(workspace, IDS[:3], replace=True)
    import_users(workspace, ["007"], consent="no")
    report = workspace.export("best", folder / "best.parquet")
    assert report.left_out == {"no longer in the base": 1, "no consent": 1}
    assert pl.read_parquet(folder / "best.parquet")["rank"].to_list() == [2, 3]


def test_an_empty_export_says_so(workspace, folder):
    import_users(workspace, IDS, consent="no")
    assert "Nobody" in workspace.export("best", folder / "best.csv").warnings[0]
    assert (folder / "best.csv").read_text() == "user_id,score,rank\n"


def test_a_failed_export_leaves_the_old_file_and_nothing_else(workspace, folder, monkeypatch):
    def fill_the_disk(_, stream):
        stream.write(b"user_id,")
        raise OSError("No space left on device")

    (folder / "best.csv").write_text("old")
    monkeypatch.setattr(pl.DataFrame, "write_csv", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        workspace.export("best", folder / "best.csv")
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"best.csv": "old"}


@pytest.mark.parametrize(
    ("file", "to", "words"),
    [
        ("missing/best.csv", None, "does not exist"),
        (".", None, "is a folder"),
        ("best.csv", "fax", "csv, parquet"),
        ("../shop/catalog.db", None, "belongs to the workspace"),
    ],
)
def test_a_bad_target_is_refused(workspace, folder, file, to, words):
    with pytest.raises(InputError, match=words):
        workspace.export("best", folder / Path(file), to)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("cell", "written"),
    [("@SUM(A1)", "'@SUM(A1)"), (" =1", "' =1"), ("-2+3", "'-2+3"), ("a;=1", "a;'=1"), ("-42", "-42"), ("a-b", "a-b")],
)
def test_only_cells_that_would_run_are_changed(cell, written):
    table, changed = without_formulas(pl.DataFrame({"user_id": [cell]}))
    assert (table.item(), changed) == (written, int(cell != written))


@pytest.mark.parametrize("link", ["weekly", "best-csv.csv"])
def test_a_confined_batch_follows_no_link_out_of_its_folder(workspace, folder, tmp_path, link):
    (folder / link).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="only inside"):
        workspace.export_batch(folder / "weekly" if link == "weekly" else folder, within=folder)
    assert not (tmp_path / "elsewhere").exists()
