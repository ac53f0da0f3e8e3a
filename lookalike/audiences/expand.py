"""From a seed to a stored audience."""

import uuid
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from lookalike.audiences import audiences
from lookalike.audiences.audiences import Audience
from lookalike.audiences.eligibility import Eligibility
from lookalike.audiences.holdout import Holdout
from lookalike.ctr.scoring import for_people
from lookalike.errors import InputError
from lookalike.scoring import ranking
from lookalike.scoring.seed_models import Prepared, prepare
from lookalike.settings import ExpandOptions, audience_name
from lookalike.sizes import ranks_in
from lookalike.store import Store, steady
from lookalike.store.catalog import AudienceRow, now

MOST_BANDS = 20


@steady
def expand(store: Store, seed: str, name: str | None, options: ExpandOptions, *, refreshing: bool = False) -> Audience:
    name = audience_name(seed, name, options)
    if name in options.exclude and name != seed:
        raise InputError("An audience cannot exclude itself. Give the new one another name.")
    prepared = prepare(store, seed, options.scorer)
    dataset = prepared.model.dataset
    people = Eligibility.of(store, dataset, prepared.seed.version, options)
    total = int(np.count_nonzero(people.eligible))
    if not total:
        raise InputError("Nobody is eligible: everyone is in the seed, excluded, filtered out or without consent.")
    ranks = ranks_in(options.size, total)
    ranks = range(ranks.start, min(ranks.stop, total))
    if not ranks:
        raise InputError(f"Nobody falls in the band {options.size}, since only {total:,} people are eligible.")
    persons, scores = best(prepared, people.eligible, ranks.stop)
    if ranks.start:
        # Less the very people whom an audience of that size would get, so that the two cannot overlap.
        rest = np.flatnonzero(~np.isin(persons, best(prepared, people.eligible, ranks.start)[0]))[: len(ranks)]
        persons, scores = persons[rest], scores[rest]
    replaced = audiences.find(store, name)
    # Another seed under an old name is another campaign.
    holdout = holdout_for(replaced if replaced and replaced.row.seed == seed else None, options.holdout)
    ranked = pl.DataFrame(
        {"person": persons, "score": scores.astype(float).round(4), "rank": np.arange(1, len(ranks) + 1)},
        {"person": pl.Int32, "score": pl.Float64, "rank": pl.Int64},
    ).with_columns(held=holdout.holds(persons))
    if options.for_item is not None:
        ranked = ranked.with_columns(ctr=for_people(store, persons, options.for_item))
        ranked = ranked.sort("ctr", descending=True, maintain_order=True).with_columns(ranked["rank"])
    facts: dict[str, Any] = {"built": len(ranked), "held": ranked["held"].sum(), "holdout": holdout.model_dump()}
    facts["expected_clicks"] = ranked.filter(held=False)["ctr"].sum() if "ctr" in ranked else None
    row = AudienceRow(
        name=name,
        seed=seed,
        size=len(ranks),
        eligible=total,
        settings=options.model_dump(mode="json") | {"holdout": holdout.share},
        facts=facts | {"window": window_of(prepared, people, ranks, scores), "outdated": prepared.model.is_outdated},
        seed_version=prepared.seed.version.name,
        data_version=dataset.version.name,
        model_version=prepared.model.version.name,
        created_at=now(),
    )
    return audiences.save(store, row, ranked, must_exist=refreshing)


def expand_bands(store: Store, seed: str, cuts: Sequence[int | str], options: dict[str, Any]) -> list[Audience]:
    if isinstance(cuts, str) or not 1 <= len(cuts) <= MOST_BANDS:
        raise InputError(f"Give a list of 1 to {MOST_BANDS} sizes, from the smallest to the largest.")
    bands = [ExpandOptions.of(size=f"{start}-{end}", **options) for start, end in zip([0, *cuts], cuts, strict=False)]
    return [expand(store, seed, None, band) for band in bands]


def refresh(store: Store, name: str) -> Audience:
    """Build an audience again, from today's seed, people and model."""
    audience = audiences.get(store, name)
    return expand(store, audience.row.seed, name, audience.options, refreshing=True)


def holdout_for(replaced: Audience | None, share: float | None) -> Holdout:
    before = Holdout(**replaced.row.facts["holdout"]) if replaced else Holdout(share=0, draw=uuid.uuid4().hex)
    return Holdout(share=before.share if share is None else share, draw=before.draw)


def best(prepared: Prepared, eligible: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The best `count` people, best first, and their scores."""
    return ranking.best(prepared.model.base, prepared.seed_model, prepared.guide, eligible, count)


def window_of(prepared: Prepared, people: Eligibility, ranks: range, scores: np.ndarray) -> list[float]:
    """Where the audience would start and end, from 0 to 1, in the ranking if nobody were excluded."""
    excluded = np.count_nonzero(people.excluded)
    sampled = prepared.guide.scores[people.excluded[prepared.model.base.sample]]
    ahead = [excluded * (sampled > score).mean() if len(sampled) else 0 for score in scores[[0, -1]]]
    everyone = np.count_nonzero(people.eligible) + excluded
    return [float((ranks.start + ahead[0]) / everyone), float((ranks.stop + ahead[1]) / everyone)]
