import polars as pl

from lookalike.scoring import published_model
from tests import planted


def ids(seed):
    return seed.members()["user_id"].to_list()


def test_a_rule_follows_the_data_and_keeps_changes_made_by_hand(trained, tmp_path):
    before = ids(trained.add_rule_seed("buyers", items="item-0"))
    outsider = next(user for user in planted.in_group(1) if user not in before)
    trained.remove_from_seed("buyers", planted.listed(tmp_path / "less.csv", before[:1]))
    trained.add_to_seed("buyers", planted.listed(tmp_path / "more.csv", [outsider]))
    order = planted.events().head(1).with_columns(user_id=pl.lit("new"), item_id=pl.lit("item-0"))
    trained.import_data(**planted.written(tmp_path, events=order))
    assert trained.update().seeds == ["buyers", "first"]
    assert set(ids(trained.seed("buyers"))) == {*before[1:], outsider, "new"}
    assert published_model(trained.store).is_fresh


def test_one_seeds_problem_does_not_stop_an_update(trained, tmp_path, seed_of):
    seed_of(trained, planted.in_group(1, 20), "emptied")
    trained.remove_from_seed("emptied", planted.listed(tmp_path / "less.csv", planted.in_group(1, 20)))
    report = trained.update()
    assert report.seeds == ["first"]
    assert "it needs 20" in report.problems[0]


def test_an_excluded_rule_is_applied_to_todays_data(trained, tmp_path):
    trained.add_rule_seed("buyers", items="item-30")
    best = (
        trained.audience("first-150")
        .members()
        .head(20)
        .select("user_id", item_id=pl.lit("item-30"), timestamp=planted.START)
    )
    trained.import_data(**planted.written(tmp_path, events=best))
    assert not set(ids(trained.expand("first", "100%", exclude="buyers"))) & set(best["user_id"])
