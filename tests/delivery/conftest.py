import polars as pl
import pytest

from lookalike import Workspace
from tests.delivery.lists import store_audience, store_seed


@pytest.fixture
def with_people(tmp_path):
    """Imports users, and makes all of them the audience "all", and the first two a seed, "vip"."""
    workspace = Workspace(tmp_path / "shop")

    def load(holdout=0, **columns):
        users = pl.DataFrame(columns)
        users = users if "user_id" in users else users.with_columns(user_id=pl.format("u{}", pl.int_range(pl.len())))
        users.write_csv(tmp_path / "users.csv")
        workspace.import_data(users=tmp_path / "users.csv")
        store_audience(workspace, "all", users["user_id"], holdout=holdout)
        store_seed(workspace, "vip", users["user_id"][:2])
        return workspace

    return load
