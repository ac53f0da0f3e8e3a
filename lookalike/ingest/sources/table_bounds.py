"""Finds the table among title rows and footers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

Row = Sequence[str | None]
IsHeader = Callable[[str], bool]

TITLE_ROWS = 50
DATA = re.compile(r".*@.*\.|^(p:)?[\W_]*\d[\d\W]*$|^[0-9a-fA-F]{32,}$|^\d{4}-\d\d-\d\d")
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+$")
CREDIT = re.compile(r"(?i)^(?!.*@).*(:|\b(by|von|par|owner|author|account|user|for))$")
TOTALS = re.compile(r"(?i)^(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt(summe)?|count|합계|合計)\b")
PROSE = re.compile(r"^(?!.*@)(?=.*[^\W\d]{3}).*\S\s+\S")
REMARK = re.compile(
    r"(?i)^(?!.*@)((?=.*[^\W\d]{3})\S+\s+\S+\s+\S|[-=_*#`]{3,}$"
    r"|.*\b(confidential|copyright|generated|exported|records|rows|page \d+|vertraulich|erstellt)\b)"
)


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def usual(counts: Sequence[int]) -> int:
    """The commonest count above zero; the larger of two that tie."""
    tally = Counter(count for count in counts if count)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def most_headers(rows: Sequence[Row], is_header: IsHeader) -> int:
    """The most known headers that any of the rows has."""
    return max((sum(map(is_header, filled(row))) for row in rows), default=0)


def find_table(rows: Sequence[Row], is_header: IsHeader) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    cells = [filled(row) for row in rows]
    width = usual([len(row) for row in cells])
    widest = max(map(len, cells))
    candidates = []
    for index, row in enumerate(cells[:TITLE_ROWS]):
        known, has_data = sum(map(is_header, row)), any(map(DATA.match, row))
        follows_people = any(_is_person(above) and len(above) >= len(row) for above in cells[: index + 1])
        if known and not follows_people and (not has_data or 2 * known > len(row) or (known > 1 and index == 0)):
            candidates.append((len(row) >= widest, len(row) >= width, -index))
    if candidates and (max(candidates)[1] or len(cells[-max(candidates)[2]]) > 1):
        return -max(candidates)[2], True
    first = next(index for index, row in enumerate(cells) if len(row) >= width or (row and all(map(DATA.match, row))))
    if width == 1:
        first = next((index for index, row in enumerate(cells[:TITLE_ROWS]) if row and not PROSE.match(row[0])), first)
    first = next((index for index, row in enumerate(cells[:first]) if _is_person(row)), first)
    below = [row for row in cells[first + 1 :] if row]
    is_data = not below or any(map(DATA.match, cells[first])) or _shape(cells[first]) == _shape(below[0]) != ""
    return first, not is_data


def _is_person(row: list[str]) -> bool:
    """Such a row is neither a title nor a header, unless it says who made the file."""
    return any(map(ADDRESS.match, row)) and not any(map(CREDIT.match, row))


def _shape(row: list[str]) -> str:
    """What the ids C17 and C204 have in common. Empty for a row without digits."""
    shape, numbers = re.subn(r"\d+", "0", row[0])
    return shape if numbers else ""


def count_footers(first: Row, last: Sequence[Row]) -> int:
    """How many of the `last` rows are totals or remarks. `first` is a row of data."""
    plain_list = len(first) == 1 and bool(PROSE.match(first[0] or ""))
    count = 0
    for number, row in enumerate(reversed(last), start=1):
        cells = filled(row)
        labelled = TOTALS.match(cells[0]) and "@" not in cells[0]
        total = labelled and (len(cells) < len(filled(first)) or TOTALS.fullmatch(cells[0].rstrip(":")))
        if total or (len(cells) == 1 and REMARK.match(cells[0]) and not plain_list):
            count = number
        # A company's name may be the last line of a remark.
        elif len(cells) > 1 or len(filled(first)) == 1 or not PROSE.match(cells[0]):
            break
    return count


def header_names(row: Row, width: int) -> list[str]:
    """One distinct name for each column."""
    names: dict[str, None] = {}
    for number, cell in enumerate([*row, *[None] * width][:width], start=1):
        name = " ".join((cell or "").replace("\ufeff", "").split()) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)
