"""Which entries of a folder or a zip are tables, and in which order they are read."""

import re
from pathlib import PurePath

# Hidden files, a Mac's resource forks, Spark's markers, Office's locks, Windows' thumbnails, and unfinished downloads.
SYSTEM = re.compile(
    r"(?i)^(\.|__macosx$|_(success|temporary|started|committed|(common_)?metadata)|~\$)"
    r"|^(thumbs\.db|desktop\.ini|icon\r)$|\.(tmp|part|partial|crdownload|filepart)$"
)
DOCUMENT = re.compile(
    r"(?i)^(read.?me|license|licence|manifest)(\.\w+)?$|\.(pdf|md|html?|docx?|rtf|png|jpe?g|gif|crc|md5|sha256)$"
)


def is_system(name: PurePath) -> bool:
    return any(SYSTEM.search(part) for part in name.parts if part != "..")


def is_document(name: PurePath) -> bool:
    return bool(DOCUMENT.search(name.name))


def natural_order(name: PurePath) -> list[list[str | int]]:
    """orders.csv, orders (1).csv, orders_2.csv, orders_10.csv"""
    pieces = (re.split(r"([0-9]+)", part.casefold()) for part in (*name.parent.parts, name.stem, name.suffix))
    return [[int(piece) if place % 2 else piece for place, piece in enumerate(each)] for each in pieces]
