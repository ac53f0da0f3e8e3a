from datetime import UTC, datetime

import polars as pl
import pytest

from lookalike import InputError, Workspace
from lookalike.ingest import inbox
from lookalike.ingest.inbox import Event
from tests import planted


@pytest.fixture
def posted(tmp_path):
    """Four batches wait, of one event each."""
    shop = Workspace(tmp_path / "workspace")
    shop.import_data(users=planted.listed(tmp_path / "users.csv", ["ann", "bob"]))
    for number in range(4):
        shop.post_events([Event(user_id="ann", item_id=f"item-{number}")])
    return shop


def test_a_bad_batch_holds_up_neither_the_others_nor_an_erasure(posted, tmp_path):
    inbox.waiting(posted.store)[1].write_bytes(b"PAR1 bob")
    report = posted.update().imported
    assert (report.events, "1 posted batch(es) could not" in report.files[-1].notes[-1]) == (3, True)
    assert [problem.cause for problem in posted.check().problems] == ["could not be imported"]
    posted.forget(planted.listed(tmp_path / "erase.csv", ["bob"]))
    assert inbox.waiting(posted.store) == []


def test_an_impossible_time_that_was_once_accepted_is_skipped_and_counted(posted):
    batch, before_year_one = inbox.waiting(posted.store)[0], pl.lit(datetime(1, 1, 1, tzinfo=UTC)).dt.offset_by("-1h")
    pl.read_parquet(batch).with_columns(timestamp=before_year_one).write_parquet(batch)
    report = posted.update().imported
    assert (report.events, sum(report.files[0].skipped.values()), inbox.waiting(posted.store)) == (3, 1, [])


def test_a_refused_import_deletes_no_batch(posted, monkeypatch):
    def refuse(*_, **__):
        raise InputError("Not now.")

    with monkeypatch.context() as patch:
        patch.setattr(inbox, "import_tables", refuse)
        assert "Not now." in posted.update().problems[0]
    assert posted.update().imported.events == 4
