"""Writes new versions, publishes them in one transaction, and removes what nothing uses."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.orm import Session

from lookalike.common import InputError, NotReady
from lookalike.store import locks
from lookalike.store.catalog import database, generation
from lookalike.store.catalog.rows import state_of, versions_in_use
from lookalike.store.dataset import Dataset
from lookalike.store.versions.version import Version, is_version, kind_of, remove_unless_leased

USE_LOCK = ".use.lock"

Given = ParamSpec("Given")
Loaded = TypeVar("Loaded")


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.versions = self.root / "versions"
        self.files = self.root / "files"  # uploads, downloads and generated files, which an erasure removes
        self.loaded: dict[str, tuple[set[str], Any]] = {}
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.root.iterdir()):
                self.root.chmod(0o700)
            self.versions.mkdir(mode=0o700, exist_ok=True)
            self.url = database.url_of(self.root)
            self.engine = database.open_catalog(self.url, self.root)
        except OSError as error:
            raise InputError(f"{root} cannot be used as a workspace folder: {error.strerror}.") from error
        except DatabaseError as error:
            cause = str(error.orig).splitlines()[0]
            fix = "Restore it from a backup." if self.url.get_backend_name() == "sqlite" else "Check its server."
            raise InputError(f"The catalog {database.name_of(self.url)} cannot be opened: {cause}. {fix}") from error

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Transactions run one at a time, so keep them short and never nest them."""
        try:
            with Session(self.engine, expire_on_commit=False) as session, session.begin():
                yield session
        except OperationalError as error:
            # SQLite makes an empty catalog in place of one that has gone since the workspace was opened.
            if str(error.orig).startswith("no such table"):
                raise generation.lost(database.name_of(self.url)) from error
            raise

    @contextmanager
    def checked_transaction(self) -> Iterator[Session]:
        """For adding and removing versions: the catalog may have been swapped since this process opened it."""
        with self.transaction() as session:
            generation.check(session.connection(), self.root, database.name_of(self.url))
            yield session

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Queue behind other processes for work that reads the current version and writes the next."""
        with self.in_use(), locks.locked(self.root / f".{name}.lock"):
            yield

    def in_use(self) -> AbstractContextManager[None]:
        """An erasure waits for this block, and then cleans up after it."""
        return locks.shared(self.root / USE_LOCK)

    def alone(self) -> AbstractContextManager[None]:
        """Wait until nothing else is `in_use`, and keep it so. Whatever starts meanwhile waits behind it."""
        held = {path.name for path in locks.held_here() if path.parent == self.root}
        if held - {USE_LOCK} and locks.queue_of(Path(USE_LOCK)).name not in held:
            raise RuntimeError("Take alone() before lock(): whoever waits for that lock is in use, and would stay so.")
        return locks.exclusive(self.root / USE_LOCK)

    def open(self, name: str) -> Version:
        """Call this inside the transaction that read `name`, so that no sweep comes between."""
        return Version(self.versions / name)

    def dataset(self) -> Dataset:
        with self.transaction() as session:
            name = state_of(session).data_version
            if name is None:
                raise NotReady("This workspace has no data yet. Import events or users first.")
            return self.dataset_named(name)

    def dataset_named(self, name: str) -> Dataset:
        return self.remembered("data", {name}, lambda: Dataset(self.open(name)))

    def remembered(self, slot: str, versions: set[str], load: Callable[[], Loaded]) -> Loaded:
        """Keep what was read from some versions in memory, until others take their place."""
        held = self.loaded.get(slot)
        if held is None or held[0] != versions:
            held = self.loaded[slot] = versions, load()
        return held[1]

    @contextmanager
    def draft(self, kind: str) -> Iterator[Version]:
        """A new, empty version. Unless the block publishes it, it leaves no trace."""
        with self.in_use():
            with self.checked_transaction():
                version = Version.create(self.versions, kind)
            try:
                yield version
            finally:
                version.release()
                self.sweep()

    @contextmanager
    def publishing(self, *versions: Version) -> Iterator[Session]:
        """The transaction in which the caller points the catalog at finished drafts."""
        for version in versions:
            version.seal()
        with self.checked_transaction() as session:
            yield session
            state = state_of(session)
            state.generation += 1
        generation.record(self.root, state.secret, state.generation)

    def scrubbable(self, name: str) -> list[Version]:
        """For an erasure: every version that has this file. A damaged copy cannot be scrubbed, so it is deleted."""
        versions = [Version(file.parent) for file in self.versions.glob(f"*/{name}")]
        for version in versions:
            for file in version.damaged(name):
                file.unlink()
        return [version for version in versions if (version.folder / name).exists()]

    def sweep(self, even_in_use: Collection[str] = ()) -> None:
        """Remove the versions that the catalog does not name and, but for some kinds, that no process has open."""
        with self.checked_transaction() as session:
            used = versions_in_use(session)
            self.loaded = {slot: held for slot, held in self.loaded.copy().items() if held[0] <= used}
            for path in self.versions.iterdir():
                if path.name not in used and is_version(path):
                    remove = shutil.rmtree if kind_of(path.name) in even_in_use else remove_unless_leased
                    remove(path)

    def compact(self) -> None:
        database.compact(self.url)


def holds_off_erasure(work: Callable[Concatenate[Store, Given], Loaded]) -> Callable[Concatenate[Store, Given], Loaded]:
    """Marks a function that reads people, and that an erasure must therefore wait for."""

    @wraps(work)
    def holding(store: Store, /, *given: Given.args, **named: Given.kwargs) -> Loaded:
        with store.in_use():
            return work(store, *given, **named)

    return holding
