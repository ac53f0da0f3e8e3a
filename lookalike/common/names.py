"""The names that users give to seeds and audiences."""

import re

from lookalike.common.errors import InputError

NAME = re.compile(r"[^\x00-\x1f\x7f/\\]{1,100}")


def checked_name(name: str) -> str:
    if not NAME.fullmatch(name) or name != name.strip() or not name.strip(".") or not name.isprintable():
        raise InputError("A name is 1 to 100 printable characters, with no slash and no space at either end.")
    return name
