"""A seed model: the members fitted to one seed, and their blend."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from lookalike.embedding import Encoded
from lookalike.scoring.blend import Blend, Evidence
from lookalike.scoring.forest import Forest
from lookalike.scoring.learners import Lesson
from lookalike.scoring.members import MEMBERS, TREES, Members, Scale
from lookalike.scoring.options import Scorer
from lookalike.scoring.priors import Priors
from lookalike.scoring.ralm import Ralm, SeedRalm
from lookalike.store import arrays

FILE = "seed-model.safetensors"
FOLDS, TREES_PER_FOLD = 3, 16
OTHERS = 4000
PRIOR_STRENGTH = 50  # about as many members must disagree with the prior before it gives way
LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class SeedModel:
    members: Members
    scale: Scale
    blend: Blend
    shown: np.ndarray  # for each measure of activity: may the blend see it?

    @classmethod
    def fit(cls, lesson: Lesson, priors: Priors, scorer: Scorer = "blend") -> "SeedModel":
        names = [name for name in MEMBERS if scorer in (name, "blend")]
        others = lesson.background.people.take(lesson.others[:OTHERS])
        if scorer != "blend":
            blend = Blend.even(names)
        elif lesson.bought:
            # Past buyers are no evidence of what next buyers look like; the log's own campaigns are.
            blend = priors.next_buyers
        else:
            evidence = held_out_evidence(lesson, priors.ralm, others)
            blend = priors.resemblance.fit(evidence, PRIOR_STRENGTH, bend=False)
        if blend.weights[TREES] < LEAST_WEIGHT and "trees" in names:
            names.remove("trees")
        members = Members.fit(lesson, priors.ralm, names)
        return cls(
            members, Scale.of(members.scores(others)), blend, np.ptp(lesson.background.people.activity, axis=0) > 0
        )

    def features(self, people: Encoded) -> np.ndarray:
        return self.scale.features(self.members.scores(people), people.activity * self.shown)

    def score(self, people: Encoded) -> np.ndarray:
        return self.blend(self.features(people))

    def save(self, folder: Path) -> None:
        members = self.members
        arrays.write(
            folder / FILE,
            linear=members.linear,
            ralm=asdict(members.ralm) if members.ralm else {},
            forest=asdict(members.forest) if members.forest else {},
            scale=asdict(self.scale),
            blend=asdict(self.blend),
            activity={"shown": self.shown},
        )

    @classmethod
    def load(cls, folder: Path) -> "SeedModel":
        stored = arrays.read(folder / FILE)
        forest = Forest(**stored["forest"]) if "forest" in stored else None
        members = Members(stored["linear"], SeedRalm(**stored["ralm"]) if "ralm" in stored else None, forest)
        return cls(members, Scale(**stored["scale"]), Blend(**stored["blend"]), stored["activity"]["shown"])


def held_out_evidence(lesson: Lesson, ralm: Ralm, others: Encoded) -> list[Evidence]:
    """How each member scores people of the seed, and people at large, that it was not fitted to."""
    names = [name for name in MEMBERS if name != "trees" or lesson.background.people.profile.nnz]
    count = min(len(others), len(lesson.others) // 2) or 1
    unseen = others.take(np.arange(count))
    rest = replace(lesson, others=lesson.others[count:] if len(lesson.others) > 1 else lesson.others)
    fold, found = np.arange(len(lesson.seed)) % FOLDS, []
    for number in range(FOLDS):
        members = Members.fit(rest.of(np.flatnonzero(fold != number)), ralm, names, TREES_PER_FOLD)
        true, at_large = lesson.seed.take(np.flatnonzero(fold == number)), members.scores(unseen)
        scale, weights = Scale.of(at_large), lesson.weights[fold == number] / lesson.weights.mean()
        features = scale.features(members.scores(true), true.activity), scale.features(at_large, unseen.activity)
        found.append(Evidence(features[0], weights, features[1]))
    return found
