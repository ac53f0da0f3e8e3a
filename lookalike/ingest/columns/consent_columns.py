"""Finds the columns that say who may be contacted. In doubt, it stops and asks."""

from dataclasses import dataclass

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.text import as_text
from lookalike.ingest.cells.yes_no import AGREED, NEVER_AGREED, NO, WITHDREW, YES, truth, words
from lookalike.ingest.columns.consent_headers import (
    ABOUT_CONSENT,
    AGREES,
    HARMLESS,
    NEGATED,
    REFUSES,
    UNSURE,
    WHEN,
    covers_email,
    in_full,
    looks_like_consent,
    meaning_of,
)
from lookalike.ingest.columns.headers import plain_header
from lookalike.ingest.sources.sheet import Sheet

STATES_CONSENT = (
    r"^(un|not |never )?subscribed\b|^opt(ed)? ?(in|out)\b|^do not contact\b"
    r"|^(complained|unsubscribe|spam complaint|marked as spam)$"
)
MAY_REFUSE = rf"^({WITHDREW})$|\b(no|non|not|don t|never) (marketing|e ?mails?|contact|promo)"
REFUSAL_TAG = (
    r"(?i)(^|[,;|])\s*(unsubscribed|opt(ed)?[ _-]?out|do[ _-]not[ _-](contact|e?mail)|suppressed"
    r"|complained|spam[ _-]complaint|abgemeldet|abbestellt|désabonné|désinscrit|afgemeld)\s*($|[,;|])"
)


@dataclass(frozen=True)
class ConsentColumn:
    header: str
    reversed: bool
    is_tags: bool = False  # it is about other things too, and only its refusals count


def find_consent(sheet: Sheet, table: str, named: dict[str, str], free: list[str]) -> list[ConsentColumn]:
    """Naming the column of consent leaves the guess about opt-outs standing, and the other way round."""
    chosen = [ConsentColumn(named[name], name == "opted_out") for name in ("consent", "opted_out") if named.get(name)]
    found, unsure = _guesses(sheet, free)
    asked = [column for column in unsure if ("opted_out" if column.reversed else "consent") not in named]
    if asked and named.get("consent") != "":
        raise consent_question(sheet, table, asked[0].header, "its name does not say which answer allows marketing")
    general = [column for column in found if covers_email(in_full(column.header))]
    guessed = [
        column
        for column in (general if chosen else general or found)
        if (named.get("opted_out") != "" if column.reversed else "consent" not in named)
    ]
    # Any other column may still say that someone unsubscribed, unless the user has set it aside.
    aside = {
        column.header for column in found if column in guessed or column not in general or not named.get("consent")
    }
    others = [header for header in free if header not in aside and named.get("opted_out") != ""]
    searched = [header for header in others if table == "users" or any(header == column.header for column in found)]
    tags = [ConsentColumn(header, True, True) for header in searched if has_tags(sheet, header)]
    if tags and not (chosen or guessed):
        if "consent" in named:
            return []
        raise consent_question(sheet, table, tags[0].header, "it holds refusals, and no column says who agreed")
    return chosen + guessed + tags


def _guesses(sheet: Sheet, free: list[str]) -> tuple[list[ConsentColumn], list[ConsentColumn]]:
    """The columns that are about consent, and those that may be."""
    found: list[ConsentColumn] = []
    unsure: list[ConsentColumn] = []
    for header in free:
        name = meaning_of(header)
        if not looks_like_consent(header) and not UNSURE.search(name) and "stat" not in name:
            continue
        said = words(sheet.distinct(header))
        answers = truth(said, f"{YES}|{AGREED}", f"{NO}|{WITHDREW}").is_not_null().any()
        if REFUSES.search(name):
            if answers or not ABOUT_CONSENT.search(name):
                (unsure if NEGATED.search(REFUSES.sub("", name)) else found).append(ConsentColumn(header, True))
        elif AGREES.search(name):
            if NEGATED.search(name):
                unsure.append(ConsentColumn(header, False))
            elif answers or not (ABOUT_CONSENT.search(name) or WHEN.search(name)):
                is_clear = HARMLESS.fullmatch(in_full(header)[:80]) or said.str.contains(STATES_CONSENT).any()
                (found if is_clear else unsure).append(ConsentColumn(header, False))
        elif said.str.contains(f"{STATES_CONSENT}|{REFUSAL_TAG}").any():
            found.append(ConsentColumn(header, False))
        elif UNSURE.search(name) and (said.str.contains(MAY_REFUSE).any() or (answers and is_yes_or_no(said))):
            unsure.append(ConsentColumn(header, False))
    return found, unsure


def has_tags(sheet: Sheet, header: str) -> bool:
    return any(as_text(cells).str.contains(REFUSAL_TAG).any() for cells in sheet.batches(header))


def mixed_answers(cells: pl.DataFrame) -> str | None:
    """A column by which some of these people have refused and others have not."""
    for column in cells:
        if looks_like_consent(column.name) or "stat" in plain_header(column.name):
            said = words(column.unique())
            answers = truth(said, f"{YES}|{AGREED}", f"{NO}|{WITHDREW}")
            blank_beside_yes = said.has_nulls() and truth(said).any()
            about_consent = looks_like_consent(column.name) or said.str.contains(STATES_CONSENT).any()
            if about_consent and (answers.drop_nulls().n_unique() > 1 or blank_beside_yes):
                return column.name
    return None


def is_yes_or_no(said: pl.Series) -> bool:
    return truth(said, f"{YES}|{AGREED}", f"{NO}|{NEVER_AGREED}").null_count() == said.null_count()


def consent_question(sheet: Sheet, table: str, header: str, cause: str) -> InputError:
    return InputError(
        f"Does the column {header!r} in {sheet.name} give consent? It cannot be read with certainty: {cause}. "
        f"Use yes and no in it, and name it with --column {table}.consent=HEADER, or {table}.opted_out=HEADER if yes "
        f"is a refusal; leave out the HEADER if no column says so."
    )
