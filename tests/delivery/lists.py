"""Audiences of given people, stored without a model."""

import hashlib

import numpy as np
import polars as pl

from lookalike.audiences import audiences
from lookalike.audiences.expand import holdout_for
from lookalike.features.hidden import Hidden
from lookalike.seeds import seeds
from lookalike.store.catalog import AudienceRow


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def read(file):
    return pl.read_csv(file, infer_schema=False)


def store_audience(workspace, name, ids, scores=0.0, holdout=0):
    store, size = workspace.store, len(ids)
    persons, lots = store.dataset().persons(list(ids)), holdout_for(audiences.find(store, name), holdout)
    ranked = pl.DataFrame(
        {"person": persons, "score": scores, "rank": np.arange(size) + 1, "held": lots.holds(persons)}
    )
    seed = seeds.save(store, "vip", ranked.select("person", value=1.0).head(2), {}, Hidden(), replace=True)
    facts = {"built": size, "outdated": False, "held": ranked["held"].sum(), "holdout": lots.model_dump()}
    versions = {"seed_version": seed.version.name, "data_version": "", "model_version": ""}
    settings = {"size": str(size), "holdout": holdout}
    row = AudienceRow(name=name, seed="vip", size=size, eligible=size, settings=settings, facts=facts, **versions)
    return audiences.save(store, row, ranked)
