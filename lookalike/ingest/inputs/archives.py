"""The files of a zip."""

import shutil
import stat
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from lookalike.common import InputError, is_full_disk
from lookalike.ingest import limits
from lookalike.ingest.inputs.entry_names import is_document, is_system, natural_order
from lookalike.ingest.inputs.given import Part

ZIP, EMPTY_ZIP = b"PK\x03\x04", b"PK\x05\x06"
WORKBOOK_MARKS = {"[Content_Types].xml", "META-INF/manifest.xml"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError)


def is_archive(file: Path) -> bool:
    """A workbook is a zip too, but none of files."""
    try:
        with file.open("rb") as stream:
            if stream.read(4) not in (ZIP, EMPTY_ZIP):
                return False
        with zipfile.ZipFile(file) as archive:
            return WORKBOOK_MARKS.isdisjoint(archive.namelist())
    except (*DAMAGE, NotImplementedError):
        return False  # its reader says what is wrong


def unzipped(file: Path, name: str, scratch: Path, most_bytes: int | None) -> list[Part]:
    """In the order of their names, which are only shown: no entry chooses where it is written."""
    folder, parts = Path(tempfile.mkdtemp(dir=scratch)), list[Part]()
    try:
        with zipfile.ZipFile(file) as archive:
            limits.check_entries(name, len(archive.infolist()))
            entries = sorted(filter(_is_table, archive.infolist()), key=lambda entry: natural_order(_path(entry)))
            _check(entries, name, file.stat().st_size, shutil.disk_usage(folder).free, most_bytes)
            for entry in entries:
                target = folder / str(len(parts))
                with archive.open(entry) as packed, target.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)  # which stops at the size that the entry declares
                parts.append(Part(f"{name}/{_shown(entry)}", target, file))
                if is_archive(target):
                    raise InputError(f"{name} holds another zip, {_shown(entry)}. Unzip it first.")
    except DAMAGE as error:
        if is_full_disk(error):
            raise
        raise InputError(f"{name} is a damaged or incomplete zip file. Download or pack it again.") from None
    return parts


def _path(entry: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(entry.filename.replace("\\", "/"))  # as old Windows tools write it


def _shown(entry: zipfile.ZipInfo) -> str:
    return "".join(filter(str.isprintable, str(_path(entry))))[-100:]


def _is_table(entry: zipfile.ZipInfo) -> bool:
    return not (entry.filename.endswith(("/", "\\")) or is_system(_path(entry)) or is_document(_path(entry)))


def _check(entries: list[zipfile.ZipInfo], name: str, packed: int, free: int, most_bytes: int | None) -> None:
    """Before anything is unpacked."""
    size = sum(entry.file_size for entry in entries)
    limits.check_bytes(name, size, most_bytes)
    if size > max(limits.SMALL_BYTES, limits.GROWTH * packed):
        raise InputError(f"{name} unpacks to more than {limits.GROWTH} times its size. If it is right, unzip it.")
    if size > free // 2:
        raise InputError(f"{name} unpacks to more than half of the free disk space. Split it.")
    for entry in entries:
        if entry.flag_bits & 1:
            raise InputError(f"{name} is protected by a password. Unzip it first.")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise InputError(f"{name} holds a link, {_shown(entry)}. Pack the file itself.")
        # The library unpacks a block of any other method whole, however large it turns out.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} is packed by an unusual method. Unzip it first.")
