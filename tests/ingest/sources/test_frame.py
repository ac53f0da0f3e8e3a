from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lookalike import InputError
from lookalike.ingest import MatchOptions, keep_given, match_people
from lookalike.ingest.sources.frame import MemoryTable
from tests.ingest.sources.contract import SourceContract


class TestMemoryTable(SourceContract):
    source = MemoryTable

    def given(self, rows, folder):
        return pl.DataFrame(rows[1:], schema=dict.fromkeys(rows[0], pl.String), orient="row")


class TestLazyFrame(TestMemoryTable):
    def given(self, rows, folder):
        return super().given(rows, folder).lazy()


class TestPandas(TestMemoryTable):
    def given(self, rows, folder):
        return super().given(rows, folder).to_pandas()


class TestArrow(TestMemoryTable):
    def given(self, rows, folder):
        return super().given(rows, folder).to_arrow()


def orders():
    return pd.DataFrame(
        {
            "user_id": [1001.0, 1002.0, np.nan],
            "item_id": pd.Categorical([7, 8, 7]),
            "timestamp": pd.to_datetime(["2025-03-14 10:00", "2025-03-15 10:00", "2025-03-16 10:00"]),
            "value": np.array([19.99, np.nan, 5], dtype="float32"),
        }
    )


def aware(frame):
    return frame.assign(timestamp=frame["timestamp"].dt.tz_localize("Asia/Tokyo"))


def mixed(frame):
    times = [datetime(2025, 3, 14, 10), datetime(2025, 3, 15, 10, tzinfo=UTC), None]
    columns = {"user_id": [1001, "A7", pd.NA], "value": [19.99, "3.50", None], "timestamp": times}
    return frame.assign(**{name: pd.Series(cells, dtype=object) for name, cells in columns.items()})


@pytest.mark.parametrize(
    "change",
    [aware, mixed, lambda frame: frame.set_index("user_id"), lambda frame: frame.convert_dtypes().iloc[[1, 0, 2]]],
)
def test_a_pandas_table_gives_what_its_file_gives(new_shop, change):
    frame, by_file, by_frame = change(orders()), new_shop(), new_shop()
    expected = by_file.load(events=frame.to_csv(index=bool(frame.index.name)), timezone="Europe/Berlin")
    found = by_frame.workspace.import_data(events=frame, timezone="Europe/Berlin")
    assert (found.events, found.files[0].skipped) == (2, expected.files[0].skipped)
    assert by_frame.table("events").equals(by_file.table("events"))
    assert by_frame.base("user_id") == by_file.base("user_id")
    assert by_frame.table("items").equals(by_file.table("items"))


def test_a_frame_that_is_read_again_in_another_zone_replaces_its_first_reading(shop):
    shop.workspace.import_data(events=orders())
    report = shop.workspace.import_data(events=orders(), timezone="Europe/Berlin")
    assert (report.events, report.first_event.hour, len(shop.workspace.imports())) == (2, 9, 1)


@pytest.fixture(scope="module")
def people(new_shop):
    shop = new_shop()
    shop.load(users="user_id,email\n" + "".join(f"{number},p{number}@example.com\n" for number in range(1, 61)))
    return shop


@pytest.mark.parametrize(
    "given",
    [
        ["1", "p2@example.com", None, 3],
        (1, 2.0, float("nan"), 3),
        {"1", "2", "3"},
        np.arange(1, 4),
        pl.Series([1, 2, 3]),
        pd.Series([1, 2, None, 3], index=list("abcd")),
        pd.DataFrame([[1], [2], [3]]),
        pd.Index([1, 2, 3], name="user_id"),
        pa.array([1, 2, 3]),
        pa.chunked_array([[1, 2], [3]]),
        pa.table({"email": [f"p{number}@example.com" for number in (1, 2, 3)]}).to_reader(),
        [pl.DataFrame({"user_id": [1, 2]}), pl.DataFrame({"email": ["p3@example.com"]})],
    ],
    ids=lambda given: type(given).__name__,
)
def test_people_may_be_any_list_or_column(people, given):
    found = match_people(people.store, people.store.dataset(), given, MatchOptions())
    assert found.report.rows == 3
    assert sorted(people.store.dataset().user_ids(found.people["person"].to_numpy())) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "is empty"),
        (pd.DataFrame(), "is empty"),
        (7, "cannot be read"),
        ({"user_id": [1]}, "cannot be read"),
        ([{"user_id": 1}], "holds rows"),
        (["missing.csv"], "does not exist"),
        (pl.LazyFrame({"user_id": ["a@example.com"]}).cast(pl.Int32), r"^[^@]*cannot be read[^@]*$"),
    ],
)
def test_anything_else_is_refused(people, given, cause):
    with pytest.raises(InputError, match=cause):
        people.workspace.suppress(given)


def test_seeds_and_choices_take_lists_and_frames(new_shop):
    shop = new_shop()
    workspace = shop.workspace
    workspace.import_data(users=pa.table({"user_id": range(40), "email": [f"p{n}@example.com" for n in range(40)]}))
    assert workspace.add_seed("vip", list(range(25)), unmatched=shop.folder / "rest.csv").size == 25
    workspace.add_to_seed("vip", ["p30@example.com"])
    workspace.remove_from_seed("vip", pl.DataFrame({"user_id": [0, 1]}))
    assert workspace.suppress(pd.DataFrame({"Email": ["p2@example.com", "p3@example.com"]})).people == 2
    assert workspace.opt_in(["3"]).people == 1
    workspace.export_seed("vip", shop.folder / "meta.csv", to="meta")
    [removal] = workspace.forget(["p4@example.com"]).removal_files
    assert removal.parent == shop.folder / "workspace-removals"
    assert set(workspace.seed("vip").members()["user_id"]) == set(map(str, [3, *range(5, 25), 30]))


def test_a_frame_is_kept_for_a_worker_and_reads_the_same(people):
    kept = keep_given(people.store, ["007", "p2@example.com"])
    assert kept.is_relative_to(people.store.files)
    assert people.matched(kept) == ["7", "2"]
