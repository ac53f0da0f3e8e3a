"""The list of a version's files and their sizes, by which a lost or truncated one is noticed."""

import json
from pathlib import Path

import numpy as np
import polars as pl

MANIFEST_FILE = "manifest.json"

# A file that an erasure is replacing may have either of two sizes. One that was listed when already damaged has none.
Sizes = dict[str, list[int]]


def size_of(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return None


def listing(folder: Path) -> Sizes:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / MANIFEST_FILE)
    return {file.relative_to(folder).as_posix(): [file.stat().st_size] for file in files}


def late_listing(folder: Path) -> Sizes:
    """For a version that has been in use: a report may have been added, and may go again, and a file may be cut."""
    has_reports = folder.name.rpartition("-")[0] in ("data", "audience", "seed-model")
    kept = {name: sizes for name, sizes in listing(folder).items() if not name.startswith("tmp")}
    kept = {name: sizes for name, sizes in kept.items() if not (has_reports and name.endswith(".json"))}
    return {name: sizes if can_open(folder / name) else [] for name, sizes in kept.items()}


def can_open(file: Path) -> bool:
    """As far as its format can tell."""
    try:
        if file.suffix == ".parquet":
            pl.scan_parquet(file, glob=False).collect_schema()
        elif file.suffix == ".npy":
            np.load(file, mmap_mode="r")
    except (OSError, ValueError, EOFError, pl.exceptions.PolarsError):
        return False
    return file.is_file()


def read(folder: Path) -> Sizes | None:
    try:
        return json.loads((folder / MANIFEST_FILE).read_bytes())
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
    unexpected = [name for name, size in found.items() if size not in listed[name]]
    return [folder / name for name in unexpected if listed[name] or not can_open(folder / name)]
