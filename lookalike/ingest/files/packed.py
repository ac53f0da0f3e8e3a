"""Files that must be unpacked: gzip and workbooks."""

import errno
import gzip
import json
import os
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import polars as pl

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.files.layout import TITLE_ROWS, Grid, IsHeader, filled, find_table

BLOCK_BYTES = 2**22
SCRIPT = Path(__file__).with_name("workbook_script.py")
# Memory that these libraries reserve would count against the script's limit.
SMALL_RESERVES = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}


def gunzip(file: Path, name: str, scratch: Path, most_bytes: int | None) -> Path:
    room = shutil.disk_usage(scratch).free // 2
    try:
        with gzip.open(file) as packed, (scratch / "unpacked").open("wb") as unpacked:
            while block := packed.read(BLOCK_BYTES):
                unpacked.write(block)
                limits.check_bytes(name, unpacked.tell(), most_bytes)
                if unpacked.tell() > room:
                    raise InputError(f"{name} unpacks to more than half of the free disk space. Split it.")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Download or pack it again.") from None
    return scratch / "unpacked"


def worksheet(file: Path, name: str, scratch: Path, is_header: IsHeader) -> Grid:
    """The table is on the visible sheet that has the most known headers; the first, where several do."""
    sheets, known = _sheets(file, name, scratch), {}
    for title, cells in sheets.items():
        if any(map(filled, rows := _head(cells))):
            known[title] = max(sum(map(is_header, filled(row))) for row in rows)
    if not known:
        raise InputError(f"{name} is empty.")
    title = max(known, key=known.__getitem__)
    width = len(sheets[title].collect_schema())
    limits.check_columns(name, width)
    first, has_header = find_table(_head(sheets[title]), is_header)
    notes = [f"Read the sheet {title!r}, of {len(known)}."] if len(known) > 1 else []
    return Grid(sheets[title].slice(first), width, has_header, notes=notes)


def _head(cells: pl.LazyFrame) -> list[tuple[str | None, ...]]:
    return cells.head(4 * TITLE_ROWS).collect().rows()


def _sheets(file: Path, name: str, scratch: Path) -> dict[str, pl.LazyFrame]:
    damaged = InputError(f"{name} is damaged, or is not an xlsx workbook. Unzip it, or save it again.")
    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError):
        raise damaged from None
    limits.check_bytes(name, unpacked, limits.WORKBOOK_BYTES)
    memory = limits.WORKBOOK_MEMORY + limits.MEMORY_PER_WORKBOOK_BYTE * unpacked
    command = [sys.executable, "-P", str(SCRIPT), str(file), str(scratch), str(memory)]
    done = subprocess.run(command, capture_output=True, env=os.environ | SMALL_RESERVES, check=False)
    if done.returncode < 0 or done.returncode == errno.ENOMEM:
        raise InputError(
            f"{name} would take too much memory. Delete any cell far outside its table and any long text that fills "
            "a column, or save the table as CSV."
        )
    if done.returncode in (errno.ENOSPC, errno.EDQUOT):
        raise OSError(done.returncode, os.strerror(done.returncode))
    if done.returncode:
        raise damaged
    titles = enumerate(json.loads(done.stdout))
    return {title: pl.scan_parquet(scratch / f"sheet-{number}.parquet", glob=False) for number, title in titles}
