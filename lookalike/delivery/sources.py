"""Who goes into an export, asked again each time: an audience, a seed, or the people who opted out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from lookalike import cluster
from lookalike.audiences import audiences
from lookalike.delivery.formats import as_google_wants
from lookalike.people.keys import KINDS
from lookalike.seeds import live_seeds
from lookalike.store import Dataset, Store, tables

PEOPLE_PER_TASK = 1_000_000

Kind = Literal["audience", "seed", "opt-outs"]


class Listed(NamedTuple):
    kind: Kind
    name: str


@dataclass(frozen=True)
class Source:
    listed: Listed
    people: pl.DataFrame
    """person, user_id and contact details; for an audience also score and rank."""
    left_out: dict[str, int]
    audience: audiences.Audience | None = None


def source_of(store: Store, dataset: Dataset, listed: Listed) -> Source:
    if listed.kind == "opt-outs":
        suppressed = dataset.people().filter("suppressed", "in_base").select("person").collect()
        return Source(listed, with_details(dataset, suppressed), {})
    audience = audiences.get(store, listed.name) if listed.kind == "audience" else None
    version = audience.version if audience else live_seeds.up_to_date(store, listed.name).version
    stored = pl.read_parquet(version / tables.MEMBERS_FILE, columns=["person"], glob=False)
    persons = np.unique(dataset.renumbered(stored)["person"].to_numpy())
    if audience:
        members, held = audience.reachable(dataset), audience.held_out(dataset)["person"].to_numpy()
    else:
        members, held = pl.DataFrame({"person": persons[dataset.reachable[persons]]}), persons[:0]
    in_base = dataset.mask(pl.col("in_base"))[persons]
    learnable, reachable = dataset.learnable[persons], dataset.reachable[persons]
    counts = {
        "the same person as another member": len(stored) - len(persons),
        "no longer in the base": (~in_base).sum(),
        "suppressed": (in_base & ~learnable).sum(),
        "no consent": (learnable & ~reachable).sum(),
        "in the holdout": len(held),
    }
    people = without_barred_details(dataset, with_details(dataset, members), held)
    return Source(listed, people, {reason: int(count) for reason, count in counts.items() if count}, audience)


def with_details(dataset: Dataset, members: pl.DataFrame) -> pl.DataFrame:
    persons = np.sort(members["person"].to_numpy())
    stretches = np.split(persons, np.flatnonzero(np.diff(persons // PEOPLE_PER_TASK)) + 1)
    parts = [(stretch, "user_id", "email", "phone", "mobile_ad_id") for stretch in stretches]
    return members.join(pl.concat(cluster.for_each(dataset.details, parts)), "person", maintain_order="left")


def without_barred_details(dataset: Dataset, people: pl.DataFrame, held: np.ndarray) -> pl.DataFrame:
    """An email or a phone that a member shares with someone barred would reach that person too."""
    refused = pl.col("suppressed") | (pl.col("in_base") & ~pl.col("consent").fill_null(True))
    is_barred = refused | pl.col("person").is_in(pl.Series(held, dtype=pl.Int32).implode())
    barred = dataset.mask(is_barred)
    forgotten = dataset.blocked().filter(kind=tables.SHARED).collect()["key"]
    if not barred.any() and forgotten.is_empty():
        return people
    keys, persons = dataset.contact_keys().filter("current"), people["person"].implode()
    ours = keys.filter(pl.col("person").is_in(persons)).collect(engine="streaming")
    sharing = keys.filter(pl.col("key").is_in(ours["key"].implode())).collect(engine="streaming")
    theirs = pl.concat([sharing.filter(barred[sharing["person"].to_numpy()])["key"], forgotten])
    shared = ours.filter(pl.col("key").is_in(theirs.implode()))
    taken = {kind: people["person"].is_in(shared.filter(kind=kind)["person"].implode()) for kind in KINDS}
    # Keys do not cover ad ids, nor the many spellings of one Gmail address.
    keyless = pl.col("email").str.contains(r"@(gmail|googlemail)\.com$") | pl.col("mobile_ad_id").is_not_null()
    others = (
        dataset.people()
        .filter(is_barred, keyless)
        .select("person", "email", "mobile_ad_id")
        .collect(engine="streaming")
    )
    taken["email"] |= as_google_wants(people["email"]).is_in(as_google_wants(others["email"]).implode())
    taken["mobile_ad_id"] = people["mobile_ad_id"].is_in(others["mobile_ad_id"].implode())
    return people.with_columns(people[kind].set(found.fill_null(False), None) for kind, found in taken.items())
