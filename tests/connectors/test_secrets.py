"""Passwords stay unseen, and a remote user reaches nothing of the server's."""

import json
import traceback
import uuid
from urllib.parse import quote

import pytest

from lookalike import InputError, Workspace
from lookalike.cli import main
from lookalike.connectors.urls import read_url, shown
from lookalike.jobs.handlers import do
from tests.api.test_api import served
from tests.databases import new_database

PASSWORD = "Zq7 p@ss:/w#%ü?Zq7"
ORDERS = {"table": "events", "query": "select * from sold"}


@pytest.fixture
def reader(in_mariadb):
    """The URL, with a place for the password, of a user who may only read."""
    user = f"u{uuid.uuid4().hex[:8]}"
    in_mariadb.sell(1, "A", "ann", "mug", 1)
    in_mariadb.run(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}'", f"GRANT SELECT ON sold TO {user}")
    return in_mariadb.url.replace("root@", user + "{}@")


def test_a_password_is_never_seen_however_it_is_given(shop, reader, tmp_path, monkeypatch):
    monkeypatch.setenv("LOOKALIKE_KEY_FILE", str(key_file := tmp_path / "keys" / "secret.key"))
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    ways = {
        "inside": {"url": reader.format(":" + quote(PASSWORD, safe=""))},
        "option": {"url": reader.format("") + "?password=" + quote(PASSWORD, safe="")},
        "apart": {"url": reader.format(""), "password": PASSWORD},
        "named": {"url": reader.format(""), "password_env": "SHOP_PASSWORD"},
    }
    seen = []
    for name, way in ways.items():
        shop.add_source(name, **ORDERS, **way)
        seen += [shop.preview_source(name), shop.jobs.sync(name)]
        assert seen[-2].mapping["order_id"] == "order_id"
    for url in (reader.format(":Zq7wrong"), reader.format(":" + PASSWORD), "host=x password=Zq7"):
        with pytest.raises(InputError) as refusal:
            shop.add_source("bad", **ORDERS, url=url)
        seen += [*traceback.format_exception_only(refusal.value), refusal.value.__context__]
    assert "Zq7" not in repr([*seen, shop.sources()])
    assert not any(b"Zq7" in file.read_bytes() for file in shop.store.root.rglob("*") if file.is_file())
    assert key_file.stat().st_mode & 0o077 == 0
    key_file.unlink()
    with pytest.raises(InputError, match="key file"):
        shop.sync("apart")


@pytest.mark.parametrize("password", ["a@b", "a@b/c:d", "a/b?c#d"])
def test_an_unescaped_password_is_not_taken_for_the_host(password):
    url = read_url(f"postgres://me:{password}@db.example/shop?sslpassword=x")
    assert (url.password, shown(url)) == (password, "postgresql://db.example/shop")


def test_a_url_that_could_be_read_in_two_ways_is_refused():
    with pytest.raises(InputError, match="apart from the URL"):
        read_url("postgresql://me@db.example:5432/shop?password=a@b")


def test_an_error_in_mid_stream_keeps_no_cell_and_no_row(shop, in_postgres, monkeypatch):
    monkeypatch.setattr("lookalike.connectors.databases.postgres.BATCH_BYTES", 1000)
    in_postgres.run("INSERT INTO sold (user_id) SELECT generate_series(1, 5000)")
    shop.add_source("orders", table="events", url=in_postgres.url, query="select user_id::int from sold")
    in_postgres.sell(1, "A", "Annabel", "mug", 1)
    with pytest.raises(InputError, match="invalid input syntax") as refusal:
        shop.sync("orders")
    assert shop.imports() == []
    assert "Annabel" not in f"{refusal.value} {shop.source('orders').last_error}"


def test_a_missing_file_is_not_created(shop, tmp_path):
    for kind in ("sqlite", "duckdb"):
        with pytest.raises(InputError, match="does not exist"):
            shop.add_source("orders", **ORDERS, url=f"{kind}:///{tmp_path}/missing.db")
    assert not (tmp_path / "missing.db").exists()


def test_a_remote_user_reaches_nothing_of_the_servers(
    tmp_path, in_sqlite, in_duckdb, in_postgres, in_mariadb, postgres
):
    catalog = new_database(postgres.url)
    shop, admin = Workspace(tmp_path / "shop", catalog), f"u{uuid.uuid4().hex[:8]}"
    in_mariadb.run(f"CREATE USER {admin} IDENTIFIED BY 'x'", f"GRANT SELECT, FILE ON *.* TO {admin}")
    (tmp_path / "notes.csv").write_text("a\n1\n")
    files = {"query": f"select * from read_csv('{tmp_path}/notes.csv')", "within": tmp_path}
    for cause, given in [
        ("file or folder", {"url": in_sqlite.url}),
        ("file or folder", {"url": in_sqlite.url, "within": tmp_path / "allowed"}),
        ("file or folder", {"folder": tmp_path, "query": None}),
        ("inside the workspace", {"folder": shop.store.root, "query": None, "within": tmp_path}),
        ("disabled", {"url": in_duckdb.url, **files}),
        ("environment", {"url": in_postgres.url, "password_env": "HOME"}),
        ("the password", {"url": in_postgres.url}),
        ("no option", {"url": f"{in_postgres.url}?passfile={tmp_path}/notes.csv", "password": "x"}),
        ("workspace's own", {"url": catalog, "password": "x"}),
        ("server's files", {"url": in_postgres.url, "password": "x"}),
        ("server's files", {"url": in_mariadb.url.replace("root@", f"{admin}:x@")}),
    ]:
        with pytest.raises(InputError, match=cause):
            shop.add_source("orders", remote=True, **ORDERS | given)
    in_postgres.run(f"CREATE ROLE {admin} LOGIN", f"GRANT SELECT ON sold TO {admin}")
    shop.add_source("orders", remote=True, **ORDERS, url=in_postgres.url.replace("test@", f"{admin}:x@"))
    shop.add_source("allowed", remote=True, within=tmp_path, **ORDERS, url=in_duckdb.url)
    in_postgres.sell(1, "A", "ann", "mug", 1)
    shop.add_source("own", **ORDERS, url=in_postgres.url)
    assert [len(shop.preview_source(name, remote=True).rows) for name in ("orders", "own")] == [1, 0]
    with pytest.raises(InputError, match="only from there"):
        shop.write_audience("any", "own", "best", remote=True)


def test_the_api_adds_schedules_and_syncs_a_source(shop, reader, in_sqlite):
    with served(shop) as api:
        body = ORDERS | {"url": reader.format(""), "password": PASSWORD}
        answers = [
            api.post("/v1/sources/preview", json=body),
            api.put("/v1/sources/orders", json=body),
            api.put("/v1/sources/orders/schedule", json={"every": "hourly"}),
            api.post("/v1/sources/orders/sync"),
            api.put("/v1/sources/file", json=ORDERS | {"url": in_sqlite.url}),
            api.put("/v1/sources/bad", json=body | {"table": "none"}),
        ]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 202, 400, 422]
        assert do(shop, "job", shop.jobs.schedules()[0].request).rows == 1
        answers.append(api.get("/v1/sources"))
        [source] = answers[-1].json()
        assert source["last_sync"] and source["schedule"]["cron"] == "0 * * * *"
        assert not any("Zq7" in answer.text for answer in answers)
        assert api.delete("/v1/sources/orders").status_code == 204
    assert (shop.sources(), shop.jobs.schedules(), len(shop.imports())) == ([], [], 1)


def test_the_command_line(trained, in_sqlite, capsys):
    def run(*arguments):
        assert main(["-w", str(trained.store.root), "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    in_sqlite.sell(1, "A", "ann", "mug", 1)
    options = ["--url", in_sqlite.url, "--query", "select * from sold", "--column", "events.item_id=line"]
    run("source", "add", "orders", "--table", "events", "--cursor", "changed", *options)
    assert run("source", "preview", "orders")["mapping"]["item_id"] == "line"
    assert run("sync", "orders")["rows"] == 1
    assert run("schedule", "sync", "orders", "--every", "daily")[0]["name"] == "sync orders"
    assert run("write-table", "first-150", "--source", "orders", "--table", "best")["rows"] == 150
    assert run("source", "list")[0]["last_result"] == "Read 1 new or changed row(s)."
    in_sqlite.run("DELETE FROM best")
    [schedule] = run("schedule", "refresh", "first-150", "--every", "daily", "--source", "orders", "--table", "best")
    do(trained, "job", next(each.request for each in trained.jobs.schedules() if each.name == schedule["name"]))
    assert in_sqlite.run("select count(*) from best") == [(150,)]
    assert run("source", "delete", "orders") == {"deleted": "orders"}
