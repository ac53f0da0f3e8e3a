"""Opens each table of what a user gave."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.inputs.archives import is_archive, unzipped
from lookalike.ingest.inputs.folders import files_in
from lookalike.ingest.inputs.given import Given, Part, items_of, name_of

Opened = TypeVar("Opened")


class Empty(InputError):
    """A table without rows."""


def parts_of(given: Given, scratch: Path, most_bytes: int | None = None) -> list[Part]:
    """One or more: in the order given, and by name within a folder or a zip. A `Part` is taken as it is."""
    parts: list[Part] = []
    for item in items_of(given):
        if isinstance(item, Path):
            parts += _parts_at(item, scratch, most_bytes)
        else:
            parts.append(item if isinstance(item, Part) else Part(name_of(item), item))
        limits.check_parts(name_of(given), len(parts))
    return parts


def with_rows(parts: list[Part], opener: Callable[[Part], Opened]) -> tuple[list[tuple[Part, Opened]], list[str]]:
    """The parts that are not empty, opened, and notes on the others. A day without orders stops no import."""
    opened, empty = [], []
    for part in parts:
        try:
            opened.append((part, opener(part)))
        except Empty:
            if len(parts) == 1:
                raise
            empty.append(part.name)
    if not opened:
        raise Empty(f"{empty[0]} is empty, and so are the other {len(empty) - 1:,}.")
    return opened, [f"Left out {len(empty):,} empty file(s), such as {empty[0]}."] if empty else []


def _parts_at(path: Path, scratch: Path, most_bytes: int | None) -> list[Part]:
    name, parts = name_of(path), list[Part]()
    files = {f"{name}/{file.relative_to(path)}": file for file in files_in(path)} if path.is_dir() else {name: path}
    for shown, file in files.items():
        is_zip = file.is_file() and is_archive(file)
        parts += unzipped(file, shown, scratch, most_bytes) if is_zip else [Part(shown, file, file)]
        limits.check_parts(name, len(parts))
    if not parts:
        raise InputError(f"{name} holds no table. Give a file such as a CSV, or a folder or a zip of them.")
    return parts
