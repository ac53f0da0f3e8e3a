"""Did the campaign work? Conversions among the people who were exported, against those in the holdout."""

from datetime import UTC, datetime, timedelta
from typing import Literal

import numpy as np
import polars as pl
from pydantic import BaseModel, computed_field

from lookalike.audiences import cohorts, detectable_lift, experiments, get_audience
from lookalike.common import InputError, Result
from lookalike.ingest import Given, MeasureOptions, read_conversions
from lookalike.store import Store, holds_off_erasure

DRAWS = 200_000


class Arm(BaseModel):
    people: int
    converted: int
    rate: float
    value_per_person: float | None


class Effect(Result):
    """Lifts are relative: 0.25 means a quarter more conversions than in the holdout."""

    audience: str
    first_export: datetime
    """The experiment's start."""
    end: datetime | None
    window_days: int
    exported: Arm
    holdout: Arm
    lift: float | None
    """None where nobody in the holdout converted."""
    low: float
    high: float
    """`low` and `high` bound a 95% interval."""
    columns: dict[str, str]
    """The file's header for each thing that was read."""
    not_counted: dict[str, int]
    notes: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Literal["positive", "negative", "inconclusive"]:
        return "positive" if self.low > 0 else "negative" if self.high < 0 else "inconclusive"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        span = f"from {self.low:+.0%} to {self.high:+.0%}" if self.lift is not None else f"at least {self.low:+.0%}"
        if self.outcome == "inconclusive":
            return f"The result is inconclusive: the lift could be anything {span.replace('at least', 'above')}."
        change = f" by {abs(self.lift):.0%}" if self.lift is not None else ""
        return f"The campaign {'raised' if self.low > 0 else 'lowered'} conversions{change} (95% interval: {span})."


@holds_off_erasure
def measure(store: Store, name: str, file: Given, options: MeasureOptions) -> Effect:
    audience, dataset = get_audience(store, name), store.dataset()
    experiment, cohort = experiments.of(audience), cohorts.stored(audience, dataset)
    if cohort.is_empty():
        raise InputError(f"The audience {name!r} has not been exported with its holdout, so no campaign has begun.")
    if experiment.start is None:
        raise InputError(
            f"The experiment of {name!r} has no start. Say when its campaign began: on the audience's page, "
            "with `lookalike experiment start`, or with start_experiment()."
        )
    cohort = cohorts.measured(cohort, experiment.start, experiment.end)
    if cohort["held"].n_unique() < 2:
        raise InputError("One of the two groups is empty. Use a larger audience or holdout.")
    found, window = read_conversions(store, dataset, file, options), timedelta(options.window_days)
    faults = {"not in this audience": pl.col("held").is_null()}
    if "time" in found.rows:
        faults["before the export"] = pl.col("time") + found.precision < pl.col("since")
        faults["after the window"] = pl.col("time") > pl.col("since") + window
        if experiment.end:
            faults["after the experiment's end"] = pl.col("time") > experiment.end
    reason = pl.coalesce(pl.when(fault).then(pl.lit(name)) for name, fault in faults.items())
    rows = found.rows.join(cohort, "person", "left").with_columns(reason=reason)
    counted = rows.filter(pl.col("reason").is_null())
    exported, held = (arm(cohort.filter(held=side), counted.filter(held=side), found.columns) for side in (False, True))
    low, high = interval(exported.converted, exported.people, held.converted, held.people)
    smallest = detectable_lift(exported.people, held.people, held.rate) if held.converted else None
    closes = min(filter(None, [cohort.select(pl.max("since")).item() + window, experiment.end]))
    left = cohort.filter(held=False)["until"].count()
    notes = {
        "The file has no times, so every row counts. It should hold only conversions since the start.": (
            "time" not in found.rows
        ),
        f"The start, {experiment.start:%F %R} UTC, is when a file was made. If the campaign began later, set it.": (
            "time" in found.rows and not experiment.start_confirmed
        ),
        f"The window stays open until {closes:%Y-%m-%d}, so more may still convert.": datetime.now(UTC) < closes,
        f"{left:,} exported people were left out of later files. They still count, like all of the holdout.": left,
        f"Groups of these sizes can detect a lift of about {smallest or 0:.0%} or more.": smallest and low <= 0 <= high,
    }
    return Effect(
        audience=name,
        first_export=experiment.start,
        end=experiment.end,
        window_days=options.window_days,
        exported=exported,
        holdout=held,
        lift=exported.rate / held.rate - 1 if held.converted else None,
        low=low,
        high=high,
        columns=found.columns,
        not_counted=found.skipped | dict(rows["reason"].drop_nulls().value_counts().sort("reason").rows()),
        notes=found.notes + [note for note, applies in notes.items() if applies],
    )


def arm(people: pl.DataFrame, conversions: pl.DataFrame, columns: dict[str, str]) -> Arm:
    converted = conversions["person"].n_unique()
    value = float(conversions["value"].sum()) / len(people) if "value" in columns else None
    return Arm(people=len(people), converted=converted, rate=converted / len(people), value_per_person=value)


def interval(
    converted: int, exported: int, converted_anyway: int, held: int, draws: int = DRAWS
) -> tuple[float, float]:
    """Jeffreys' interval for the ratio of two rates, less one. It stays sound when a group has few conversions."""
    rng = np.random.default_rng(0)
    with_ads = rng.beta(converted + 0.5, exported - converted + 0.5, draws)
    without = rng.beta(converted_anyway + 0.5, held - converted_anyway + 0.5, draws)
    low, high = np.quantile(with_ads / without - 1, [0.025, 0.975])
    # A group with no conversions gives no evidence that its rate is above the other's.
    return float(low if converted else -1), float(high if converted_anyway else max(high, 0))
