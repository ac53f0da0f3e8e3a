"""Finds and reads the columns that say who may be contacted. In doubt, it stops and asks."""

import re
from dataclasses import dataclass

import polars as pl

from lookalike.common import InputError
from lookalike.ingest.cells.answers import AGREED, NEVER_AGREED, NO, WITHDREW, YES, truth, words
from lookalike.ingest.cells.text import as_text, quoted
from lookalike.ingest.files.sheet import Sheet
from lookalike.ingest.headers import plain
from lookalike.people import consent

AGREES = re.compile(
    r"consent|accepts?.*(marketing|email|sms)|subscribed|opt(ed)?in(?!g)|newsletter"
    r"|marketing(permission|allowed|status)|^(email|sms)marketing$"
    r"|^e?mail(ok|permission)$|^(receives?|wants?)(emails?|marketing|offers)$"
    r"|(can|may|okto|allows?)(we|be)?(contact|e?mail|marketing)|contactable|^e?mailable|marketable"
    r"|einwilligung|zustimmung|werbeerlaubnis|toestemming|consenso|수신동의"
    r"|^(abonniert|abonnee?|suscrito)$|nieuwsbrief|^ad(userdata|personali[sz]ation)"
)
# Any other word beside those may turn the meaning round, as in "Stop newsletter".
HARMLESS = re.compile(
    r"(consent(ed|s)?|accept(s|ed)?|marketing|e?mail(s|ing|able)?|sms|subscri(bed|ber|ption)|opt(ed)?|in|newsletters?"
    r"|permission|allow(s|ed)?|status|state|flag|ok|receives?|wants?|offers|can|may|to|for|of|and|or|is|has|be|by|the"
    r"|contact(able|ed)?|marketable|given|granted|agreed?|confirmed|double|explicit|active|signup|signedup|list|value"
    r"|customer|buyer|user|member|gdpr|dsgvo|ads?|advertising|promo(tions?|tional)?|communications?|data|privacy"
    r"|personali[sz]ation|whatsapp|push|calls?|phone|texts?|cookies?|postal|yes(no)?|yn|truefalse|10|01"
    r"|obtained|recorded|currently|we|you|bool(ean)?|20\d\d|mailchimp|klaviyo|shopify|crm"
    r"|einwilligung|zustimmung|werbe|werbung|erlaubnis|anmeldung|abonniert|abonnee?|consentement|consentimiento"
    r"|suscrito|nieuwsbrief|toestemming|consenso|수신동의|마케팅|이메일|여부)+"
)
REFUSES = re.compile(
    r"unsub(?!m)|opt(ed)?out|(donot|dont)(contact|e?mail|market|sell|share|call|text|sms|send|target|disturb)|^dnc$"
    r"|^no(marketing|emails?|contact)$|suppress|blacklist|blocklist|complained|spamcomplaint|markedasspam"
    r"|abgemeldet|abmeldung|abbestell|afgemeld|widerspruch|werbesperre|desabonne|desinscri|수신거부|配信停止"
)
UNSURE = re.compile(
    r"gdpr|dsgvo|rgpd|ccpa|marketing|permission|privacy|subscri|werbung|promotion|mailing|blocked|objec|preference"
)
NEGATED = re.compile(r"^(no|non|not|never|without|kein)|not(?!if|ic)|withdr|revok|denied|declin|refus|reject|expired")
ABOUT_CONSENT = re.compile(r"(ip|source|level|method|reason|other|version|id|title|count)$")
WHEN = re.compile(r"(date|time|timestamp|at|datum)$")
DATED = re.compile(r"(date|time|timestamp|(ed|in|out|consent)(at|on)|datum|updated)(utc)?$")
OTHER_CHANNEL = re.compile(r"sms|whatsapp|push|call|phone|text|cookie|postal")
STATES_CONSENT = (
    r"^(un|not |never )?subscribed\b|^opt(ed)? ?(in|out)\b|^do not contact\b"
    r"|^(complained|unsubscribe|spam complaint|marked as spam)$"
)
MAY_REFUSE = rf"^({WITHDREW})$|\b(no|non|not|don t|never) (marketing|e ?mails?|contact|promo)"
REFUSAL_TAG = (
    r"(?i)(^|[,;|])\s*(unsubscribed|opt(ed)?[ _-]?out|do[ _-]not[ _-](contact|e?mail)|suppressed"
    r"|complained|spam[ _-]complaint|abgemeldet|abbestellt|désabonné|désinscrit|afgemeld)\s*($|[,;|])"
)
CAUSE = r"unsubscribe\b|bounce|spam|user suppressed"
TICKED = "x|on|checked"
AGREED_WHEN = re.compile(r"opt(ed)?in|subscri|confirm|accept|given|granted|einwilligung")
DATE = r"\d+\D\d+\D\d+|^\d{10,}$"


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
        raise _question(sheet, table, asked[0].header, "its name does not say which answer allows marketing")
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
        raise _question(sheet, table, tags[0].header, "it holds refusals, and no column says who agreed")
    return chosen + guessed + tags


def _guesses(sheet: Sheet, free: list[str]) -> tuple[list[ConsentColumn], list[ConsentColumn]]:
    """The columns that are about consent, and those that may be."""
    found: list[ConsentColumn] = []
    unsure: list[ConsentColumn] = []
    for header in free:
        name = meaning_of(header)
        if not looks_like_consent(header) and not UNSURE.search(name) and "stat" not in name:
            continue
        said = words(sheet.cells.select(pl.col(sheet.key(header)).unique()).collect(engine="streaming").to_series())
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


def date_columns(headers: list[str]) -> list[tuple[str, str]]:
    """The headers that say when someone answered, each with the answer that it dates."""
    found = []
    for header in headers:
        name = in_full(header)
        if REFUSES.search(name):
            found.append((consent.REFUSAL, header))
        elif (AGREES.search(name) or name == "confirmtime") and covers_email(name):
            found += [(consent.YES, header)] + [(consent.REFUSAL, header)] * (not AGREED_WHEN.search(name))
    return [(answer, header) for answer, header in found if DATED.search(in_full(header))]


def in_full(header: str) -> str:
    return plain(re.sub(r"[()\[\]]", " ", header))


def meaning_of(header: str) -> str:
    """A remark in brackets may be what matters, as in "Email (opt-out)"."""
    full = in_full(header)
    return full if AGREES.search(full) or REFUSES.search(full) else plain(header)


def has_tags(sheet: Sheet, header: str) -> bool:
    return any(as_text(cells).str.contains(REFUSAL_TAG).any() for cells in sheet.batches(header))


def mixed_answers(cells: pl.DataFrame) -> str | None:
    """A column by which some of these people have refused and others have not."""
    for column in cells:
        if looks_like_consent(column.name) or "stat" in plain(column.name):
            said = words(column.unique())
            answers = truth(said, f"{YES}|{AGREED}", f"{NO}|{WITHDREW}")
            blank_beside_yes = said.has_nulls() and truth(said).any()
            about_consent = looks_like_consent(column.name) or said.str.contains(STATES_CONSENT).any()
            if about_consent and (answers.drop_nulls().n_unique() > 1 or blank_beside_yes):
                return column.name
    return None


def is_yes_or_no(said: pl.Series) -> bool:
    return truth(said, f"{YES}|{AGREED}", f"{NO}|{NEVER_AGREED}").null_count() == said.null_count()


def covers_email(name: str) -> bool:
    return bool(re.search(r"email|contactor|marketor", name)) or not OTHER_CHANNEL.search(name)


def looks_like_consent(header: str) -> bool:
    return bool(AGREES.search(meaning_of(header)) or REFUSES.search(meaning_of(header)))


def read_consent(sheet: Sheet, table: str, columns: list[ConsentColumn], cells: pl.DataFrame) -> pl.Series:
    """Each row's answer: the worst of its columns'. A yes needs each column that asks for one."""
    answers = pl.DataFrame([_answers(sheet, table, column, cells) for column in columns])
    direct = [sheet.key(column.header) for column in columns if not column.reversed]
    agreed = pl.all_horizontal(pl.col(direct or answers.columns).is_not_null())
    worst = pl.coalesce(
        *(pl.when(pl.any_horizontal(pl.all() == no)).then(pl.lit(no)) for no in (consent.REFUSAL, consent.NO)),
        pl.when(agreed).then(pl.lit(consent.YES if direct else consent.NO_OBJECTION)),
    )
    return answers.select(answer=worst.cast(consent.ANSWER)).to_series()


def _answers(sheet: Sheet, table: str, column: ConsentColumn, cells: pl.DataFrame) -> pl.Series:
    written = cells[sheet.key(column.header)]
    if column.is_tags:
        refuses = as_text(written).str.contains(REFUSAL_TAG).fill_null(False)
        return refuses.replace_strict({True: consent.REFUSAL, False: consent.YES})
    said = words(written)
    agrees, declines = (
        (f"{NO}|subscribed|opted in", NEVER_AGREED) if column.reversed else (f"{YES}|{AGREED}", f"{NO}|{NEVER_AGREED}")
    )
    lists = {
        consent.YES: agrees,
        consent.NO: declines,
        consent.REFUSAL: f"{YES}|{WITHDREW}" if column.reversed else WITHDREW,
    }
    meanings = {word: answer for answer, listed in lists.items() for word in listed.split("|")}
    answers = said.replace_strict(meanings, default=None, return_dtype=pl.String)
    if column.reversed:
        answers = answers.set(said.str.contains(f"{DATE}|{CAUSE}").fill_null(False), consent.REFUSAL)
    unread = (answers.is_null() & said.is_not_null()).arg_true()
    if len(unread):
        cause = f"data row {cells['row'][unread[0]]} has {quoted(said[unread[0]])}, which is neither yes nor no"
        raise _question(sheet, table, column.header, cause)
    is_tick_box = not column.reversed and said.count() and said.str.contains(f"^({TICKED})$").all()
    return answers.fill_null(consent.NO) if is_tick_box else answers


def _question(sheet: Sheet, table: str, header: str, cause: str) -> InputError:
    return InputError(
        f"Does the column {header!r} in {sheet.name} give consent? It cannot be read with certainty: {cause}. "
        f"Use yes and no in it, and name it with --column {table}.consent=HEADER, or {table}.opted_out=HEADER if yes "
        f"is a refusal; leave out the HEADER if no column says so."
    )
