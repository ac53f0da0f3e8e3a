"""The log of imports. The tables are what its entries add up to.

A version of the log holds the index, people's refusals, and a folder for each entry with the file's typed rows.
"""

import shutil
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from lookalike.common import NotFound
from lookalike.ingest.layouts import Reading
from lookalike.ingest.options import Table
from lookalike.people import consent
from lookalike.store import Store, Version, state_of, tables

INDEX_FILE = "imports.json"
REFUSALS_FILE = "refusals.parquet"  # beside the entries, so that no undo reaches it
YESES_FILE = "yeses.parquet"


class Entry(BaseModel):
    """One file of an import."""

    number: int
    position: int
    """Its place among the entries. A corrected reading takes the place of the first."""
    table: Table
    file: str
    sha256: str = ""
    rows: int = 0
    replace: bool = False
    reading: Reading | None = None
    asks_consent: bool = False
    ends_at: datetime | None = None
    """The latest moment that an events file knows of."""
    is_older_export: bool = False
    last_order: str | None = None
    """A digest of the order on the file's last line, which the next file may go on with."""
    mends: list[int] = []
    """The numbers of the entries that have the same events with other amounts, and that give way to this one."""


class Import(BaseModel):
    id: str
    recorded_at: datetime
    files: list[Entry]
    posted: bool = False
    """The events that were posted on one day."""


class Index(BaseModel):
    imports: list[Import] = []
    last_id: int = 0
    last_entry: int = 0
    items: int = 0
    """How many items the entries name. The items table also keeps the numbers of those that were undone."""


class Log:
    def __init__(self, version: Version | None) -> None:
        self._version = version
        self.index = Index.model_validate_json((version / INDEX_FILE).read_bytes()) if version else Index()

    @classmethod
    def current(cls, store: Store) -> "Log":
        with store.transaction() as session:
            name = state_of(session).log_version
            return cls(store.open(name) if name else None)

    @property
    def version(self) -> Version:
        assert self._version
        return self._version

    def release(self) -> None:
        if self._version:
            self._version.release()

    def entries(self) -> list[Entry]:
        return sorted((entry for each in self.index.imports for entry in each.files), key=lambda entry: entry.position)

    def in_force(self, table: Table) -> list[Entry]:
        """A table's entries since it was last replaced, but for those that were mended."""
        entries = [entry for entry in self.entries() if entry.table == table]
        start = max((place for place, entry in enumerate(entries) if entry.replace), default=0)
        mended = {number for entry in entries for number in entry.mends}
        return [entry for entry in entries[start:] if entry.number not in mended]

    def readings(self) -> list[Reading]:
        """Newest first."""
        return [entry.reading for each in self.index.imports[::-1] for entry in each.files if entry.reading]

    def find(self, import_id: str) -> Import:
        for each in self.index.imports:
            if each.id == import_id:
                return each
        raise NotFound(f"There is no import with the id {import_id[:60]!r}. It may have been undone or corrected.")

    def folder(self, entry: Entry) -> Path:
        return self.version / str(entry.number)

    def read(self, entry: Entry, name: str) -> pl.DataFrame | None:
        file = self.folder(entry) / name
        return pl.read_parquet(file, glob=False) if file.exists() else None

    def event_parts(self, entry: Entry) -> list[Path]:
        return sorted((self.folder(entry) / tables.EVENTS_FOLDER).glob("*.parquet"))

    def refusals(self) -> pl.DataFrame:
        if self._version is None:
            return consent.ANSWERS.to_frame()
        return pl.read_parquet(self.version / REFUSALS_FILE, glob=False)

    def yeses(self) -> pl.LazyFrame:
        files = [file for entry in self.entries() if (file := self.folder(entry) / YESES_FILE).exists()]
        return pl.scan_parquet(files, glob=False) if files else consent.ANSWERS.to_frame().lazy()


class LogDraft(Log):
    """The next version of the log, while it is being written."""

    def __init__(self, old: Log, version: Version) -> None:
        self._version, self.index = version, old.index.model_copy(deep=True)
        for entry in self.entries():
            files = old.folder(entry).rglob("*.parquet")
            version.keep(old.version, *(str(file.relative_to(old.folder(entry).parent)) for file in files))
        self.set_refusals(old.refusals())

    def begin(self, recorded_at: datetime, posted: bool) -> Import:
        self.index.last_id += 1
        self.index.imports.append(Import(id=str(self.index.last_id), recorded_at=recorded_at, files=[], posted=posted))
        return self.index.imports[-1]

    def add(self, table: Table, file: str, sha256: str, replace: bool) -> Entry:
        """A new, empty entry of the import that was begun last."""
        number = self.index.last_entry = self.index.last_entry + 1
        entry = Entry(number=number, position=number, table=table, file=file, sha256=sha256, replace=replace)
        self.index.imports[-1].files.append(entry)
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
        older.rows, older.ends_at = (
            older.rows + newer.rows,
            max(filter(None, (older.ends_at, newer.ends_at)), default=None),
        )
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


def imports(store: Store) -> list[Import]:
    return Log.current(store).index.imports


list_imports = imports
