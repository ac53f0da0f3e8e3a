import pytest

from lookalike.cluster import repeatable
from lookalike.embedding import TrainOptions, read_sample, train_encoder, trainer


@pytest.mark.parametrize(("merge", "negatives"), [("attention", "shared"), ("concat", "own")])
def test_each_way_of_training_beats_the_weights_that_it_starts_from(planted_original, monkeypatch, merge, negatives):
    options, store = TrainOptions(merge=merge, negatives=negatives, max_epochs=1), planted_original.store
    sample = read_sample(store.dataset(), options)
    monkeypatch.setattr(trainer, "EVENTS_PER_BATCH", 2000)

    def held_out_loss():
        with repeatable(0):
            return train_encoder(*sample, options, store)[1].held_out_loss

    learned = held_out_loss()
    monkeypatch.setattr(trainer, "LEARNING_RATE", 0)
    assert learned < 0.95 * held_out_loss()
