"""Stored audiences."""

from dataclasses import dataclass
from datetime import UTC
from typing import Any

import polars as pl
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lookalike.audiences.holdout import Holdout, power_sentence
from lookalike.errors import InputError, NotFound
from lookalike.settings import ExpandOptions, checked_name
from lookalike.sizes import ranks_in
from lookalike.store import Dataset, Store, Version
from lookalike.store.catalog import AudienceRow, DeliveryRow, SeedRow
from lookalike.store.tables import MEMBERS_FILE


@dataclass(frozen=True, repr=False)
class Audience:
    store: Store
    version: Version
    seed_version: Version
    row: AudienceRow

    def __repr__(self) -> str:
        return f"Audience({self.name!r}, size={self.size})"

    @property
    def key(self) -> str:
        return self.row.key

    @property
    def name(self) -> str:
        return self.row.name

    @property
    def size(self) -> int:
        """How many people were chosen, the holdout included."""
        return self.row.size

    @property
    def options(self) -> ExpandOptions:
        return ExpandOptions(**self.row.settings)

    @property
    def holdout(self) -> Holdout | None:
        return Holdout(**self.row.facts["holdout"]) if self.options.holdout else None

    @property
    def held(self) -> int:
        return self.row.facts["held"]

    @property
    def expected_clicks(self) -> float | None:
        """If each member outside the holdout sees the ad once, for an audience that was ranked for an item."""
        return self.row.facts.get("expected_clicks")

    def power(self) -> str | None:
        """What lift its holdout can detect."""
        return power_sentence(self.size - self.held, self.held) if self.holdout else None

    @property
    def warnings(self) -> list[str]:
        asked = len(ranks_in(self.options.size, self.row.eligible))
        built = self.row.facts["built"]
        short = f"You asked for {asked:,} people, but only {built:,} are eligible. The audience holds them all."
        outdated = (
            "Much of the data is about items that are newer than the model. Train it again for a better audience."
        )
        return [short] * (built < asked) + [outdated] * self.row.facts["outdated"]

    def members(self) -> pl.DataFrame:
        """The members who may be reached today, best first and without the holdout: user_id, score, rank.

        One that was ranked for an item also has `ctr`.
        """
        dataset = self.store.dataset()
        ranked = self.reachable(dataset)
        return ranked.select(dataset.user_ids(ranked["person"].to_numpy()), pl.exclude("person"))

    def reachable(self, dataset: Dataset) -> pl.DataFrame:
        """As `members`, with today's person numbers in place of ids."""
        chosen = self.chosen(dataset)
        return chosen.filter(dataset.reachable[chosen["person"].to_numpy()], ~pl.col("held")).drop("held")

    def held_out(self, dataset: Dataset) -> pl.DataFrame:
        """Those who could be reached today, were they not in the holdout."""
        chosen = self.chosen(dataset)
        return chosen.filter(dataset.reachable[chosen["person"].to_numpy()], "held").drop("held")

    def chosen(self, dataset: Dataset) -> pl.DataFrame:
        """Everyone who was chosen, whether or not they may be reached today."""
        stored = pl.read_parquet(self.version / MEMBERS_FILE, glob=False)
        today = dataset.renumbered(stored)
        if today["person"].equals(stored["person"]):
            return today
        return today.with_columns(pl.col("held").any().over("person")).unique(
            "person", keep="first", maintain_order=True
        )

    def summary(self) -> dict[str, Any]:
        shown = ("name", "seed", "size", "eligible", "settings", "seed_version", "data_version", "model_version")
        created_at = self.row.created_at.replace(tzinfo=UTC).isoformat()
        return {name: getattr(self.row, name) for name in shown} | {
            "created_at": created_at,
            "held": self.held,
            "expected_clicks": self.expected_clicks,
            "power": self.power(),
            "warnings": self.warnings,
        }


def save(store: Store, row: AudienceRow, ranked: pl.DataFrame, *, must_exist: bool = False) -> Audience:
    """Store `ranked` (person, score, rank, held), in place of any audience of the same name."""
    with store.draft("audience") as version:
        ranked.write_parquet(version / MEMBERS_FILE)
        with store.publishing(version) as session:
            if must_exist:
                row_of(session, row.name)
            row.version = version.name
            row = session.merge(row)
            session.flush()
            return opened(store, row)


def row_of(session: Session, name: str) -> AudienceRow:
    if row := session.get(AudienceRow, checked_name(name)):
        return row
    known = ", ".join(session.scalars(select(AudienceRow.name).order_by(AudienceRow.name).limit(10)))
    hint = f"Audiences here: {known}." if known else "Expand a seed first."
    raise NotFound(f"There is no audience named {name!r}. {hint}")


def opened(store: Store, row: AudienceRow) -> Audience:
    return Audience(store, store.open(row.version), store.open(row.seed_version), row)


def get(store: Store, name: str) -> Audience:
    with store.transaction() as session:
        return opened(store, row_of(session, name))


def find(store: Store, name: str) -> Audience | None:
    with store.transaction() as session:
        row = session.get(AudienceRow, name)
        return opened(store, row) if row else None


def every(store: Store) -> list[Audience]:
    with store.transaction() as session:
        rows = session.scalars(select(AudienceRow).order_by(AudienceRow.created_at.desc()))
        return [opened(store, row) for row in rows]


def rename(store: Store, name: str, new_name: str) -> None:
    """Its exports' log, and the audiences that exclude it, follow."""
    with store.lock("exports"), store.transaction() as session:
        row = row_of(session, name)
        sent = select(DeliveryRow).filter_by(kind="audience", name=checked_name(new_name))
        if session.get(AudienceRow, new_name) is not None or session.scalars(sent).first():
            raise InputError(f"An audience is named {new_name!r}, or was exported under that name. Choose another.")
        row.name = new_name
        session.execute(update(DeliveryRow).filter_by(kind="audience", name=name).values(name=new_name))
        kept = [name] if session.get(SeedRow, name) is not None else []
        for other in session.scalars(select(AudienceRow)):
            if name in (excluded := other.settings.get("exclude", [])):
                other.settings = other.settings | {"exclude": [*(n for n in excluded if n != name), *kept, new_name]}


def delete(store: Store, name: str) -> None:
    with store.transaction() as session:
        session.delete(row_of(session, name))
    store.sweep()
