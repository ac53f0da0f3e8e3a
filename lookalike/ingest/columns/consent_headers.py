"""What a header's own words say about consent."""

import re

from lookalike.ingest.columns.headers import plain_header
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
AGREED_WHEN = re.compile(r"opt(ed)?in|subscri|confirm|accept|given|granted|einwilligung")
OTHER_CHANNEL = re.compile(r"sms|whatsapp|push|call|phone|text|cookie|postal")


def in_full(header: str) -> str:
    return plain_header(re.sub(r"[()\[\]]", " ", header))


def meaning_of(header: str) -> str:
    """A remark in brackets may be what matters, as in "Email (opt-out)"."""
    full = in_full(header)
    return full if AGREES.search(full) or REFUSES.search(full) else plain_header(header)


def looks_like_consent(header: str) -> bool:
    return bool(AGREES.search(meaning_of(header)) or REFUSES.search(meaning_of(header)))


def covers_email(name: str) -> bool:
    return bool(re.search(r"email|contactor|marketor", name)) or not OTHER_CHANNEL.search(name)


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
