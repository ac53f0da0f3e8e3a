"""Who may be in an audience. All of this is settled before the cut, so that the size is still met."""

from dataclasses import dataclass

import numpy as np

from lookalike.audiences import audiences
from lookalike.errors import InputError
from lookalike.seeds import filters, seeds
from lookalike.seeds.live_seeds import up_to_date
from lookalike.settings import ExpandOptions
from lookalike.store import Dataset, Store, Version, steady
from lookalike.store.catalog import SeedRow


@dataclass(frozen=True)
class Eligibility:
    """For each person."""

    eligible: np.ndarray
    excluded: np.ndarray  # would be eligible, but for being in an excluded seed or audience

    @classmethod
    def of(cls, store: Store, dataset: Dataset, seed: Version, options: ExpandOptions) -> "Eligibility":
        candidates = dataset.reachable & filters.passing(dataset, options.where, options.has)
        candidates[seeds.members_of(seed, dataset)["person"].to_numpy()] = False
        listed = np.zeros(len(candidates), bool)
        for name in options.exclude:
            listed[people_listed_as(store, dataset, name)] = True
        return cls(candidates & ~listed, candidates & listed)


@steady
def count_eligible(store: Store, seed: str, options: ExpandOptions) -> int:
    return int(Eligibility.of(store, store.dataset(), seeds.get(store, seed).version, options).eligible.sum())


def people_listed_as(store: Store, dataset: Dataset, name: str) -> np.ndarray:
    """The people of the seed and of the audience of this name."""
    with store.transaction() as session:
        is_seed = session.get(SeedRow, name) is not None
    seed, audience = up_to_date(store, name) if is_seed else None, audiences.find(store, name)
    lists = [seeds.members_of(seed.version, dataset)] if seed else []
    lists += [audience.chosen(dataset)] if audience else []
    if not lists:
        raise InputError(f"There is no seed or audience named {name!r} to exclude.")
    return np.concatenate([members["person"].to_numpy() for members in lists])
