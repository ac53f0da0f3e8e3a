"""Seeds change: people are added and removed by hand, and a rule's people follow the data."""

from pathlib import Path

import polars as pl

from lookalike.ingest import MatchOptions, MatchReport, match_people
from lookalike.seeds import seeds
from lookalike.seeds.rule_seeds import described_by
from lookalike.seeds.seeds import Seed
from lookalike.store import Dataset, Store, tables


def change(store: Store, name: str, file: Path, options: MatchOptions, *, add: bool) -> MatchReport:
    """Those who are added become the seed's latest members."""
    with store.lock("seeds"):
        seed, dataset = seeds.get(store, name), store.dataset()
        matches = match_people(store, dataset, file, options, seeds.VALUE_HEADERS if add else ())
        edits = matches.people.with_columns(added=add)
        if len(edits):
            members = edited(seeds.members_of(seed.version, dataset), edits)
            # Only a rule could undo them, so only a rule's seed remembers its edits.
            kept = pl.concat([edits_of(seed, dataset), edits]).unique("person", keep="last") if seed.rule else None
            seeds.save(store, name, members, seed.origin | {"edited": True}, seeds.hidden_in(seed.version), True, kept)
    return matches.report


def up_to_date(store: Store, name: str) -> Seed:
    """The seed, after its rule, if it has one, has been applied to today's data."""
    seed = seeds.get(store, name)
    if not seed.rule or seed.origin["data_version"] == store.dataset().version.name:
        return seed
    with store.lock("seeds"):
        seed, dataset = seeds.get(store, name), store.dataset()
        if not seed.rule or seed.origin["data_version"] == dataset.version.name:
            return seed
        members, hidden = described_by(seed.rule, dataset)
        edits, origin = edits_of(seed, dataset), seed.origin | {"data_version": dataset.version.name}
        return seeds.save(store, name, edited(members, edits), origin, hidden, True, edits)


def edited(members: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
    """Someone who is added again without a value keeps the one they had."""
    added = edits.filter("added").join(members, "person", "left", suffix="_before", maintain_order="left")
    added = added.select("person", pl.coalesce("value", "value_before"))
    return pl.concat([members.join(edits, "person", "anti", maintain_order="left"), added])


def edits_of(seed: Seed, dataset: Dataset) -> pl.DataFrame:
    file = seed.version / tables.EDITS_FILE
    if not file.exists():
        return pl.DataFrame(schema={"person": pl.Int32, "value": pl.Float64, "added": pl.Boolean})
    edits = pl.read_parquet(file, glob=False)
    return dataset.renumbered(edits).unique("person", keep="last").sort("person")
