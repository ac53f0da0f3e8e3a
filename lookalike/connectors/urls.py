"""Reads a database URL, and keeps its secrets out of all that is shown."""

import re
from pathlib import Path
from urllib.parse import quote, quote_plus

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from lookalike.common import HIDDEN, InputError

FILE_DATABASES = ("sqlite", "duckdb")
DRIVERS = dict.fromkeys(("postgresql", "postgres"), "postgresql+psycopg")
DRIVERS |= dict.fromkeys(("mysql", "mariadb"), "mysql+pymysql")
# The password runs to the last @, unless a query may have begun before it.
WITH_PASSWORD = re.compile(r"([\w+]+://[^:/]*:)(.*)(@[^@]*)", re.DOTALL)
HOST = re.compile(r"[\w.:%/-]*")
BAD_URL = (
    "A database URL looks like postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///FILE. "
    "Give a password with special characters apart from the URL."
)


def read_url(text: str, password: str | None = None) -> URL:
    """With the driver that we use, and a file's whole path."""
    text = text.strip()
    if found := WITH_PASSWORD.fullmatch(text):
        if re.search(r"@.*\?|\?.*=", found[2], re.DOTALL):
            raise InputError(BAD_URL)
        text = found[1] + found[2].replace("@", "%40") + found[3]
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    # Raised out here, since the library's error quotes the URL.
    if url is None or not HOST.fullmatch(url.host or "") or re.search(r"(?i)(password|pwd)=", url.database or ""):
        raise InputError(BAD_URL)
    backend = url.get_backend_name()
    if backend in FILE_DATABASES:
        if not url.database or url.host:
            raise InputError(f"Name the database's file, as in {backend}:///shop.db or {backend}:////data/shop.db.")
        file = url.database.removeprefix("file:") if "uri" in url.query else url.database
        return URL.create(backend, database=str(Path(file).expanduser().resolve()))
    url = url.set(drivername=DRIVERS.get(backend, url.drivername))
    return url.set(password=password) if password else url


def shown(url: URL) -> str:
    """Without the user, who may be a token, and without the query, whose secrets have many names."""
    if url.get_backend_name() in FILE_DATABASES:
        return url.render_as_string()
    port = f":{url.port}" if url.port else ""
    return f"{url.get_backend_name()}://{url.host or ''}{port}/{url.database or ''}"


def without_secrets(message: str, url: URL) -> str:
    secrets = [str(url.password or ""), *(value for values in url.normalized_query.values() for value in values)]
    forms = {form for each in secrets for form in (each, quote(each, safe=""), quote_plus(each), repr(each)[1:-1])}
    for form in sorted(filter(None, forms), key=len, reverse=True):
        message = message.replace(form, HIDDEN)
    return message
