"""A random part of an audience that is kept out of every export, so that a campaign's effect can be measured."""

import hashlib
import math
from datetime import UTC, datetime
from typing import Literal

import numpy as np
from pydantic import computed_field

from lookalike.common import InputError, Result
from lookalike.store import ExperimentRow

Z_SIGNIFICANCE, Z_POWER = 1.96, 0.8416  # two-sided 5%, and an 80% chance of seeing a true lift
PLAUSIBLE = 2  # three times the conversions
TYPICAL_RATES = (0.01, 0.05, 0.2)

# What can give an experiment its start. Each overrules those before it.
Starter = Literal["ids", "platform", "user"]
STARTERS: tuple[Starter, ...] = ("ids", "platform", "user")


def is_held_out(persons: np.ndarray, draw: str, share: float) -> np.ndarray:
    """The same `draw` gives each person the same lot at every refresh, and a larger share only adds people."""
    salt = int.from_bytes(hashlib.sha256(draw.encode()).digest()[:8])
    mixed = persons.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64's finaliser
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed / 2.0**64 < share


class Experiment(Result):
    """It withholds its holdout from the moment the audience is built until its end."""

    audience: str
    share: float
    start: datetime | None
    start_confirmed: bool
    """Until the user sets or confirms it, the start is taken from the audience's first file."""
    end: datetime | None

    @classmethod
    def of(cls, audience: str, row: ExperimentRow) -> "Experiment":
        start, end = (time and time.replace(tzinfo=UTC) for time in (row.started_at, row.ends_at))
        return cls(audience=audience, share=row.share, start=start, start_confirmed=row.started_by == "user", end=end)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> Literal["planned", "running", "ended"]:
        today = datetime.now(UTC)
        if self.end and self.end <= today:
            return "ended"
        return "running" if self.start and self.start <= today else "planned"

    def sentence(self) -> str:
        start = f"Start: {self.start:%F %R} UTC" if self.start else "It has no start"
        assumed = ", taken from its first file and not confirmed" * bool(self.start and not self.start_confirmed)
        end = f"End: {self.end:%F %R} UTC" if self.end else "It withholds its holdout until it is stopped"
        state = "has ended" if self.state == "ended" else f"is {self.state}"
        return f"The experiment {state}. {start}{assumed}. {end}."

    def refuse_to_lose(self, change: str) -> None:
        if self.start and self.state != "ended":
            raise InputError(
                f"{change} would destroy the experiment that {self.audience!r} is running. Stop it first: on the "
                "audience's page, with `lookalike experiment stop`, or with stop_experiment()."
            )


def detectable_lift(reached: int, held: int, rate: float) -> float | None:
    """The smallest relative lift that is found four times in five, if `rate` of people convert without ads."""
    if not reached or not held:
        return None
    lifted = rate
    for _ in range(200):
        pooled = (reached * lifted + held * rate) / (reached + held)
        by_chance = math.sqrt(pooled * (1 - pooled) * (1 / reached + 1 / held))
        with_lift = math.sqrt(lifted * (1 - lifted) / reached + rate * (1 - rate) / held)
        lifted = rate + Z_SIGNIFICANCE * by_chance + Z_POWER * with_lift
        if lifted >= 1:
            return None
    return lifted / rate - 1


def power_sentence(reached: int, held: int) -> str:
    lifts = {rate: detectable_lift(reached, held, rate) for rate in TYPICAL_RATES}
    cases = [
        f"{lift:.0%} if {rate:.0%} convert without ads"
        for rate, lift in lifts.items()
        if lift is not None and lift <= PLAUSIBLE
    ]
    if not cases:
        return f"A holdout of {held:,} people is too small to detect any plausible lift."
    return f"A holdout of {held:,} people can detect a lift of {'; '.join(cases)}."
