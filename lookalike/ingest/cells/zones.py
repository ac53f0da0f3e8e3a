"""Time zones, as files name them."""

import re
import tomllib
from datetime import datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global

Zone = str | int
"""An IANA name, or the minutes by which its clocks are ahead of UTC."""

_WORDS = tomllib.loads(files(__package__).joinpath("zones.toml").read_text("utf-8"))
ZONE_MINUTES = {name: round(60 * hours) for name, hours in _WORDS["abbreviations"].items()}
OFFSET = r"(?:utc|gmt)? ?([-+\u2212]?)(\d\d?)(?::?([0-5]\d))?"


@cache
def _by_name() -> dict[str, str]:
    zones = sorted(available_timezones())
    names = {zone.rpartition("/")[2].replace("_", " "): zone for zone in zones if "/" in zone and "GMT" not in zone}
    names |= {zone: zone for zone in zones if "/" in zone}
    names |= {name: str(zone) for name, zone in get_global("windows_zone_mapping").items() if zone in zones}
    names |= {name: zone for zone, others in _WORDS["names"].items() for name in others}
    return {name.casefold(): zone for name, zone in names.items()}


def zone_named(text: str, usual: str) -> Zone | None:
    """An abbreviation that the `usual` zone has means what it means there: CST is China's too."""
    name = " ".join(text.casefold().replace("&amp;", "&").replace(" and ", " & ").split()).lstrip("'")
    for moment in (datetime(2024, month, 15, tzinfo=ZoneInfo(usual)) for month in (1, 7)):
        if name == str(moment.tzname()).casefold() and (ahead := moment.utcoffset()) is not None:
            return round(ahead.total_seconds() / 60)
    if name in ZONE_MINUTES:
        return ZONE_MINUTES[name]
    if (offset := re.fullmatch(OFFSET, name)) and int(offset[2]) <= 14:
        return (int(offset[2]) * 60 + int(offset[3] or 0)) * (1 if offset[1] in "+" else -1)
    if listed := re.fullmatch(r"\(((?:utc|gmt)[^)]*)\) (.+)", name):  # the offset in a menu of zones is the winter's
        return _by_name().get(listed[2].split(",")[0]) or zone_named(listed[1], usual)
    return _by_name().get(name)
