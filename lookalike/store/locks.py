"""Locks between processes. The system releases them when their holder dies."""

import fcntl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO

_held: ContextVar[Mapping[Path, tuple[IO[str], int]]] = ContextVar("held")


def opened(path: Path) -> IO[str]:
    path.touch(mode=0o600)
    return path.open("r+")  # NFS gives an exclusive lock only on a file that is open for writing


@contextmanager
def holding(path: Path, file: IO[str], how: int) -> Iterator[None]:
    token = _held.set({**_held.get({}), path: (file, how)})
    try:
        yield
    finally:
        _held.reset(token)


def held_here() -> set[Path]:
    return set(_held.get({}))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One holder at a time. A block that holds the lock may ask for it again."""
    if path in held_here():
        yield
        return
    with opened(path) as file, holding(path, file, fcntl.LOCK_EX):
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def queue_of(path: Path) -> Path:
    """flock lets new readers pass a waiting writer for ever. So everyone waits their turn while holding this lock."""
    return path.with_suffix(".queue")


@contextmanager
def shared(path: Path) -> Iterator[None]:
    if path in held_here():
        yield
        return
    with opened(path) as file, holding(path, file, fcntl.LOCK_SH):
        with locked(queue_of(path)):
            fcntl.flock(file, fcntl.LOCK_SH)
        yield


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Inside `shared`, it gives up its share while it waits, or two such blocks would wait for each other."""
    with shared(path):
        file, before = _held.get()[path]
        if before == fcntl.LOCK_EX:
            yield
            return
        fcntl.flock(file, fcntl.LOCK_UN)
        with locked(queue_of(path)), holding(path, file, fcntl.LOCK_EX):
            try:
                fcntl.flock(file, fcntl.LOCK_EX)
                yield
            finally:
                fcntl.flock(file, fcntl.LOCK_SH)


def is_held(path: Path) -> bool:
    """Does a living process hold this lock for itself?"""
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
