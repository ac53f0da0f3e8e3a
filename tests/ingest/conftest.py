import itertools

import polars as pl
import pytest

from lookalike import Workspace
from lookalike.ingest import MatchOptions, match_people
from lookalike.ingest.inbox import Event

pytest.register_assert_rewrite("tests.ingest.sources.contract")


class Shop:
    """A real workspace that takes files as text, bytes, frames or paths."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.numbers = folder, itertools.count()
        self.workspace = Workspace(folder / "workspace")
        self.store = self.workspace.store

    def file(self, content):
        path = self.folder / f"file-{next(self.numbers)}"
        if isinstance(content, pl.DataFrame):
            content.write_parquet(path)
        elif isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            return content
        return path

    def load(self, **given):
        files = {t: self.file(given.pop(t)) for t in ("events", "users", "items", "impressions") if t in given}
        report = self.workspace.import_data(**files, **given)
        for file in report.files:
            assert file.rows == file.added + file.updated + sum(file.skipped.values())
        return report

    def match(self, content, **options):
        return match_people(self.store, self.store.dataset(), self.file(content), MatchOptions.of(**options))

    def matched(self, content, **options):
        return self.store.dataset().user_ids(self.match(content, **options).people["person"].to_numpy()).to_list()

    def table(self, name):
        dataset = self.store.dataset()
        return getattr(dataset, name)().collect()

    def base(self, *columns):
        return self.table("people").filter("in_base").sort("user_id").select(columns).rows()

    def post(self, *events):
        self.workspace.post_events([Event(**event) for event in events])
        return self.workspace.update().imported

    def spend(self):
        events = self.table("events").join(self.table("people"), "person")
        return dict(events.group_by("user_id").agg(pl.col("value").sum()).rows())

    def reachable(self):
        return sorted(self.table("people").filter(self.store.dataset().reachable)["user_id"])

    def version(self):
        return self.store.dataset().version.name


@pytest.fixture(scope="session")
def new_shop(tmp_path_factory):
    """The folder's name has characters that patterns, SQL and partitioned paths give a meaning to."""
    return lambda: Shop(tmp_path_factory.mktemp("ingest") / "it's [a] shop=1*")


@pytest.fixture
def shop(new_shop):
    return new_shop()
