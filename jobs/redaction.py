"""A job's error stays in the catalog for long, so whatever could name a person is taken out of it."""

import json
import re

from lookalike.store import Request

HIDDEN = "[hidden]"
QUOTED = re.compile(r"""(?<!\w)(has |with the id )?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)""")
EMAIL = re.compile(r"""[^\s@'"/]+@[^\s@'"/]*\w""")
# Counts have commas, and dates are left alone.
LONG_NUMBER = re.compile(r"(?<![\w/.-])(?!\d{4}-\d\d-\d\d\b)[+(]*\d(?:[ ().-]{0,2}\d){6,}(?![\w/])")
PLAIN_NAME = re.compile(r"[^\d@]*|column \d+")


def redacted(error: str, request: Request) -> str:
    """Quoted cells go. Other quoted text, such as a header, stays if it is plain words or the user's own request."""
    asked = json.dumps(request.arguments, ensure_ascii=False)

    def shown(match: re.Match[str]) -> str:
        before, text = match[1] or "", match[2][1:-1]
        is_own = json.dumps(text, ensure_ascii=False) in asked
        return match[0] if is_own or (not before and PLAIN_NAME.fullmatch(text)) else before + HIDDEN

    return LONG_NUMBER.sub(HIDDEN, EMAIL.sub(HIDDEN, QUOTED.sub(shown, error)))
