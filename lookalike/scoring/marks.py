"""Finds what defines a seed, rather than describes it.

If a seed is everyone who bought an item, a learner learns "bought the item", which no candidate has, and held-out
members look easy to find. So whatever belongs to the seed and to almost nobody else is hidden.
"""

import numpy as np
import scipy.sparse as sp

from lookalike.embedding.encoder import Encoded
from lookalike.features.activity import MEASURES, RECENCY, SPEND
from lookalike.features.columns import spans
from lookalike.features.hidden import Hidden
from lookalike.features.history import Histories
from lookalike.scoring.exclusivity import (
    ALL,
    NEARLY_ALL,
    covered,
    exclusive,
    fenced_off,
    holders,
    is_nearly_everyone,
    outsiders_behind,
    shared_by_all,
)
from lookalike.scoring.models import Model

FEW = 30
NEVER = 10**6  # days


def find(model: Model, persons: np.ndarray, seed: Encoded, size: int, others: np.ndarray) -> Hidden:
    """`persons`, encoded in `seed`, are a sample of a seed of `size` people. `others` are rows of the base's sample."""
    owners, base = model.base.owners, int(model.dataset.learnable.sum())
    outsiders = model.background.people.take(others)
    ranges = zip(MEASURES, seed.activity.T, outsiders.activity.T, strict=True)
    measures = [name for name, inside, outside in ranges if fenced_off(inside, outside, size, base)]
    hidden = Hidden(
        columns=restating_columns(model, seed, outsiders, size, base), measures=measures + SPEND * ("spend" in measures)
    )
    hidden |= defining_items(model, seed.items, owners["items"], owners["tags"], size, base)
    shares = outsiders.activity[np.diff(outsiders.items.indptr) > 0, MEASURES.index("purchase share")]
    if len(shares) and np.ptp(shares) > 0:
        own, sample = (model.base.people(rows).histories for rows in (persons, model.base.sample))
        hidden |= among_purchases(model, own.purchases(), sample.purchases().take(others), size, base)
    return hidden


def among_purchases(model: Model, seed: Histories, outsiders: Histories, size: int, base: int) -> Hidden:
    """Many who are outside a seed of buyers have viewed the same things, so purchases are searched apart too."""
    tags, owners = model.encoder.context.tags, model.base.owners
    inside, outside = (events.by_item(events.weight, tags.shape[0]) for events in (seed, outsiders))

    def buyers(inside: sp.csr_array, outside: sp.csr_array, most: np.ndarray) -> np.ndarray:
        others = outsiders_behind(holders(outside), len(outsiders), size, base)
        return np.minimum(np.ceil(holders(inside) * size / len(seed) + others), most)

    counts = buyers(inside, outside, owners["items"]), buyers(inside @ tags, outside @ tags, owners["tags"])
    hidden, lapses = defining_items(model, inside, *counts, size, base), (lapse(seed), lapse(outsiders))
    days = int(np.ceil(np.quantile(lapses[0], 0.99)))
    return hidden | Hidden(measures=RECENCY, days=days) if days < NEVER and fenced_off(*lapses, size, base) else hidden


def lapse(events: Histories) -> np.ndarray:
    """The days since each person's last event."""
    return np.where(events.lengths > 0, np.append(events.age, NEVER)[events.starts[1:] - 1], NEVER)


def defining_items(
    model: Model, rows: sp.csr_array, owners: np.ndarray, tag_owners: np.ndarray, size: int, base: int
) -> Hidden:
    had, tags = holders(rows), model.encoder.context.tags
    items = exclusive(rows, owners, size, base) | shared_by_all(rows, owners, size, base)
    tagged = tags @ exclusive(rows @ tags, tag_owners, size, base).astype(np.float32) > 0
    commonest = np.flatnonzero(items)[np.argsort(-had[items], kind="stable")[:FEW]]
    bought = max(covered(rows, commonest), covered(rows, np.flatnonzero(tagged))) >= NEARLY_ALL
    return Hidden(items=np.flatnonzero(items | tagged).tolist(), bought=bought)


def restating_columns(model: Model, seed: Encoded, outsiders: Encoded, size: int, base: int) -> list[str]:
    profile_columns, columns = model.encoder.space.profile_columns, []
    tokens = exclusive(seed.profile, model.base.owners["profile"], size, base)
    # Values that the whole seed has may single it out together, as a region and a plan can.
    common = (holders(seed.profile) >= ALL * len(seed)) & (holders(outsiders.profile) < NEARLY_ALL * len(outsiders))
    with_all = int((np.diff(outsiders.profile[:, common].indptr) == common.sum()).sum())
    tokens |= common & is_nearly_everyone(with_all, len(outsiders), size, base)
    for column, span in zip(profile_columns, spans(profile_columns).values(), strict=True):
        restated = covered(seed.profile, span.start + np.flatnonzero(tokens[span])) >= 0.25
        if column.knots:
            inside, outside = (people.profile[:, span] @ np.arange(column.width) for people in (seed, outsiders))
            restated |= fenced_off(inside, outside, size, base)
        columns += [column.name] * bool(restated)
    return columns
