"""Which past items drove one of DIN's scores."""

from dataclasses import replace

import numpy as np
import polars as pl
import torch

from lookalike.common import InputError
from lookalike.ctr import stored
from lookalike.ctr.inputs.timeline import Timeline
from lookalike.ctr.metrics import calibrated
from lookalike.ctr.models.din import Din
from lookalike.ctr.models.layers import embed
from lookalike.ctr.prediction import as_of_now, known_item, rows_for
from lookalike.ctr.trainer import logits_of
from lookalike.store import Store, holds_off_erasure, tables


@holds_off_erasure
def explain(store: Store, user_id: str, item_id: str) -> pl.DataFrame:
    """For each past act: DIN's weight for it, and how much the click probability falls without it."""
    trained = stored.opened(store, "din")
    dataset, network = trained.features.dataset, trained.network
    assert isinstance(network, Din)
    person = dataset.person_numbers([str(user_id)])
    if person.has_nulls() or not dataset.scorable[person[0]]:
        raise InputError("Nobody here has that user id.")
    row = rows_for(trained, person, known_item(trained, str(item_id)), {})
    whole = trained.features.examples(as_of_now(row))
    past, batch = np.arange(whole.starts[0], whole.ends[0]), whole.batch(np.zeros(1, int))
    with torch.no_grad():
        attention = network.attention(embed(network.table(batch.tokens), batch), batch).squeeze(1).numpy()
    # Row N lacks act N, and the last row lacks none.
    kept = [np.delete(past, n) for n in range(len(past))] + [past]
    acts, ends, same = np.concatenate(kept), np.cumsum([len(some) for some in kept]), np.zeros(len(kept), int)
    without = replace(
        whole,
        **{name: getattr(whole, name)[same] for name in ("user", "item", "time")},
        context=whole.context.take(same),
        timeline=Timeline(*(column[acts] for column in vars(whole.timeline).values())),
        starts=np.append(0, ends[:-1]),
        ends=ends,
    )
    chances = calibrated(logits_of(network, without, np.arange(len(kept))), trained.calibration)
    items = dataset.items().select(pl.selectors.by_name("item_id", "title", require_all=False)).collect()
    times = pl.Series(whole.timeline.time[past]).cast(tables.TIME)
    found = items[whole.timeline.item[past]].with_columns(
        timestamp=times, attention=attention, effect=chances[-1] - chances[:-1]
    )
    return found.sort(pl.col("effect").abs(), descending=True, maintain_order=True)
