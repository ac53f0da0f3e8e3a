"""The next versions of the log and of the tables, while they are being written."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from lookalike.common import progress
from lookalike.ingest.log import Entry, Log, LogDraft
from lookalike.ingest.reports import FileReport
from lookalike.ingest.roster import Roster
from lookalike.ingest.tables import event_parts
from lookalike.ingest.tables.impressions import with_new_impressions
from lookalike.ingest.tables.items import Shelf, apply_items
from lookalike.ingest.tables.standing import Logged, Standing
from lookalike.ingest.tables.users import apply_people
from lookalike.people import consent
from lookalike.store import Dataset, Store, Version, sql, state_of, tables


@contextmanager
def drafting(store: Store, country: str | None = None) -> Iterator["Draft"]:
    """The block changes the draft and calls `write`. Both versions are then published together."""
    with store.lock("data"), store.draft("data") as version, store.draft("log") as log_version:
        with store.transaction() as session:
            state = state_of(session)
            old = Dataset(store.open(state.data_version)) if state.data_version else None
        log = Log.current(store)
        with tempfile.TemporaryDirectory(dir=version.path) as scratch:
            roster = Roster(old, log.refusals(), state.secret, country or state.settings.get("country"))
            draft = Draft(old, log, LogDraft(log, log_version), roster, version, Path(scratch))
            yield draft
        draft.log.save()
        with store.publishing(version, log_version) as session:
            state = state_of(session)
            state.log_version = log_version.name
            if draft.changed:
                state.data_version = version.name
            if country:
                state.settings = state.settings | {"country": country}
        log.release()
        if old:
            old.version.release()


class Draft:
    def __init__(
        self, old: Dataset | None, old_log: Log, log: LogDraft, roster: Roster, version: Version, scratch: Path
    ) -> None:
        self.old, self.old_log, self.log, self.roster = old, old_log, log, roster
        self.version, self.scratch, self.shelf = version, scratch, Shelf(old)
        self.merged_before = roster.people["merged_into"]
        self.removed: list[Entry] = []
        self.changed = self.from_scratch = False

    def apply(self, entry: Entry) -> None:
        """What an entry says about people and items. Events and impressions are added up by `write`."""
        apply_people(self.log, entry, self.roster)
        apply_items(self.log, entry, self.shelf)

    def remove(self, entries: list[Entry]) -> None:
        self.log.remove(entries)
        self.removed += entries
        self.replay()

    def replay(self) -> None:
        self.roster.clear()
        self.shelf.clear()
        for entry in self.log.entries():
            self.apply(entry)

    def write(self, new: dict[str, tuple[Entry, FileReport]] | None = None) -> None:
        """`new` has the entries that were just made, by table. Their reports are completed."""
        roster, log, new = self.roster, self.log, new or {}
        roster.finish_phones()
        progress.report("Writing tables", 0)
        parts = self._write_events(*new.get("events", (None, None)))
        self._write_impressions(*new.get("impressions", (None, None)))
        roster.settle(event_parts.persons_in(parts))
        answers = consent.latest(roster.refusals, roster.renumbered(consent.latest(log.yeses())))
        asked = any(entry.asks_consent for entry in log.entries())
        roster.people = roster.people.with_columns(consent.of_everyone(roster.people["person"], answers, asked=asked))
        log.set_refusals(roster.refusals)
        named = [rows["item"] for entry in log.entries() if (rows := log.read(entry, tables.ITEMS_FILE)) is not None]
        log.index.items = pl.concat(named).n_unique() if named else 0
        self._write(tables.PEOPLE_FILE, roster.people)
        self._write(tables.PROFILES_FILE, roster.profiles)
        self._write(tables.CONTACT_KEYS_FILE, roster.keys)
        self._write(tables.BLOCKED_FILE, roster.blocklist.entries)
        self._write(tables.ITEMS_FILE, self.shelf.items)
        if self.old and (self.old.version / tables.OPT_OUTS_FILE).exists():
            self.version.keep(self.old.version, tables.OPT_OUTS_FILE)
        progress.report("Writing tables", 1)

    def _write(self, name: str, frame: pl.DataFrame) -> None:
        if self.old and not self.from_scratch and _holds(self.old.version / name, frame):
            self.version.keep(self.old.version, name)
        else:
            frame.write_parquet(self.version / name)
            self.changed = True

    def _newly_merged(self) -> pl.Series:
        """Both sides of each merge that the old tables lack."""
        merges = self.roster.people.select("person", "merged_into")
        before = self.merged_before.extend_constant(None, len(merges) - len(self.merged_before))
        merges = merges.filter(merges["merged_into"].ne_missing(before))
        return pl.concat([merges["person"], merges["merged_into"]])

    def _write_impressions(self, entry: Entry | None, report: FileReport | None) -> None:
        stored, entries = tables.IMPRESSIONS.to_frame(), self.log.in_force("impressions")
        if self.old and not (self.from_scratch or any(each.table == "impressions" for each in self.removed)):
            file = self.old.version / tables.IMPRESSIONS_FILE
            if entry is None and not event_parts.persons_in([file]).is_in(self._newly_merged().implode()).any():
                self.version.keep(self.old.version, tables.IMPRESSIONS_FILE)
                return
            if entry is None or not entry.replace:
                stored, entries = pl.read_parquet(file, glob=False), [entry] if entry else []
        stored = stored.with_columns(self.roster.current(stored["person"]))
        for each in entries:
            rows = pl.read_parquet(self.log.folder(each) / tables.IMPRESSIONS_FILE, glob=False)
            rows = rows.with_columns(self.roster.current(rows["person"]))
            stored = with_new_impressions(stored, rows, report if each is entry else None)
        self._write(tables.IMPRESSIONS_FILE, stored)

    def _write_events(self, entry: Entry | None, report: FileReport | None) -> list[Path]:
        before = parts = self.old.event_parts() if self.old and not self.from_scratch else []
        changed = [Logged(each, self.old_log.event_parts(each)) for each in self.removed if each.table == "events"]
        changed += [Logged(entry, self.log.event_parts(entry))] if entry else []
        merged = self._newly_merged()
        if changed or len(merged) or self.from_scratch:
            logged = [Logged(each, self.log.event_parts(each)) for each in self.log.in_force("events")]
            merges = self.roster.people.select("person", survivor="merged_into").drop_nulls()
            with sql.connect(self.scratch) as connection:
                standing = Standing(connection, logged, merges)
                if before and not any(each.entry.replace for each in changed):
                    standing.narrow_to(changed, merged)
                standing.add_up(entry)
                if entry and report:
                    standing.account(entry, report)
                write = event_parts.rewritten if standing.is_everyone else event_parts.updated
                parts = write(connection, before, self.scratch)
        self.changed |= parts != before
        (self.version / tables.EVENTS_FOLDER).mkdir()
        for number, part in enumerate(parts):
            (self.version / tables.EVENTS_FOLDER / f"{number:06}.parquet").hardlink_to(part)
        return parts


def _holds(file: Path, frame: pl.DataFrame) -> bool:
    stored = pl.scan_parquet(file, glob=False)
    return stored.collect_schema() == frame.schema and stored.collect().equals(frame)
