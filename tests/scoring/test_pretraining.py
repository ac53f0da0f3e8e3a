"""The campaigns that are made from the log, and what is learned from them."""

import numpy as np
import pytest

from lookalike.embedding import TrainOptions, read_sample
from lookalike.scoring.blend import Blend
from lookalike.scoring.ensemble import NAMES
from lookalike.scoring.offline import pretraining
from lookalike.scoring.offline.campaigns import CampaignSampler


@pytest.fixture
def sampler(model):
    *_, sample = read_sample(model.dataset, TrainOptions())
    return CampaignSampler(model.encoder, sample, np.random.default_rng(0))


@pytest.mark.parametrize("kind", ["lists", "next buyers"])
def test_a_campaign_hides_its_item_and_asks_for_held_out_people_who_have_it(sampler, kind):
    [made] = sampler.lists(1) if kind == "lists" else sampler.next_buyers(30, 15, 1)
    histories, cut = sampler.people.histories, sampler.encoder.context.ages[30]
    assert len(made.campaigns) > 5
    for campaign in made.campaigns:
        events = histories.where(histories.item == campaign.item)
        assert made.base_sample.people.items[:, [campaign.item]].nnz == 0
        assert {*campaign.seed, *campaign.positives} <= {*events.owner}
        assert {*campaign.seed}.isdisjoint({*campaign.positives, *campaign.negatives})
        assert {*campaign.positives}.isdisjoint(campaign.negatives)
        assert sampler.held_out[campaign.positives].all()
        if kind == "next buyers":
            assert {*campaign.seed} == {*events.owner[events.age > cut]}


def test_the_campaigns_teach_the_blend_to_leave_a_scorer_that_tells_nothing(sampler, model):
    """The planted items' owners differ in taste, and not in their profiles."""
    cases = list(pretraining.cases_from(sampler.lists(3), model.pretrained.ralm, bought=False))
    start = Blend.even(["profile"])

    def auc(blend):
        return np.mean([(blend(case.positives)[:, None] > blend(case.negatives)).mean() for case in cases[::2]])

    assert auc(pretraining.fitted(start, cases[1::2])) > 0.7 > auc(start)


def test_training_stores_the_blends_that_it_fitted(planted_original, model):
    resemblance, next_buyers = model.pretrained.resemblance, model.pretrained.next_buyers
    assert planted_original.training().campaigns > 50
    assert resemblance.outer.any()
    assert resemblance.weights[NAMES.index("kin")] == 0 != next_buyers.weights[NAMES.index("kin")]
