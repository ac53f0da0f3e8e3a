"""A changed row replaces the old, whatever the rows are known by."""

import pytest

from lookalike import InputError
from lookalike.connectors.databases import base
from tests import planted

FACTS = "user_id, item_id, created_at, value, status, changed"


@pytest.fixture
def db(in_sqlite):
    in_sqlite.sell(1, "A", "ann", "mug", 1)
    in_sqlite.sell(2, "A", "ann", "tea", 20)
    in_sqlite.sell(3, "B", "bob", "mug", 300, day=2)
    return in_sqlite


def synced(shop):
    shop.sync("orders")
    events = shop.store.dataset().events().collect()
    return len(events), events["value"].sum()


@pytest.mark.parametrize(
    ("ids", "options"),
    [
        ("order_id", {}),
        ("line as event_id", {"cursor": "changed"}),
        ("line", {"cursor": "changed", "key": "line"}),
        ("1 as shop", {"cursor": "changed"}),
    ],
)
def test_a_changed_row_counts_once(shop, db, ids, options):
    shop.add_source("orders", table="events", url=db.url, query=f"select {ids}, {FACTS} from sold", **options)
    assert synced(shop) == (3, 321)
    db.change(3, "user_id = 'cy', created_at = '2025-02-01 08:00:00', value = 4000.5", day=3)
    db.change(1, "status = 'refunded'", day=3)
    assert synced(shop) == (2, 4020.5)
    db.change(1, "status = 'paid'", day=4)
    db.run("INSERT INTO sold VALUES (9, 'A', 'ann', 'tea', '2025-03-01 12:07:00', 20, 'paid', '2025-03-04')")
    assert synced(shop) == (4, 4041.5)
    assert shop.sync("orders").import_id is None


def test_undoing_an_earlier_sync_makes_the_next_one_read_its_rows_again(shop, db):
    shop.add_source("orders", table="events", url=db.url, query="select * from sold", cursor="changed", key="line")
    shop.sync("orders")
    db.sell(4, "C", "cy", "mug", 4000, day=5)
    middle = shop.sync("orders")
    db.change(2, "order_id = 'D'", day=9)  # a line moves to another order
    assert synced(shop) == (4, 4321)
    assert shop.undo_import(middle.import_id).total_value == 321
    assert synced(shop) == (4, 4321)
    assert shop.sync("orders").import_id is None


def test_no_row_hides_behind_a_blank_late_or_future_cursor(shop, db):
    db.run("UPDATE sold SET changed = '2099-01-01 00:00:00' WHERE line = 1")
    shop.add_source("orders", table="events", url=db.url, query="select * from sold", cursor="CHANGED")
    shop.sync("orders")
    for line, changed in ((4, "NULL"), (5, "'2025-03-02 12:01:00'"), (6, "'2025-03-05T00:00:00Z'")):
        db.run(f"INSERT INTO sold VALUES ({line}, {line}, 'cy', 'mug', '2025-03-01', {line}000, 'paid', {changed})")
    assert synced(shop) == (6, 15_321)
    db.sell(7, "G", "", "mug", 1, day=9)  # a guest's is the only new row
    assert sum(shop.sync("orders").imported.files[0].skipped.values()) == 1


def test_a_duckdb_file_that_the_caller_has_open_is_read_and_written(trained, in_duckdb, tmp_path):
    with in_duckdb.connect() as notebook:
        in_duckdb.sell(1, "A", "ann", "mug", 1)
        trained.add_source("orders", table="events", url=in_duckdb.url, query="from sold")
        assert trained.sync("orders").rows == 1
        trained.write_audience("first-150", "orders", "best")
        assert notebook.execute("select count(*) from best").fetchall() == [(150,)]
    member = trained.audience("first-150").members()["user_id"][0]
    trained.forget(planted.listed(tmp_path / "erase.csv", [member]))
    [removal] = trained.removals()
    assert (removal.to, removal.file.read_text().split()) == ("table", ["user_id", member])


def test_sqlites_types_may_change_between_batches(shop, db, monkeypatch):
    monkeypatch.setattr(base, "BATCH_ROWS", 2)
    db.change(3, "value = 300.125", day=2)
    query = """select *, null as blank, iif(line = 3, 'text', line) as "^odd$" from sold"""
    shop.add_source("orders", table="events", url=db.url, query=query)
    assert synced(shop) == (3, 321.125)
    db.run("DELETE FROM sold WHERE line = 3")  # the others now read as whole numbers, and have not changed
    assert shop.sync("orders").import_id is None


def test_without_ids_a_deleted_row_goes(shop, db):
    shop.add_source("orders", table="events", url=db.url, query=f"select {FACTS} from sold")
    shop.sync("orders")
    db.run("DELETE FROM sold WHERE line = 3")
    assert synced(shop) == (2, 21)


def test_a_replaced_source_goes_on_without_counting_twice(shop, db):
    given = {"table": "events", "url": db.url, "query": f"select line, {FACTS} from sold"}
    shop.add_source("orders", **given)
    shop.sync("orders")
    with pytest.raises(InputError, match="exists"):
        shop.add_source("orders", **given)
    shop.add_source("orders", **given, key="line", timezone="Asia/Tokyo", replace=True)
    assert synced(shop) == (3, 321)
    assert shop.overview().first_event.hour == 3


def test_a_later_click_replaces_its_impression(shop, db):
    query = "select line as impression_id, user_id, item_id, created_at, value > 100 as clicked, changed from sold"
    shop.add_source("ads", table="impressions", url=db.url, query=query, cursor="changed")
    shop.sync("ads")
    db.change(1, "value = 500", day=3)
    shop.sync("ads")
    assert sorted(shop.store.dataset().impressions().collect()["clicked"]) == [False, True, True]


def test_an_erased_person_is_in_no_cursor_and_does_not_come_back(shop, db, tmp_path):
    db.run("CREATE TABLE people (id INTEGER, email TEXT)", "INSERT INTO people VALUES (1, 'a@example.com')")
    db.run("INSERT INTO people VALUES (87654321, 'zed@example.com')")
    shop.add_source("people", table="users", url=db.url, query="select * from people", cursor="id")
    shop.sync("people")
    shop.forget(planted.listed(tmp_path / "erase.csv", ["87654321"]))
    db.run("UPDATE people SET email = 'new' || email")
    assert shop.sync("people").imported.users == 1
    stored = b"".join(file.read_bytes() for file in shop.store.root.rglob("*") if file.is_file())
    assert b"87654321" not in stored
    assert b"zed@" not in stored
    with pytest.raises(InputError, match="must hold numbers"):
        shop.add_source("by-email", table="users", url=db.url, query="select * from people", cursor="email")


def test_a_source_feeds_a_seed_and_the_opt_outs(trained, db):
    people = planted.in_group(1, 40)
    db.run("CREATE TABLE best (user_id TEXT)", *(f"INSERT INTO best VALUES ('{each}')" for each in people))
    trained.add_source("best", table="seed", url=db.url, query="select * from best")
    assert (trained.sync("best").rows, trained.sync("best").rows, trained.seed("best").size) == (40, 0, 40)
    db.run(f"DELETE FROM best WHERE user_id = '{people[0]}'")
    trained.sync("best")
    trained.add_source("out", table="opt-outs", url=db.url, query=f"select * from best where user_id = '{people[1]}'")
    assert (trained.sync("out").rows, trained.sync("out").rows) == (1, 0)
    assert sorted(trained.seed("best").members()["user_id"]) == people[2:]
    trained.add_source("clash", table="seed", seed="first", url=db.url, query="select * from best")
    with pytest.raises(InputError, match="exists"):
        trained.sync("clash")
