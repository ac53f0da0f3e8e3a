"""Sizes as people write them: 5000, 5%, or a band such as 1-5%."""

import re
from decimal import ROUND_HALF_UP, Decimal

COUNT = re.compile(r"[0-9]{1,12}|[0-9]{1,3}([, _][0-9]{3}){1,3}")
PERCENTAGE = re.compile(r"([0-9]{1,3}|[0-9]{0,3}[.,][0-9]{1,9}) ?%")
BAND = re.compile(r"(.{1,20}?) ?[-\N{EN DASH}] ?(.{1,20})")


def checked_size(size: object) -> str:
    text = str(size).strip()
    if COUNT.fullmatch(text) and (count := int(re.sub("[, _]", "", text))) > 0:
        return str(count)
    if (match := PERCENTAGE.fullmatch(text)) and 0 < Decimal(share := match[1].replace(",", ".")) <= 100:
        return f"{share}%"
    raise ValueError(f"{text[:40]!r} is neither a count of people, such as 5000, nor a percentage up to 100%")


def checked_band(size: object) -> str:
    """A size, or the part of a ranking that lies between two sizes."""
    match = BAND.fullmatch(str(size).strip())
    if not match:
        return checked_size(size)
    end = checked_size(match[2])
    if match[1] in ("0", "0%"):
        return end
    start = checked_size(match[1].removesuffix("%") + "%" if end.endswith("%") else match[1])
    if start.endswith("%") != end.endswith("%") or Decimal(start.rstrip("%")) >= Decimal(end.rstrip("%")):
        raise ValueError("a band runs from a smaller size to a larger one of the same kind, such as 1-5%")
    return f"{start}-{end}"


def checked_share(share: object) -> float:
    """10%, or 0.1."""
    text = str(share).strip()
    if match := PERCENTAGE.fullmatch(text):
        return float(Decimal(match[1].replace(",", ".")) / 100)
    if re.fullmatch(r"0|0?\.[0-9]{1,20}", text):
        return float(text)
    raise ValueError(f"{text[:40]!r} is not a percentage, such as 10%")


def people_in(size: str, eligible: int) -> int:
    """How many people a size asks for. A percentage is of the eligible people, and is at least one."""
    if not size.endswith("%"):
        return int(size)
    return max(1, int((Decimal(size[:-1]) * eligible / 100).to_integral_value(ROUND_HALF_UP)))


def ranks_in(band: str, eligible: int) -> range:
    """The places in the ranking, from 0, that a size or a band asks for."""
    start, _, end = band.rpartition("-")
    return range(people_in(start, eligible) if start else 0, people_in(end, eligible))


def are_apart(first: str, second: str) -> bool:
    """Do two sizes or bands ask for different places, however many people are eligible?"""
    if first.endswith("%") != second.endswith("%"):
        return False
    starts, _, ends = zip(*(band.replace("%", "").rpartition("-") for band in (first, second)), strict=True)
    return max(Decimal(start or 0) for start in starts) >= min(map(Decimal, ends))
