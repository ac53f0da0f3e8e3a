"""Work for a worker. It is checked here as far as it can be, so that a mistake is refused at once."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from lookalike.audiences import ExpandOptions, audience_name, audiences
from lookalike.common import InputError, outputs
from lookalike.ctr import ClickOptions
from lookalike.delivery import BatchOptions, format_for
from lookalike.embedding import TrainOptions
from lookalike.ingest import ImportOptions
from lookalike.privacy import ChoiceOptions
from lookalike.seeds import seeds
from lookalike.store import Job, Kind, Request, Schedule, ScheduledQueue, with_keys

File = str | Path


def request(kind: Kind, **arguments: Any) -> Request:
    return Request(kind=kind, arguments=to_jsonable_python({k: v for k, v in arguments.items() if v is not None}))


def existing(file: File | None) -> Path | None:
    """A worker has another working folder."""
    if file is not None and not Path(file).expanduser().is_file():
        raise InputError(f"The file {file} does not exist. Check its name and folder.")
    return None if file is None else Path(file).expanduser().resolve()


def schedule_name(audience: str) -> str:
    return f"refresh {audience}"


class Jobs(ScheduledQueue):
    """Queues the work of the `Workspace` method of the same name."""

    def keyed(self, kind: Kind, **arguments: Any) -> Request:
        with self.store.transaction() as session:
            return with_keys(session, request(kind, **arguments))

    def import_data(
        self,
        events: File | None = None,
        users: File | None = None,
        items: File | None = None,
        impressions: File | None = None,
        *,
        then_train: bool = False,
        **options: Any,
    ) -> Job:
        ImportOptions.of(**options)
        files = {"events": events, "users": users, "items": items, "impressions": impressions}
        return self.submit(
            request("import", then_train=then_train, **{t: existing(f) for t, f in files.items()}, **options)
        )

    def undo_import(self, import_id: str) -> Job:
        return self.submit(request("undo", import_id=str(import_id)))

    def repair(self) -> Job:
        return self.submit(request("repair"))

    def train(self, **options: Any) -> Job:
        TrainOptions.of(**options)
        return self.submit(request("train", **options))

    def prepare_seed(self, name: str) -> Job:
        return self.submit(request("seed-model", name=seeds.get(self.store, name).name))

    def assess_seed(self, name: str) -> Job:
        return self.submit(request("assess", name=seeds.get(self.store, name).name))

    def expand(
        self, seed: str, size: int | str, name: str | None = None, *, report: bool = False, **options: Any
    ) -> Job:
        name = audience_name(seeds.get(self.store, seed).name, name, ExpandOptions.of(size=size, **options))
        return self.submit(self.keyed("expand", seed=seed, size=size, name=name, report=report, **options))

    def report(self, audience: str) -> Job:
        return self.submit(request("report", audience=audiences.get(self.store, audience).name))

    def refresh(self, audience: str) -> Job:
        return self.submit(self.keyed("refresh", audience=audiences.get(self.store, audience).name))

    def export_batch(self, folder: File, **options: Any) -> Job:
        return self.submit(self.keyed("export", folder=self.checked_folder(folder, options), **options))

    def train_ctr(self, model: str | None = None, **options: Any) -> Job:
        ClickOptions.of(model=model, **options)
        return self.submit(request("ctr-train", model=model, **options))

    def compare_ctr(self) -> Job:
        return self.submit(request("ctr-compare"))

    def score_ctr(self, file: File, out: File, model: str | None = None) -> Job:
        return self.submit(request("ctr-score", file=existing(file), out=outputs.writable(Path(out)), model=model))

    def suppress(self, file: File, **options: Any) -> Job:
        ChoiceOptions.of(**options)
        return self.submit(request("suppress", file=existing(file), **options))

    def opt_in(self, file: File, **options: Any) -> Job:
        ChoiceOptions.of(**options)
        return self.submit(request("opt-in", file=existing(file), **options))

    def forget(self, file: File, removals: File | None = None, **options: Any) -> Job:
        ChoiceOptions.of(**options)
        folder = outputs.folder_for(Path(removals)) if removals else None
        return self.submit(request("forget", file=existing(file), removals=folder, **options))

    def load_demo(self) -> Job:
        return self.submit(request("demo"))

    def schedule_training(self, every: str, timezone: str | None = None) -> Schedule:
        """It trains with the options of the last training."""
        return self.schedule("retrain", every, request("train", as_before=True), timezone)

    def schedule_refresh(
        self, audience: str, every: str, folder: File | None = None, *, timezone: str | None = None, **options: Any
    ) -> Schedule:
        """Refresh an audience and, if there is a folder, export it there. The options are those of `BatchOptions`."""
        export = {"folder": self.checked_folder(folder, options), **options} if folder else {}
        name = audiences.get(self.store, audience).name
        return self.schedule(schedule_name(name), every, self.keyed("refresh", audience=name, **export), timezone)

    def move_schedule(self, audience: str, renamed: str | None) -> None:
        """An audience's schedule follows it to a new name, or ends with it."""
        for schedule in self.schedules():
            if schedule.name == schedule_name(audience) and renamed != audience:
                if renamed:
                    moved = self.keyed("refresh", **schedule.request.arguments | {"audience": renamed})
                    self.save_schedule(schedule.model_copy(update={"name": schedule_name(renamed), "request": moved}))
                self.unschedule(schedule.name)

    def checked_folder(self, folder: File, options: dict[str, Any]) -> Path:
        checked = BatchOptions.of(**options)
        for to in checked.to:
            format_for(to)
        for name in checked.audiences:
            audiences.get(self.store, name)
        return outputs.folder_for(Path(folder))
