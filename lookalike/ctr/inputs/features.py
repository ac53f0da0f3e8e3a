"""Turns rows like impressions into all that a click model reads about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from pydantic import BaseModel

from lookalike.ctr.inputs.batches import Examples
from lookalike.ctr.inputs.timeline import Timeline, acts_of
from lookalike.ctr.inputs.vocabulary import Columns, Fielded, Side, commonest
from lookalike.ctr.models.layers import Shape
from lookalike.ctr.options import ClickOptions
from lookalike.features import has_items, profiles_of
from lookalike.store import Dataset, tables

FIXED = tables.IMPRESSIONS.names()
HOUR, LENGTH, GAP = "hour of day", "length of history", "time since last act"


class ClickDescription(BaseModel):
    options: ClickOptions
    columns: Columns
    from_events: bool
    has_history: bool
    context: list[str]
    """The impressions' own columns that are used."""


@dataclass(frozen=True)
class Features:
    """Bound to one version of the tables, which may be newer than the one trained on."""

    description: ClickDescription
    persons: np.ndarray
    items: np.ndarray
    dataset: Dataset

    @classmethod
    def fit(cls, dataset: Dataset, rows: pl.DataFrame, options: ClickOptions) -> "Features":
        from_events = has_items(dataset.events())
        persons = rows["person"].drop_nulls().unique().sort().to_numpy()
        timeline = Timeline.read(acts_of(dataset, from_events), persons)
        starts, ends = timeline.before(*moments_of(rows), options.history)
        has_history = bool((ends > starts).any() and rows["item"].count())
        profiles = profiles_of(dataset, persons).drop("person") if len(persons) else pl.DataFrame()
        items = dataset.items().drop("item", "item_id").collect() if rows["item"].count() else pl.DataFrame()
        columns = Columns.fit(profiles, items, context_of(rows, timeline, starts, ends), options)
        context = [column.name for column in columns.context if column.name not in (HOUR, LENGTH, GAP)]
        described = ClickDescription(
            options=options, columns=columns, from_events=from_events, has_history=has_history, context=context
        )
        seen = pl.concat([rows["item"], pl.Series(timeline.item if has_history else [], dtype=pl.Int32)])
        return cls(described, commonest(rows["person"]), commonest(seen), dataset)

    @cached_property
    def sides(self) -> tuple[Side, Side, Side]:
        """People's ids come first in the table, so row N of it belongs to `persons[N]`."""
        columns = self.description.columns
        user = Side(self.persons if len(self.persons) else None, columns.user, 0)
        item = Side(self.items if len(self.items) or columns.item else None, columns.item, user.end)
        return user, item, Side(None, columns.context, item.end)

    @property
    def shape(self) -> Shape:
        user, item, context = self.sides
        return Shape(
            tokens=context.end,
            fields=len(user.widths) + len(context.widths),
            item_fields=len(item.widths),
            numbers=sum(side.numbers for side in self.sides),
        )

    @cached_property
    def all_items(self) -> Fielded:
        """Every item, and last of all the unknown one."""
        items = self.dataset.items().collect()
        return self.sides[1].encode(pl.concat([items, items.clear(1)]))

    def examples(self, rows: pl.DataFrame) -> Examples:
        """`rows` hold person, item, timestamp and the context. A row without a time has no history."""
        persons, times = moments_of(rows)
        distinct, user_of_row = np.unique(persons, return_inverse=True)
        known = distinct[distinct >= 0]
        with_history = known if self.description.has_history else known[:0]
        timeline = Timeline.read(acts_of(self.dataset, self.description.from_events), with_history)
        starts, ends = timeline.before(persons, times, self.description.options.history)
        user, _, context = self.sides
        profiles = pl.DataFrame({"person": known}, tables.PROFILES)
        if user.columns and len(known):
            profiles = profiles_of(self.dataset, known, [column.name for column in user.columns])
        return Examples(
            users=user.encode(pl.concat([profiles.clear(len(distinct) - len(known)), profiles])),
            items=self.all_items,
            context=context.encode(context_of(rows, timeline, starts, ends)),
            user=user_of_row,
            item=rows["item"].fill_null(len(self.all_items.counts) - 1).to_numpy(),
            time=times,
            timeline=timeline,
            starts=starts,
            ends=ends,
        )


def moments_of(rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return rows["person"].fill_null(-1).to_numpy(), rows["timestamp"].dt.epoch("us").fill_null(-(2**62)).to_numpy()


def context_of(rows: pl.DataFrame, timeline: Timeline, starts: np.ndarray, ends: np.ndarray) -> pl.DataFrame:
    last = np.append(timeline.time, 0)[ends - 1]
    gaps = np.where(ends > starts, (moments_of(rows)[1] - last) / 1e6, np.nan)
    derived = {HOUR: rows["timestamp"].dt.hour(), LENGTH: ends - starts, GAP: pl.Series(gaps).fill_nan(None)}
    return pl.DataFrame(rows.drop(FIXED, strict=False).to_dict() | derived)
