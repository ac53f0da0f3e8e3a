"""Making a file is not delivering it."""

import itertools

import pytest

from lookalike import InputError
from lookalike.common import outputs
from tests import planted
from tests.delivery.lists import read, sha256, store_audience, store_seed

NAMES = {sha256(f"{name}@example.com"): name for name in "abcdef"}


@pytest.fixture
def shop(with_people):
    return with_people(user_id=list("abcdef"), email=[f"{name}@example.com" for name in "abcdef"])


@pytest.fixture
def export(shop, tmp_path):
    """Gives the report, and then each file's people as one text: removals before additions."""

    def files(people=None, name="list", **options):
        if people:
            store_audience(shop, name, people)
        report = shop.export(name, tmp_path / "out.csv", "meta", **options)
        return report, *("".join(sorted(NAMES[email] for email in read(file)["email"])) for file in report.files)

    return files


def test_changes_are_right_whichever_earlier_files_were_uploaded(export):
    earlier = [export("abc"), export("abd"), export("ace", changes=True), export("abe")]
    _, removed, added = export("abcf", changes=True)
    for uploads in itertools.product([False, True], repeat=3):
        platform = set(earlier[0][1])
        for _, *files in itertools.compress(earlier[1:], uploads):
            platform = platform - set("".join(files[:-1])) | set(files[-1])
        assert platform - set(removed) | set(added) == set("abcf")
    assert (removed, added) == ("de", "bcf")


def test_changes_stay_pending_until_an_upload_is_confirmed(shop, export):
    export("abc")
    report, *files = export("abd", changes=True)
    export()
    assert export(changes=True)[1:] == tuple(files) == ("c", "d")
    export("abe")
    shop.confirm_upload(report.id)
    assert export(changes=True)[1:] == ("d", "e")
    assert [past.id for past in shop.exports() if past.uploaded_at] == [report.id]


def test_a_full_file_settles_removals_only_if_it_replaced_the_list(shop, export):
    assert export("abc", changes=True)[1:] == export(changes=True)[1:] == ("", "abc")
    full, _ = export("abd")
    shop.confirm_upload(full.id)
    changes, *files = export(changes=True)
    assert files == ["c", ""]
    shop.confirm_upload(full.id, replaced=True)
    assert export(changes=True)[1:] == ("", "")
    for export_id, cause in ((changes.id, "Only a full file"), ("nothing", "no export")):
        with pytest.raises(InputError, match=cause):
            shop.confirm_upload(export_id, replaced=True)


def test_a_member_who_shares_a_detail_with_a_removed_row_is_sent_again(with_people, export):
    with_people(user_id=["a", "b"], email=["a@example.com", "b@example.com"], phone=["+442079460958"] * 2)
    export("abc")
    assert export("bc", changes=True)[1:] == ("a", "b")


def test_history_follows_a_rename_and_ends_with_a_deletion(shop, export):
    export("abc")
    shop.rename_audience("list", "renamed")
    assert shop.exports()[0].name == "renamed"
    assert export("abd", "renamed", changes=True)[1:] == ("c", "d")
    shop.delete_audience("renamed")
    assert export("ae", "renamed", changes=True)[1:] == ("", "ae")


def test_whoever_joins_the_seed_or_an_exclusion_leaves_the_files(shop, export):
    store_seed(shop, "buyers", "f")
    store_audience(shop, "other", "f")
    store_audience(shop, "list", "cde", seed="vip", exclude=["buyers", "other"])
    export()
    for seed, people in (("vip", "abc"), ("buyers", "d")):
        store_seed(shop, seed, people)
    store_audience(shop, "other", "e")
    report, removed, _ = export(changes=True)
    assert removed == "cde"
    assert report.left_out == {"in the seed": 1, "in buyers, which is excluded": 1, "in other, which is excluded": 1}


def test_an_export_is_logged_before_its_file_appears(shop, tmp_path, monkeypatch):
    publish, out = outputs.Batch.publish, tmp_path / "out"

    def killed_as_the_files_appear(batch):
        publish(batch)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(outputs.Batch, "publish", killed_as_the_files_appear)
        shop.export_batch(out, to="meta", ticket="job")
    [removal] = shop.forget(planted.listed(tmp_path / "erase.csv", ["a"])).removal_files
    assert read(removal)["email"].to_list() == [sha256("a@example.com")]
    assert shop.export_batch(out, to="meta", ticket="job").exports == shop.exports()
    assert len(read(out / "all-meta.csv")) == 5
