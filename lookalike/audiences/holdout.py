"""A random part of an audience that is never exported, so that a campaign's effect can be measured."""

import hashlib
import math

import numpy as np
from pydantic import BaseModel

Z_SIGNIFICANCE, Z_POWER = 1.96, 0.8416  # two-sided 5%, and an 80% chance of seeing a true lift
PLAUSIBLE = 2  # three times the conversions
TYPICAL_RATES = (0.01, 0.05, 0.2)


class Holdout(BaseModel):
    share: float
    draw: str
    """Fixes who is held out. An audience keeps it through refreshes."""

    def holds(self, persons: np.ndarray) -> np.ndarray:
        """A person's lot depends on nobody else, and a larger share keeps everyone whom a smaller one held."""
        salt = int.from_bytes(hashlib.sha256(self.draw.encode()).digest()[:8])
        mixed = persons.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64's finaliser
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return mixed / 2.0**64 < self.share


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
