"""What the sources that read files share: their first bytes, and gzip around any of them."""

import gzip
import shutil
import zlib
from pathlib import Path

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.sources.source import ReadContext

GZIP, OLD_EXCEL = b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
BLOCK_BYTES = 2**22


def first_bytes(given: object) -> bytes | None:
    """They say what kind a file is. None for anything but a plain file."""
    if not (isinstance(given, Path) and given.is_file()):
        return None
    with given.open("rb") as stream:
        return stream.read(4)


def unpacked(path: Path, context: ReadContext) -> Path:
    """The content of a gzip file, or else the path itself."""
    try:
        if (start := first_bytes(path)) is None:
            return path
        limits.check_bytes(context.name, path.stat().st_size, context.most_bytes)
    except OSError as error:
        raise InputError(f"{context.name} cannot be read: {error.strerror}.") from None
    return _gunzip(path, context) if start.startswith(GZIP) else path


def _gunzip(file: Path, context: ReadContext) -> Path:
    name, target = context.name, context.scratch / "unpacked"
    room = shutil.disk_usage(context.scratch).free // 2
    try:
        with gzip.open(file) as packed, target.open("wb") as unpacked:
            while block := packed.read(BLOCK_BYTES):
                unpacked.write(block)
                limits.check_bytes(name, unpacked.tell(), context.most_bytes)
                if unpacked.tell() > room:
                    raise InputError(f"{name} unpacks to more than half of the free disk space. Split it.")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Download or pack it again.") from None
    return target
