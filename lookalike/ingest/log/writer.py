"""Writes the next version of the log."""

import shutil
from collections.abc import Collection
from datetime import datetime

import polars as pl

from lookalike.ingest.log.entries import Entry, Import
from lookalike.ingest.log.import_log import INDEX_FILE, REFUSALS_FILE, ImportLog
from lookalike.ingest.options import Table
from lookalike.people import consent
from lookalike.store import Version


class LogWriter(ImportLog):
    def __init__(self, old: ImportLog, version: Version) -> None:
        self._version, self.index = version, old.index.model_copy(deep=True)
        for entry in self.entries():
            files = old.folder(entry).rglob("*.parquet")
            version.keep(old.version, *(str(file.relative_to(old.folder(entry).parent)) for file in files))
        self.set_refusals(old.refusals())

    def begin(self, recorded_at: datetime, posted: bool) -> None:
        self.index.last_id += 1
        self.index.imports.append(Import(id=str(self.index.last_id), recorded_at=recorded_at, files=[], posted=posted))

    @property
    def begun(self) -> Import:
        return self.index.imports[-1]

    def add(self, table: Table, file: str, sha256: str, replace: bool) -> Entry:
        """A new, empty entry of the import that was begun."""
        number = self.index.last_entry = self.index.last_entry + 1
        entry = Entry(number=number, position=number, table=table, file=file, sha256=sha256, replace=replace)
        self.begun.files.append(entry)
        self.folder(entry).mkdir()
        return entry

    def write(self, entry: Entry, name: str, rows: pl.DataFrame | pl.LazyFrame) -> None:
        """Never into a file that is there, since older versions share it."""
        file = self.folder(entry) / name
        file.parent.mkdir(exist_ok=True)
        rows.lazy().sink_parquet(draft := file.with_suffix(".new"))
        draft.replace(file)

    def remove(self, entries: Collection[Entry]) -> None:
        for each in self.index.imports:
            each.files = [entry for entry in each.files if entry not in entries]
        self.index.imports = [each for each in self.index.imports if each.files]
        for entry in entries:
            shutil.rmtree(self.folder(entry), ignore_errors=True)

    def join_posted(self) -> None:
        """A day's posted events are one import, or the log would grow by hundreds a day."""
        if len(self.index.imports) < 2:
            return
        before, last = self.index.imports[-2:]
        if not (before.posted and last.posted and before.recorded_at.date() == last.recorded_at.date()):
            return
        [older], [newer] = before.files, last.files
        for file in list(self.folder(newer).rglob("*.parquet")):
            name = str(file.relative_to(self.folder(newer)))
            both = [rows for entry in (newer, older) if (rows := self.read(entry, name)) is not None]
            self.write(older, name, pl.concat(both, how="diagonal_relaxed"))
        older.rows += newer.rows
        older.ends_at = max(filter(None, (older.ends_at, newer.ends_at)), default=None)
        self.remove([newer])

    def erase(self, persons: pl.Series) -> None:
        """`persons` must hold every number that these people ever had."""
        gone = pl.col("person").is_in(persons.implode()).fill_null(False)
        for entry in self.entries():
            for file in list(self.folder(entry).rglob("*.parquet")):
                rows = pl.scan_parquet(file, glob=False)
                if "person" in rows.collect_schema() and rows.select(gone.any()).collect(engine="streaming").item():
                    self.write(entry, str(file.relative_to(self.folder(entry))), rows.filter(~gone))
        self.set_refusals(self.refusals().filter(~gone))

    def opt_in(self, persons: pl.Series) -> None:
        self.set_refusals(consent.latest(self.refusals(), consent.opted_in(persons)))

    def set_refusals(self, refusals: pl.DataFrame) -> None:
        refusals.write_parquet(self.version / REFUSALS_FILE)

    def save(self) -> None:
        (self.version / INDEX_FILE).write_text(self.index.model_dump_json(), "utf-8")
