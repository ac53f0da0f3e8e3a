"""JSON and JSON Lines."""

import re
from pathlib import Path

import numpy as np

from lookalike.common import InputError
from lookalike.ingest import limits
from lookalike.ingest.sources.files import encoding_of, first_bytes
from lookalike.ingest.sources.nesting import sheet_of_json
from lookalike.ingest.sources.sheet import Sheet
from lookalike.ingest.sources.source import ReadContext, Source

# Not a header such as [Customer ID], a title such as [2025], or an id in braces. A remark above JSON does not hide it.
START = re.compile(rb'\s*(?:(?://|```).*+\s++)*+(\{\s*["}]|\[\s*([\[{"\]]|(-?[\d.]+|null)\s*(,|\]\s*$)))')
MARKS = b"\0\xef\xbb\xbf\xff\xfe"  # of byte order, and UTF-16's other half
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
BLOCK_CHARACTERS = 2**20


class JsonText(Source[Path]):
    def accepts(self, given: object) -> bool:
        return bool(START.match((first_bytes(given, 4096) or b"").translate(None, MARKS)))

    def read(self, given: Path, context: ReadContext) -> Sheet:
        copy = context.scratch / "records.json"
        try:
            values = _copy(given, copy, context.name)
        except UnicodeError:
            raise InputError(f"{context.name} mixes text encodings. Save it again as UTF-8.") from None
        if values == 1 and (first_bytes(copy, 4096) or b"").lstrip().startswith(b"["):
            return sheet_of_json(context, copy, "array")
        return sheet_of_json(context, copy, "object" if values == 1 else "lines")


def _copy(file: Path, target: Path, name: str) -> int:
    """In UTF-8. Returns the number of outermost values, and refuses deep nesting before a parser sees it."""
    depth = quotes = values = 0
    with file.open(encoding=encoding_of(file, name), newline="") as text, target.open("wb") as copy:
        block = text.read(BLOCK_CHARACTERS).lstrip("\ufeff")
        while block:
            if (len(block) - len(block.rstrip("\\"))) % 2:
                block += text.read(1)  # an escape stays whole
            copy.write(written := block.encode())
            plain = written.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_STRUCTURE)
            marks = np.frombuffer(b" " + plain, np.uint8)
            quoted = quotes + np.cumsum(marks == ord('"'))
            steps = (np.isin(marks, list(b"[{")).astype(int) - np.isin(marks, list(b"]}"))) * (quoted % 2 == 0)
            depths = depth + np.cumsum(steps)
            if depths.max() > limits.NESTING:
                raise InputError(f"{name} is nested more than {limits.NESTING} levels deep. Export flatter records.")
            depth, quotes, values = depths[-1], quoted[-1], values + int(((depths == 0) & (steps < 0)).sum())
            block = text.read(BLOCK_CHARACTERS)
    if depth or quotes % 2:
        raise InputError(f"{name} is damaged or incomplete JSON. Export it again.")
    return values
