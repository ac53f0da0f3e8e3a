"""The public door. It delegates, and holds no logic.

Whatever needs torch, FAISS or the job queue is imported by the method that uses it, so that the rest starts quickly.
"""

from __future__ import annotations

from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from lookalike import delivery
from lookalike.audiences import ExpandOptions, Experiment, ExperimentOptions, audiences, count_eligible, experiments
from lookalike.delivery import BatchOptions, ExportOptions, ExportReport, Listed, Manifest, downloads, sources
from lookalike.embedding import TrainOptions
from lookalike.ingest import (
    ImportOptions,
    ImportReport,
    MatchOptions,
    MatchReport,
    MeasureOptions,
    Preview,
    import_tables,
    inbox,
    preview,
)
from lookalike.insights import Audience, Overlap, Overview, effect, overlap, overview
from lookalike.privacy import ChoiceOptions, ChoicePreview, ChoiceReport, choices, opting
from lookalike.seeds import RuleOptions, Seed, live_seeds, seeds
from lookalike.store import Store

if TYPE_CHECKING:
    from lookalike.ctr import ClickReport
    from lookalike.delivery import Removal
    from lookalike.ingest import Import, Totals
    from lookalike.insights import Quality
    from lookalike.operations import CheckReport, Jobs, UpdateReport
    from lookalike.privacy import ForgetReport
    from lookalike.scoring import TrainReport

File = str | Path


def path_of(file: File | None) -> Path | None:
    return None if file is None else Path(file)


class Workspace:
    """A folder that holds one company's people, models, seeds and audiences."""

    def __init__(self, folder: File, database: str | None = None) -> None:
        """`database`, a PostgreSQL URL, moves the catalog and the queue there. The workspace remembers it."""
        self.store = Store(Path(folder))
        if database is not None:
            from lookalike.store import moved

            self.store = moved(self.store, database)

    @cached_property
    def jobs(self) -> Jobs:
        """Queues work for `lookalike worker`, and follows it."""
        from lookalike.operations import Jobs

        return Jobs(self.store)

    def check(self, *, repair: bool = False) -> CheckReport:
        """Find lost and damaged files. With `repair`, rebuild what can be rebuilt."""
        from lookalike.operations import check

        return check(self.store, repair=repair)

    def import_data(
        self,
        events: File | None = None,
        users: File | None = None,
        items: File | None = None,
        impressions: File | None = None,
        **options: Any,
    ) -> ImportReport:
        """Add files to the tables. The options are those of `ImportOptions`."""
        given = {"events": events, "users": users, "items": items, "impressions": impressions}
        files = {table: Path(file) for table, file in given.items() if file is not None}
        return import_tables(self.store, files, ImportOptions.of(**options))

    def imports(self) -> list[Import]:
        """The log of imports, oldest first."""
        from lookalike.ingest import imports

        return imports(self.store)

    def undo_import(self, import_id: str) -> Totals:
        """Take an import back. Refusals, opt-outs and erasures stay."""
        from lookalike.ingest import undo_import

        return undo_import(self.store, str(import_id))

    def preview(self, file: File, table: str, **options: Any) -> Preview:
        """How a file would be read, without importing it."""
        return preview(self.store, Path(file), table, ImportOptions.of(**options))

    def overview(self) -> Overview:
        """The size of the tables, and their commonest values."""
        return overview(self.store)

    def post_events(self, events: list[inbox.Event]) -> None:
        """Keep events for the next `update`."""
        inbox.receive(self.store, events)

    def update(self) -> UpdateReport:
        """Import posted events, and bring vectors, rules' seeds and seed models up to date. A worker does this."""
        from lookalike.operations import update

        return update(self.store)

    def train(self, **options: Any) -> TrainReport:
        """Learn user vectors and publish a model version. The options are those of `TrainOptions`."""
        from lookalike.scoring import train

        return train(self.store, TrainOptions.of(**options))

    def training(self) -> TrainReport | None:
        """The report of the last training."""
        from lookalike.scoring import last_training

        return last_training(self.store)

    def add_seed(
        self, name: str, file: File, *, replace: bool = False, unmatched: File | None = None, **options: Any
    ) -> Seed:
        """Match a list against the base; `unmatched` is a file for the other rows. See also `MatchOptions`."""
        checked = MatchOptions.of(**options)
        seed = seeds.add_from_file(self.store, name, Path(file), checked, replace, path_of(unmatched))
        self.jobs.prepare_seed(name)
        return seed

    def add_rule_seed(self, name: str, *, replace: bool = False, **rule: Any) -> Seed:
        """Keep the people whom a rule describes. The conditions are those of `RuleOptions`."""
        seed = seeds.add_from_rule(self.store, name, RuleOptions.of(**rule), replace)
        self.jobs.prepare_seed(name)
        return seed

    def add_to_seed(self, name: str, file: File, **options: Any) -> MatchReport:
        return live_seeds.change(self.store, name, Path(file), MatchOptions.of(**options), add=True)

    def remove_from_seed(self, name: str, file: File, **options: Any) -> MatchReport:
        return live_seeds.change(self.store, name, Path(file), MatchOptions.of(**options), add=False)

    def seed(self, name: str) -> Seed:
        return seeds.get(self.store, name)

    def seeds(self) -> list[Seed]:
        return seeds.every(self.store)

    def delete_seed(self, name: str) -> None:
        """Refused while an audience uses or excludes it."""
        seeds.delete(self.store, name)

    def prepare_seed(self, name: str) -> None:
        """Build the seed's model, unless it is current."""
        from lookalike.scoring import prepare

        prepare(self.store, name)

    def assess_seed(self, name: str) -> Quality:
        """Lift and recall against reach, on hidden members of the seed, before any audience is built."""
        from lookalike.insights import assess

        return assess(self.store, name)

    def seed_quality(self, name: str) -> Quality | None:
        """What `assess_seed` found, if that is still current."""
        from lookalike.insights import assessed

        return assessed(self.store, name)

    def eligible(self, seed: str, **options: Any) -> int:
        """How many people an audience could be chosen from."""
        return count_eligible(self.store, seed, ExpandOptions.of(size="100%", **options))

    def expand(self, seed: str, size: int | str, name: str | None = None, **options: Any) -> Audience:
        """Rank the eligible people and keep the best. `size` and the options are those of `ExpandOptions`."""
        from lookalike.audiences import expand

        return Audience.of(expand(self.store, seed, name, ExpandOptions.of(size=size, **options)))

    def expand_bands(self, seed: str, cuts: list[int | str], **options: Any) -> list[Audience]:
        """One audience for each band: the cuts ["1%", "5%"] give 0-1% and 1-5%."""
        from lookalike.audiences import expand_bands

        return [Audience.of(band) for band in expand_bands(self.store, seed, cuts, options)]

    def refresh(self, audience: str) -> Audience:
        """Build an audience and its other bands again with their own settings, from today's seed, people and model."""
        from lookalike.audiences import refresh

        return Audience.of(refresh(self.store, audience))

    def audience(self, name: str) -> Audience:
        return Audience.of(audiences.get(self.store, name))

    def audiences(self) -> list[Audience]:
        return [Audience.of(stored) for stored in audiences.every(self.store)]

    def rename_audience(self, name: str, new_name: str) -> None:
        audiences.rename(self.store, name, new_name)
        self.jobs.move_schedule(name, new_name)

    def delete_audience(self, name: str) -> None:
        """Refused while its experiment runs, or another audience excludes it."""
        audiences.delete(self.store, name)
        self.jobs.move_schedule(name, None)

    def overlap(self, first: str, second: str) -> Overlap:
        return overlap(self.store, first, second)

    def similar(self, user_id: str, count: int = 10) -> pl.DataFrame:
        """The people nearest to one person: user_id, similarity."""
        from lookalike.scoring import similar

        return similar(self.store, str(user_id), count)

    def export(self, audience: str, file: File, to: str | None = None, **options: Any) -> ExportReport:
        """Write an audience's members who may be reached today. The options are those of `ExportOptions`."""
        return delivery.export(self.store, Listed("audience", audience), Path(file), to, ExportOptions.of(**options))

    def export_seed(self, seed: str, file: File, to: str | None = None, **options: Any) -> ExportReport:
        return delivery.export(self.store, Listed("seed", seed), Path(file), to, ExportOptions.of(**options))

    def export_opt_outs(self, file: File, to: str | None = None, **options: Any) -> ExportReport:
        """Write the suppressed people, for a platform to exclude."""
        return delivery.export(self.store, Listed("opt-outs", "opt-outs"), Path(file), to, ExportOptions.of(**options))

    def export_batch(self, folder: File, **options: Any) -> Manifest:
        """Write many audiences in many formats. The options are those of `BatchOptions`."""
        return delivery.export_batch(self.store, Path(folder), BatchOptions.of(**options))

    def download(self, name: str, to: str, kind: sources.Kind = "audience", **options: Any) -> downloads.Download:
        """An export as one file in memory."""
        return downloads.download(self.store, Listed(kind, name), to, ExportOptions.of(**options))

    def preview_download(self, name: str, to: str, kind: sources.Kind = "audience", **options: Any) -> downloads.Offer:
        """The name and the report that `download` would give now. Nothing is logged."""
        return downloads.offer(self.store, Listed(kind, name), to, ExportOptions.of(**options))

    def exports(self) -> list[ExportReport]:
        return delivery.history(self.store)

    def confirm_upload(self, export_id: str, *, replaced: bool = False) -> ExportReport:
        """Record that an export reached its platform. `replaced` says that a full file replaced the list there."""
        return delivery.confirm_upload(self.store, str(export_id), replaced=replaced)

    def experiments(self) -> list[Experiment]:
        """One for each audience that has a holdout."""
        return experiments.every(self.store)

    def start_experiment(
        self, audience: str, start: date | str | None = None, end: date | str | None = None
    ) -> Experiment:
        """Set or confirm when an audience's campaign starts, and when it ends. See `ExperimentOptions`."""
        return experiments.start(self.store, audience, ExperimentOptions.of(start=start, end=end))

    def stop_experiment(self, audience: str) -> Experiment:
        """End it now, and release its holdout for good. It can still be measured."""
        return experiments.stop(self.store, audience)

    def measure(self, audience: str, conversions: File, **options: Any) -> effect.Effect:
        """Compare an exported audience with its holdout. The options are those of `MeasureOptions`."""
        return effect.measure(self.store, audience, Path(conversions), MeasureOptions.of(**options))

    def preview_choice(self, file: File, **options: Any) -> ChoicePreview:
        """Whom a list of opt-outs, opt-ins or erasures names, without changing anything."""
        return choices.preview(self.store, Path(file), ChoiceOptions.of(**options))

    def suppress(self, file: File, **options: Any) -> ChoiceReport:
        """Keep the listed people out of seeds, training, audiences and exports. See `ChoiceOptions`."""
        return opting.suppress(self.store, Path(file), ChoiceOptions.of(**options))

    def opt_in(self, file: File, **options: Any) -> ChoiceReport:
        """Record that the listed people have agreed again, which lifts their refusals and opt-outs."""
        return opting.opt_in(self.store, Path(file), ChoiceOptions.of(**options))

    def forget(self, file: File, removals: File | None = None, **options: Any) -> ForgetReport:
        """Erase the listed people. Removal files for platforms go into the folder `removals`, or beside the list."""
        from lookalike.privacy import forget

        return forget(self.store, Path(file), path_of(removals), ChoiceOptions.of(**options))

    def removals(self) -> list[Removal]:
        """The removal files of every erasure that have yet to be dealt with, oldest first."""
        from lookalike.delivery import pending

        return pending(self.store)

    def finish_removal(self, name: str) -> None:
        """Delete a removal file that has been uploaded."""
        from lookalike.delivery import finish

        finish(self.store, name)

    def train_ctr(self, model: str | None = None, **options: Any) -> ClickReport:
        """Train base, din, bst or dlrm on the impressions. The options are those of `ClickOptions`."""
        from lookalike.ctr import train_suitable

        return train_suitable(self.store, options | {"model": model})

    def compare_ctr(self, **options: Any) -> list[ClickReport]:
        """Train the click models that are missing or out of date, and list them all."""
        from lookalike.ctr import compare

        return compare(self.store, options)

    def ctr_models(self) -> list[ClickReport]:
        from lookalike.ctr import reports

        return reports(self.store)

    def score_ctr(self, file: File, model: str | None = None, **options: Any) -> pl.DataFrame:
        """The file's rows in their order, with `ctr`. The options for reading it are those of `ImportOptions`."""
        from lookalike.ctr import score_file

        return score_file(self.store, Path(file), model, ImportOptions.of(**options))

    def rank_ads(
        self,
        user_id: str,
        item_ids: list[str],
        bids: list[float] | None = None,
        model: str | None = None,
        context: dict[str, Any] | None = None,
    ) -> pl.DataFrame:
        """The candidates, best first: by `ctr`, or with bids by `value`, which is bid times ctr."""
        from lookalike.ctr import rank_ads

        return rank_ads(self.store, user_id, item_ids, bids, model, context or {})

    def explain_ctr(self, user_id: str, item_id: str) -> pl.DataFrame:
        """The past items behind DIN's score, strongest first."""
        from lookalike.ctr import explain

        return explain(self.store, user_id, item_id)
