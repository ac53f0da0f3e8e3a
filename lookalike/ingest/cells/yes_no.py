"""Yes and no, as files write them."""

import polars as pl

from lookalike.ingest.cells.text import NOTHING, as_text, unless

YES = "1|1 0|true|t|yes|y|x|on|checked|ja|wahr|oui|vrai|si|sí|sì|sim|verdadero|vero|waar|tak|예|はい"
NO = "0|0 0|false|f|no|n|off|unchecked|nein|falsch|non|faux|não|nao|falso|nee|onwaar|nie|아니요|いいえ"
AGREED = (
    "subscribed|opted in|opt in|optin|granted|accepted|consented|agreed|allowed|confirmed"
    "|angemeldet|abonniert|abonné|aangemeld"
)
WITHDREW = (
    "unsubscribed|unsubscribe|opted out|opt out|optout|do not contact|denied|declined|refused|revoked|withdrawn"
    "|complained|complaint|spam|spam complaint|marked as spam|suppressed"
    "|abgemeldet|abbestellt|désabonné|désinscrit|afgemeld"
)
NEVER_AGREED = (
    "not subscribed|never subscribed|non subscribed|nonsubscribed|not opted in|pending|unconfirmed|cleaned|bounced"
    "|transactional|archived|invalid|redacted|unknown|not set"
)


def words(cells: pl.Series) -> pl.Series:
    """Lower case, with one space between words. Null where the cell says nothing."""
    if cells.null_count() == len(cells):
        return as_text(cells)
    said = unless(as_text(cells), NOTHING).str.to_lowercase().str.replace(r"^-1$", "1")
    return said.str.replace_all(r"[\s_.'-]+", " ").str.strip_chars()


def is_marked(cells: pl.Series) -> pl.Series:
    """For a flag that may also be a date or an amount: anything but a blank, a no or a zero."""
    return ~words(cells).str.contains(rf"^({NO}|not .*|\D*0+([ ,]0+)?\D*)$").fill_null(True)


def truth(said: pl.Series, yes: str = YES, no: str = NO) -> pl.Series:
    """Null where the words are in neither list."""
    meanings = dict.fromkeys(yes.split("|"), True) | dict.fromkeys(no.split("|"), False)
    return said.replace_strict(meanings, default=None, return_dtype=pl.Boolean)
