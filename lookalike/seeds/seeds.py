"""Seeds: named lists of people to find look-alikes of."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import delete as delete_rows, select
from sqlalchemy.orm import Session

from lookalike.common import InputError, NotFound, checked_name, outputs
from lookalike.features import Hidden
from lookalike.ingest import MatchOptions, MatchReport, match_people
from lookalike.seeds.options import RuleOptions
from lookalike.seeds.rule_seeds import described_by
from lookalike.store import (
    EDITS_FILE,
    LISTS_LOCK,
    MEMBERS_FILE,
    Dataset,
    SeedModelRow,
    SeedRow,
    Store,
    Version,
    new_key,
    now,
    refuse_if_used,
    steady,
)

FEWEST_PEOPLE = 20
ENOUGH_PEOPLE = 100
VALUE_HEADERS = ("value", "customervalue", "lifetimevalue", "customerlifetimevalue", "ltv", "clv", "cltv")
HIDDEN_FILE = "hidden.json"


@dataclass(frozen=True, repr=False)
class Seed:
    store: Store
    version: Version
    key: str
    name: str
    size: int
    origin: dict[str, Any]
    created_at: datetime

    def __repr__(self) -> str:
        return f"Seed({self.name!r}, size={self.size})"

    @property
    def match(self) -> MatchReport | None:
        """How the file's rows were matched, for a seed from a file."""
        return MatchReport.model_validate(self.origin["match"]) if "match" in self.origin else None

    @property
    def rule(self) -> RuleOptions | None:
        return RuleOptions(**self.origin["rule"]) if "rule" in self.origin else None

    def sentence(self) -> str:
        """Where its people came from."""
        sentences = [source.sentence() for source in (self.rule, self.match) if source]
        return " ".join(sentences + ["People were added or removed since."] * ("edited" in self.origin))

    @property
    def warnings(self) -> list[str]:
        small = f"Only {self.size} people are in this seed. Below {ENOUGH_PEOPLE}, audiences are less reliable."
        return [small] if self.size < ENOUGH_PEOPLE else []

    def members(self) -> pl.DataFrame:
        dataset = self.store.dataset()
        return dataset.user_ids(members_of(self.version, dataset)["person"].to_numpy()).to_frame()

    def summary(self) -> dict[str, Any]:
        shown = {"name": self.name, "key": self.key, "size": self.size, "created_at": self.created_at.isoformat()}
        return shown | self.origin | {"warnings": self.warnings}


def members_of(version: Version, dataset: Dataset) -> pl.DataFrame:
    """The stored members who may still be learned from, under today's numbers: person, value."""
    stored = dataset.renumbered(pl.read_parquet(version / MEMBERS_FILE, glob=False))
    today = stored.filter(dataset.learnable[stored["person"].to_numpy()])
    return today.unique("person", keep="last", maintain_order=True)


def hidden_in(version: Version) -> Hidden:
    """What the seed's own rule says must be kept from the learners."""
    return Hidden.model_validate_json((version / HIDDEN_FILE).read_bytes())


@steady
def add_from_file(
    store: Store, name: str, file: Path, options: MatchOptions, replace: bool, unmatched: Path | None = None
) -> Seed:
    checked_name(name)
    matches = match_people(store, store.dataset(), file, options, VALUE_HEADERS)
    if unmatched:
        if unmatched.expanduser().exists() and unmatched.expanduser().samefile(file.expanduser()):
            raise InputError(f"{unmatched} is the list itself. Name another file for the unmatched rows.")
        outputs.write_table(unmatched, matches.unmatched())
    found = matches.report
    if found.matched < FEWEST_PEOPLE:
        raise InputError(f"A seed needs {FEWEST_PEOPLE} matched people or more. {found.sentence()}")
    return save(store, name, matches.people, {"match": found.model_dump(mode="json")}, Hidden(), replace)


@steady
def add_from_rule(store: Store, name: str, rule: RuleOptions, replace: bool) -> Seed:
    checked_name(name)
    dataset = store.dataset()
    members, hidden = described_by(rule, dataset)
    if len(members) < FEWEST_PEOPLE:
        raise InputError(f"A seed needs {FEWEST_PEOPLE} people or more, and {len(members)} meet this rule.")
    return save(
        store,
        name,
        members,
        {"rule": rule.model_dump(mode="json"), "data_version": dataset.version.name},
        hidden,
        replace,
    )


def save(
    store: Store,
    name: str,
    members: pl.DataFrame,
    origin: dict[str, Any],
    hidden: Hidden,
    replace: bool,
    edits: pl.DataFrame | None = None,
) -> Seed:
    with store.lock("seeds"), store.draft("seed") as version:
        members.select("person", "value").write_parquet(version / MEMBERS_FILE)
        if edits is not None:
            edits.write_parquet(version / EDITS_FILE)
        (version / HIDDEN_FILE).write_text(hidden.model_dump_json(), "utf-8")
        with store.publishing(version) as session:
            replaced = session.get(SeedRow, name)
            if replaced and not replace:
                raise InputError(f"A seed named {name!r} exists. Choose another name, or ask to replace it.")
            row = SeedRow(name=name, version=version.name, size=len(members), origin=origin, created_at=now())
            row.key = replaced.key if replaced else new_key()
            return opened(store, session.merge(row))


def row_of(session: Session, name: str) -> SeedRow:
    if row := session.get(SeedRow, checked_name(name)):
        return row
    known = ", ".join(session.scalars(select(SeedRow.name).order_by(SeedRow.name).limit(10)))
    raise NotFound(f"There is no seed named {name!r}. " + (f"Seeds here: {known}." if known else "Add one first."))


def opened(store: Store, row: SeedRow) -> Seed:
    created_at = row.created_at.replace(tzinfo=UTC)
    return Seed(store, store.open(row.version), row.key, row.name, row.size, row.origin, created_at)


def get(store: Store, name: str) -> Seed:
    with store.transaction() as session:
        return opened(store, row_of(session, name))


def every(store: Store, *conditions: Any) -> list[Seed]:
    with store.transaction() as session:
        rows = session.scalars(select(SeedRow).where(*conditions).order_by(SeedRow.name))
        return [opened(store, row) for row in rows]


def delete(store: Store, name: str) -> None:
    with store.lock(LISTS_LOCK), store.lock("seeds"), store.transaction() as session:
        row = row_of(session, name)
        refuse_if_used(session, row.key, f"The seed {name!r} cannot be deleted")
        session.delete(row)
        session.execute(delete_rows(SeedModelRow).where(SeedModelRow.seed == row.key))
    store.sweep()
