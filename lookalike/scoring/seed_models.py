"""Builds seed models, and keeps each for as long as its seed and the trained model stay the same."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from sqlalchemy.orm import Session

from lookalike.common import progress
from lookalike.scoring import models, ranking
from lookalike.scoring.lessons import course_for
from lookalike.scoring.models import Model
from lookalike.scoring.options import Scorer
from lookalike.scoring.seed_model import SeedModel
from lookalike.scoring.shortlist import Guide
from lookalike.seeds import Seed, up_to_date
from lookalike.store import SeedModelRow, SeedRow, Store, Version, arrays, state_of, steady

STAGE = "Studying the seed"
GUIDE_FILE = "guide.safetensors"


@dataclass(frozen=True)
class Prepared:
    model: Model
    seed: Seed
    version: Version

    @cached_property
    def seed_model(self) -> SeedModel:
        return SeedModel.load(self.version.path)

    @cached_property
    def guide(self) -> Guide:
        return Guide(**arrays.read(self.version / GUIDE_FILE)["guide"])

    @cached_property
    def ranking(self) -> np.ndarray:
        """The scores of the base's sample, from the lowest up."""
        return np.sort(self.guide.scores)

    @property
    def sample_scores(self) -> np.ndarray:
        """The scores of the base's sample, in its order."""
        return self.guide.scores

    def best(self, eligible: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The best `count` of the eligible people and their scores, best first."""
        return ranking.best(self.model.base, self.seed_model, self.guide, eligible, count)

    def load(self) -> tuple[SeedModel, np.ndarray]:
        return self.seed_model, self.ranking


def latest(session: Session, seed: Seed | SeedRow, scorer: Scorer = "blend") -> SeedModelRow | None:
    return session.get(SeedModelRow, (seed.key, scorer))


@steady
def prepare(store: Store, name: str, scorer: Scorer = "blend") -> Prepared:
    seed, model = up_to_date(store, name), models.current(store)
    with store.transaction() as session:
        row = latest(session, seed, scorer)
        if row and (row.seed_version, row.model_version) == (seed.version.name, model.version.name):
            stored = store.open(row.version)
            if not stored.damaged():
                return Prepared(model, seed, stored)
    progress.report(STAGE, 0)
    seed_model = SeedModel.fit(course_for(model, seed.version).lesson, model.priors, scorer)
    progress.report(STAGE, 0.7)
    sample = model.background.people
    guide = Guide.fit(model.base, sample.vectors, seed_model.score(sample))
    with store.draft("seed-model") as version:
        seed_model.save(version.path)
        arrays.write(version / GUIDE_FILE, guide=asdict(guide))
        with store.publishing(version) as session:
            # A slow build must not replace the model of a newer seed, or of newer vectors.
            today = session.get(SeedRow, name)
            if today and (today.version, state_of(session).model_version) == (seed.version.name, model.version.name):
                sources = {"seed_version": seed.version.name, "model_version": model.version.name}
                session.merge(SeedModelRow(seed=seed.key, scorer=scorer, version=version.name, **sources))
            prepared = Prepared(model, seed, store.open(version.name))
    progress.report(STAGE, 1)
    return prepared


PreparedSeed = Prepared
