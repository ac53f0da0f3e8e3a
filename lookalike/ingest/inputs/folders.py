"""The files of a folder."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.inputs.entry_names import is_document, is_system, natural_order


def files_in(folder: Path) -> list[Path]:
    """The tables in a folder and below it, in the order of their names."""
    try:
        entries = list(islice(_entries(folder, folder, 0), limits.ENTRIES + 1))
    except OSError as error:
        raise InputError(f"The folder {folder.name} cannot be read: {error.strerror}.") from None
    limits.check_entries(folder.name, len(entries))
    return sorted((entry for entry in entries if entry.is_file() and not is_document(entry)), key=natural_order)


def _entries(root: Path, folder: Path, depth: int) -> Iterator[Path]:
    if depth > limits.FOLDER_DEPTH:
        raise InputError(f"{root.name} has folders more than {limits.FOLDER_DEPTH} deep. Name one further down.")
    for entry in folder.iterdir():
        if is_system(entry.relative_to(root)):
            continue
        if not entry.is_symlink():
            yield entry
            if entry.is_dir():
                yield from _entries(root, entry, depth + 1)
        elif not Path(os.path.realpath(entry)).is_relative_to(root.resolve()):
            raise InputError(
                f"{entry.name} in {root.name} is a link that leads out of it. Remove it, or copy the file."
            )
        # Any other link only repeats what is read anyway.
        elif is_system(Path(os.path.realpath(entry)).relative_to(root.resolve())):
            yield entry
