"""Writes a generated shop as the ordinary files that a real one would export."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from pyarrow.parquet import ParquetWriter

from lookalike.common import progress
from lookalike.demo import activity
from lookalike.demo.catalogue import Catalogue
from lookalike.demo.options import DemoOptions
from lookalike.demo.people import People
from lookalike.demo.tastes import SEED_TASTE, TASTES

PEOPLE_PER_BLOCK = 100_000
SMALLEST_SEED, LARGEST_SEED = 25, 5000


@dataclass(frozen=True)
class Shop:
    tables: dict[str, Path]
    seed_file: Path
    seed_taste: str
    fans: pl.Series
    """The ids of everyone whose main taste is the seed's. No file holds them: they are the answer to find."""


def generate(folder: Path, options: DemoOptions) -> Shop:
    random = np.random.default_rng(options.random_seed)
    people, catalogue = People(options.people, random), Catalogue(options.people, random)
    names = ("events.parquet", "users.csv", "items.csv", "impressions.parquet")
    tables = {Path(name).stem: folder / name for name in names}

    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    people.table.write_csv(tables["users"])
    catalogue.table.write_csv(tables["items"])
    for table, make in (("events", activity.events), ("impressions", activity.impressions)):
        parts = (make(people, catalogue, block, random) for block in blocks(options.people, f"Generating {table}"))
        write_parquet(parts, tables[table])

    seed_file = folder / "best-customers.csv"
    people.table.select("email")[good_customers(people, random)].write_csv(seed_file)
    fans = people.table["user_id"].filter(people.main_taste == SEED_TASTE)
    return Shop(tables, seed_file, TASTES[SEED_TASTE].name, fans)


def blocks(people: int, stage: str) -> Iterator[np.ndarray]:
    for start in range(0, people, PEOPLE_PER_BLOCK):
        progress.report(stage, start / people)
        yield np.arange(start, min(start + PEOPLE_PER_BLOCK, people))
    progress.report(stage, 1)


def write_parquet(parts: Iterator[pl.DataFrame], file: Path) -> None:
    first = next(parts)
    with ParquetWriter(file, first.head(0).to_arrow().schema) as writer:
        for part in chain([first], parts):
            writer.write_table(part.to_arrow())


def good_customers(people: People, random: np.random.Generator) -> np.ndarray:
    """A quarter of the seed taste's people, the more active the likelier, so that most are left to be found."""
    fans = np.flatnonzero(people.main_taste == SEED_TASTE)
    count = min(len(fans), np.clip(len(fans) // 4, SMALLEST_SEED, LARGEST_SEED))
    return np.sort(random.choice(fans, count, replace=False, p=people.views[fans] / people.views[fans].sum()))
