"""A name that is used again, or changed, never repoints anything."""

import polars as pl
import pytest

from lookalike import InputError
from lookalike.audiences import selection
from tests import planted


def ids(listed):
    return set(listed.members()["user_id"])


def test_a_list_that_is_used_or_excluded_cannot_be_deleted_or_repointed(trained, seed_of):
    seed_of(trained, planted.in_group(1, 50), "buyers")
    trained.expand("first", 50, "rest", exclude=["buyers", "first-150"])
    for step, users in (
        (lambda: trained.delete_seed("first"), "first-150, rest"),
        (lambda: trained.delete_seed("buyers"), "rest"),
        (lambda: trained.delete_audience("first-150"), "rest"),
        (lambda: trained.expand("buyers", 10, "first-150"), "rest"),
    ):
        with pytest.raises(InputError, match=f"exclude it: {users}[.]"):
            step()
    trained.delete_audience("rest")
    trained.delete_seed("buyers")


def test_an_exclusion_follows_its_list_and_not_its_name(trained, seed_of):
    key, before = trained.audience("first-150").key, ids(trained.expand("first", 50, "rest", exclude="first-150"))
    trained.rename_audience("first-150", "best")
    trained.expand("first", 400, "first-150")
    seed_of(trained, sorted(before), "best")
    refreshed = trained.refresh("rest")
    assert (ids(refreshed), refreshed.options.exclude) == (before, ["best"])
    assert trained.refresh("best").key == key != trained.audience("first-150").key


def test_an_audience_named_after_its_seed_does_not_exclude_itself(trained):
    before = ids(trained.expand("first", 50, "first", exclude="first"))
    assert ids(trained.refresh("first")) == ids(trained.expand("first", 50, "first", exclude="first")) == before


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs a step in the middle of the next build."""

    def arrange(step):
        def interrupted(*given):
            monkeypatch.undo()
            step()
            return selection.ranked(*given)

        monkeypatch.setattr(selection, "ranked", interrupted)

    return arrange


def test_a_refresh_does_not_overwrite_an_audience_that_was_replaced_meanwhile(trained, meanwhile):
    meanwhile(lambda: trained.expand("first", 20, "first-150"))
    assert trained.refresh("first-150").size == trained.audience("first-150").size == 20

    meanwhile(lambda: (trained.delete_audience("first-150"), trained.expand("first", 30, "first-150")))
    with pytest.raises(InputError, match="was deleted"):
        trained.refresh("first-150")
    assert trained.audience("first-150").size == 30


def test_bands_are_built_together_however_they_were_made(trained, seed_of):
    bands = [band.name for band in trained.expand_bands("first", ["5%", "10%"])]
    untouched = [trained.audience("first-150"), trained.expand("first", "10-15%", "older", where="age > 40")]

    def are_the_ranking():
        together = pl.concat(trained.audience(name).members() for name in bands)
        return together["user_id"].equals(trained.expand("first", len(together), "whole").members()["user_id"])

    seed_of(trained, planted.in_group(1, 100), "first")
    bands.append(trained.expand("first", "10-30%", "wide").name)
    assert are_the_ranking()
    seed_of(trained, planted.in_group(2, 100), "first")
    assert set(trained.refresh("wide").bands()) == set(bands[:2])
    assert are_the_ranking()
    assert all(trained.audience(each.name).version.name == each.version.name for each in untouched)


def test_bands_are_cut_by_counts_or_by_percentages(trained):
    with pytest.raises(InputError, match="all counts or all percentages"):
        trained.expand_bands("first", [20, "50%"])


def test_a_band_beyond_the_eligible_is_emptied_by_a_refresh_of_another(trained, seed_of):
    first, last = trained.expand_bands("first", [1600, 1680])
    seed_of(trained, planted.in_group(1, 300), "first")
    assert trained.refresh(first.name).size == 1500
    assert trained.audience(last.name).members().is_empty()
