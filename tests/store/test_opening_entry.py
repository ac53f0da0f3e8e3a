"""A format 1 workspace's tables as the first import of the log."""

import polars as pl

from lookalike import Workspace
from lookalike.migrations.opening_entry import with_opt_outs_applied
from lookalike.people import contact_keys, secret_of
from lookalike.store import Dataset, Version, tables


def test_an_opt_out_that_was_taken_for_a_strangers_reaches_its_person(tmp_path):
    (tmp_path / "users.csv").write_text("user_id,email\n1,a.b@gmail.com\n2,c@gmail.com\n")
    shop = Workspace(tmp_path / "shop")
    shop.import_data(users=tmp_path / "users.csv")
    data, secret = shop.store.dataset().version, secret_of(shop.store)
    assert with_opt_outs_applied(data.path, secret) == data.name
    blocked = pl.DataFrame(
        {"kind": "email", "key": contact_keys(pl.Series(["ab@gmail.com"]), secret), "forgotten": False}
    )
    data.replace(tables.BLOCKED_FILE, blocked.write_parquet)
    upgraded = Dataset(Version(shop.store.versions / with_opt_outs_applied(data.path, secret)))
    assert upgraded.reachable.tolist() == [False, True]
