"""The members of the blend, fitted to one seed and scored together."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from lookalike.embedding import Encoded
from lookalike.scoring.forest import Forest
from lookalike.scoring.learners import LINEAR, Lesson
from lookalike.scoring.ralm import Ralm, SeedRalm

MEMBERS = (*LINEAR, "ralm", "trees")
RALM, TREES = MEMBERS.index("ralm"), MEMBERS.index("trees")
# Too slow to fit for hundreds of campaigns: these two get their weight from each seed's own evidence.
UNREHEARSED = ("profile", "trees")
INPUTS = ("vectors", "activity", "items", "profile")
TREE_COUNT = 60


@dataclass(frozen=True)
class Members:
    linear: dict[str, np.ndarray]  # for each input of `Encoded`: its width by the linear members
    ralm: SeedRalm | None
    forest: Forest | None

    @classmethod
    def fit(cls, lesson: Lesson, ralm: Ralm, names: Collection[str], trees: int = TREE_COUNT) -> "Members":
        """A member that is not among `names` scores 0 for everyone."""
        seed = lesson.seed
        linear = {part: np.zeros((getattr(seed, part).shape[1], len(LINEAR)), np.float32) for part in INPUTS}
        for column, (name, learner) in enumerate(LINEAR.items()):
            for part, weights in (learner(lesson) if name in names else {}).items():
                linear[part][:, column] = weights
        attention = ralm.for_seed(seed.vectors, lesson.weights) if "ralm" in names else None
        return cls(linear, attention, Forest.fit(lesson, trees) if "trees" in names else None)

    def scores(self, people: Encoded) -> np.ndarray:
        """People by `MEMBERS`."""
        scores = np.zeros((len(people), len(MEMBERS)), np.float32)
        scores[:, : len(LINEAR)] = sum(getattr(people, part) @ self.linear[part] for part in INPUTS)
        if self.ralm:
            scores[:, RALM] = self.ralm.score(people.vectors)
        if self.forest:
            scores[:, TREES] = self.forest.score(people)
        return scores


@dataclass(frozen=True)
class Scale:
    """Puts the members' scores on one scale: standard among the base, with long tails drawn in."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray) -> "Scale":
        spread = scores.std(0, dtype=float)
        varies = spread > 1e-6 * np.abs(scores).max(0)
        return cls(scores.mean(0, dtype=float).astype(np.float32), np.where(varies, spread, np.inf).astype(np.float32))

    def features(self, scores: np.ndarray, activity: np.ndarray) -> np.ndarray:
        """What the blend reads."""
        return np.concatenate([np.arcsinh((scores - self.mean) / self.spread), activity / 2], 1)
