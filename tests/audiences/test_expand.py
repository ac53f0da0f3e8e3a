import polars as pl
import pytest

from lookalike import InputError
from tests import planted
from tests.conftest import train


def share_in(group, audience):
    return (planted.group_of(audience.members()["user_id"]) == group).mean()


@pytest.mark.parametrize("scorer", ["blend", "ralm", "centroid", "vector", "items", "niche", "content"])
def test_a_planted_group_is_recovered(trained, scorer):
    assert share_in(0, trained.expand("first", 150, scorer=scorer)) > 0.85


def test_a_seed_of_two_groups_finds_both(trained, seed_of):
    seed_of(trained, planted.in_group(1, 80) + planted.in_group(4, 80))
    audience = trained.expand("seed", 300)
    assert min(share_in(1, audience), share_in(4, audience)) > 0.3


def test_noise_gives_no_lift(noise, seed_of):
    seed_of(noise, planted.in_group(0, 120))
    assert share_in(0, noise.expand("seed", 400)) < 1.4 * 180 / 1680


@pytest.mark.parametrize(("size", "count"), [(1, 1), ("5%", 84), ("1,000", 1000), ("100%", 1680), (5000, 1680)])
def test_an_audience_is_exact_ordered_and_free_of_the_seed(trained, size, count):
    audience = trained.expand("first", size)
    members = audience.members()
    assert members["user_id"].n_unique() == len(members) == count
    assert members["rank"].to_list() == list(range(1, count + 1))
    assert members["score"].is_sorted(descending=True)
    assert not set(members["user_id"]) & set(planted.in_group(0, 120))
    assert bool(audience.warnings) == (size == 5000)


def test_the_same_input_gives_the_same_audience(planted_original, tmp_path, seed_of):
    again = train(tmp_path, events=planted.events(), users=planted.users(), items=planted.items())
    seed_of(again, planted.in_group(0, 120)[::-1])
    assert again.expand("seed", 150).members().equals(planted_original.audience("first-150").members())


def test_small_seeds_are_refused_or_warned_about(trained, seed_of):
    with pytest.raises(InputError, match=r"20 matched.*19"):
        seed_of(trained, [*planted.in_group(2, 19), "stranger"])
    assert seed_of(trained, planted.in_group(2, 20)).warnings
    assert share_in(2, trained.expand("seed", 100)) > 0.85
    assert not trained.seed("first").warnings


def test_similar_people_share_a_group(trained):
    nearest = trained.similar(planted.user(3), 20)
    assert planted.user(3) not in nearest["user_id"]
    assert nearest["similarity"].is_sorted(descending=True)
    assert (planted.group_of(nearest["user_id"]) == 3).mean() > 0.7


def test_a_newcomer_is_ranked_without_retraining(trained, tmp_path):
    best = trained.audience("first-150").members()["user_id"][0]
    twin = planted.events().filter(user_id=best).with_columns(user_id=pl.lit("user-06000"))
    trained.import_data(**planted.written(tmp_path, events=twin))
    assert "user-06000" in trained.expand("first", 150).members()["user_id"]
    assert len(list(trained.store.versions.glob("model-*"))) == 1


@pytest.mark.parametrize("people", [30, 120])
def test_a_tiny_base_works(tmp_path, seed_of, people):
    workspace = train(tmp_path, events=planted.events(people=people))
    seed_of(workspace, map(planted.user, range(20)))
    assert workspace.expand("seed", "100%").members()["score"].is_finite().sum() == people - 20


def test_a_log_of_one_item_at_one_time_works(tmp_path, seed_of):
    events = planted.events(people=200).with_columns(item_id=pl.lit("plan"), timestamp=planted.START)
    workspace = train(tmp_path, events=events)
    seed_of(workspace, map(planted.user, range(30)))
    assert workspace.expand("seed", 50).members()["score"].is_finite().sum() == 50


def test_a_new_catalogue_asks_for_a_new_training(trained, tmp_path):
    assert not trained.expand("first", 10).warnings
    renamed = planted.events().with_columns(item_id="new-" + pl.col("item_id"))
    trained.import_data(**planted.written(tmp_path, events=renamed), replace=True)
    assert "Train it again" in trained.expand("first", 10).warnings[0]
