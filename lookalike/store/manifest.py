"""The list of a version's files and their sizes, by which a lost or truncated one is noticed."""

import json
from pathlib import Path

FILE = "manifest.json"

Sizes = dict[str, list[int]]  # a file that an erasure is replacing may have either of two sizes


def size_of(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return None


def listing(folder: Path) -> Sizes:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / FILE)
    return {file.relative_to(folder).as_posix(): [file.stat().st_size] for file in files}


def late_listing(folder: Path) -> Sizes:
    """For a version that has been in use, where a report may have been added, and may go again."""
    has_reports = folder.name.rpartition("-")[0] in ("data", "audience", "seed-model")
    kept = {name: sizes for name, sizes in listing(folder).items() if not name.startswith("tmp")}
    return {name: sizes for name, sizes in kept.items() if not (has_reports and name.endswith(".json"))}


def read(folder: Path) -> Sizes | None:
    try:
        return json.loads((folder / FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def damaged(folder: Path, under: str = "") -> list[Path]:
    """The lost and truncated files: all of them, or those at or below one name."""
    listed = read(folder)
    if listed is None:
        return [] if any(folder.glob("*")) else [folder]
    names = [name for name in listed if not under or f"{name}/".startswith(f"{under}/")]
    found = {name: size_of(folder / name) for name in names}
    if all(size in listed[name] for name, size in found.items()):
        return []
    # An erasure may have replaced a file since the list was read.
    listed = read(folder) or listed
    return [folder / name for name, size in found.items() if size not in listed[name]]
