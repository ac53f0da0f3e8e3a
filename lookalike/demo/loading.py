"""Loads the generated shop into a workspace, by the same steps as real data."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl
from sqlalchemy import delete

from lookalike.demo.shop import DemoOptions, Shop, generate
from lookalike.errors import InputError
from lookalike.ingest import generated
from lookalike.store.catalog import Row, State, state_of
from lookalike.workspace import Workspace

if TYPE_CHECKING:
    from lookalike.ingest import ImportReport
    from lookalike.insights.audience import Audience
    from lookalike.scoring.training import TrainReport
    from lookalike.seeds.seeds import Seed

SEED, AUDIENCE, SIZE = "demo-best-customers", "demo-lookalikes", "5%"
FILES_FOLDER = "generated-shop"


@dataclass(frozen=True)
class Demo:
    shop: Shop
    imported: ImportReport
    seed: Seed
    trained: TrainReport
    audience: Audience

    def share_of_fans(self) -> dict[str, float]:
        """How common the seed's hidden taste is in the audience, and among everyone outside the seed."""
        fans = self.audience.members().filter(pl.col("user_id").is_in(self.shop.fans.implode()))
        others = (len(self.shop.fans) - self.seed.size) / (self.imported.users - self.seed.size)
        return {"audience": len(fans) / self.audience.size, "base": others}


def load_demo(workspace: Workspace, **options: Any) -> Demo:
    """Generate a shop, import it, train, and expand its seed. The options are those of `DemoOptions`."""
    checked = DemoOptions.of(**options)
    store = workspace.store
    with store.lock("demo"):
        refuse_other_data(workspace)
        shop = generate(store.files / FILES_FOLDER, checked)
        with store.lock("data"):
            refuse_other_data(workspace)  # an import may have finished meanwhile
            (store.root / generated.MARKER).touch(mode=0o600)
            imported = workspace.import_data(**shop.tables, replace=True)
        seed = workspace.add_seed(SEED, shop.seed_file, replace=True)
        trained = workspace.train()
        return Demo(shop, imported, seed, trained, workspace.expand(SEED, SIZE, AUDIENCE))


def is_generated(workspace: Workspace) -> bool:
    """Does the workspace hold the demo's data, and nothing else?"""
    return generated.is_generated(workspace.store)


def refuse_other_data(workspace: Workspace) -> None:
    if data_version(workspace) and not is_generated(workspace):
        raise InputError(f"{workspace.store.root} holds data that the demo did not generate. Use another folder.")


def data_version(workspace: Workspace) -> str | None:
    with workspace.store.transaction() as session:
        return state_of(session).data_version


def remove_demo(workspace: Workspace) -> None:
    """Empty a workspace that holds the generated shop, and nothing else."""
    store = workspace.store
    for job in workspace.jobs.unfinished():
        workspace.jobs.cancel(job.id)
    with store.alone():
        if not is_generated(workspace):
            raise InputError("This workspace holds more than the demo, so it is not emptied.")
        with store.transaction() as session:
            for table in (table for table in Row.metadata.sorted_tables if table is not State.__table__):
                session.execute(delete(table))
            state = state_of(session)
            state.log_version = state.data_version = state.model_version = state.encoded_version = None
        shutil.rmtree(store.files / FILES_FOLDER, ignore_errors=True)
    for schedule in workspace.jobs.schedules():
        workspace.jobs.unschedule(schedule.name)
    store.sweep()
