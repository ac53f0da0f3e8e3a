"""An error on record stays in the catalog for long, so whatever could name a person is taken out of it."""

import json
import re

HIDDEN = "[hidden]"
QUOTED = re.compile(r"""(?<!\w)(has |with the id )?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)""")
EMAIL = re.compile(r"""[^\s@'"/]+@[^\s@'"/]*\w""")
# Counts have commas, and dates are left alone.
LONG_NUMBER = re.compile(r"(?<![\w/.-])(?!\d{4}-\d\d-\d\d\b)[+(]*\d(?:[ ().-]{0,2}\d){6,}(?![\w/])")
PLAIN_NAME = re.compile(r"[^\d@]*|column \d+")


def redacted(error: str, asked: str, *, keep_words: bool = True) -> str:
    """Quoted cells go. Other quoted text, such as a header, stays if it is plain words or in what the user `asked`."""

    def shown(match: re.Match[str]) -> str:
        before, text = match[1] or "", match[2][1:-1]
        is_own = re.search(rf"(?<![\w@.]){re.escape(json.dumps(text, ensure_ascii=False)[1:-1])}(?![\w@])", asked)
        return match[0] if is_own or (keep_words and not before and PLAIN_NAME.fullmatch(text)) else before + HIDDEN

    return LONG_NUMBER.sub(HIDDEN, EMAIL.sub(HIDDEN, QUOTED.sub(shown, error)))
