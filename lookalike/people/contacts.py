"""The one spelling of an email and of a phone number, for storing, matching and exporting."""

from functools import cache

import phonenumbers
import polars as pl
from babel import Locale
from babel.core import get_global

from lookalike.store.sql import sha256

HASH = r"^[0-9a-fA-F]{64}$"
EMAIL_WITHIN = r"[^@\s,;<>]+@[^@\s,;<>]+\.[^@\s,;<>.]+"
EMAIL = f"^{EMAIL_WITHIN}$"
INTERNATIONAL = r"^\+(\d[\s()./-]*){8,15}$"
E164 = r"^\+[1-9][0-9]{6,14}$"
COUNTRY_LANGUAGES = ("ko", "ja", "pl", "sv", "nl", "pt", "it", "es", "fr", "de", "en")
COMMON_COUNTRY_NAMES = {"uk": "GB", "england": "GB", "great britain": "GB", "eire": "IE", "turkey": "TR"} | {
    "united states of america": "US",
    "czech republic": "CZ",
}


def normal_emails(texts: pl.Series) -> pl.Series:
    """Trimmed and lower-cased. A SHA-256 stays one, and anything else is null."""
    text = pl.first().str.to_lowercase().str.replace(r"^.*<([^<>]+)>\s*$", "$1").str.strip_chars(" \t\r\n\xa0'\",;")
    trimmed = texts.to_frame().select(text.str.strip_prefix("mailto:"))
    return trimmed.select(pl.when(pl.first().str.contains(f"{EMAIL}|{HASH}")).then(pl.first())).to_series()


def normal_phones(texts: pl.Series, countries: pl.Series | None = None, default: str | None = None) -> pl.Series:
    """E.164 where the number has a country code or its country is known; otherwise the digits, for later.

    A SHA-256 stays one, and anything that cannot be a phone number is null.
    """
    if texts.null_count() == len(texts):
        return texts
    text, digits = pl.col("text"), pl.col("digits")
    bare = text.str.replace(r"(?i)^\s*'?(p:|tel:)?|^=", "").str.replace(r"(?i)\s*(ext\.?|x|#)\s*\d+$|\.0$", "")
    bare = bare.str.replace("(0)", "", literal=True).str.replace_all(r"[\s\p{Pd}\p{Cf}()./\"]", "")
    frame = pl.DataFrame({"text": texts}).with_columns(
        digits=bare.str.replace(r"^00", "+"),
        region=pl.lit(None if countries is None else regions(countries), pl.String).fill_null(default or ""),
    )
    frame = frame.with_columns(digits=pl.when(digits.str.contains(r"^\+?0*[1-9][0-9]{5,14}$")).then(digits))
    frame = frame.with_columns(
        phone=pl.coalesce(
            pl.when(text.str.contains(HASH)).then(text.str.to_lowercase()),
            pl.when(digits.str.contains(E164) & ~digits.str.contains(_zero_after_code())).then(digits),
            pl.when(pl.col("region") == "", ~digits.str.starts_with("+")).then(digits),
            *(_plain_national(region) for region in frame["region"].unique() if region),
        )
    )
    hard = frame.filter(pl.col("phone").is_null(), digits.is_not_null()).select("digits", "region").unique()
    hard = hard.with_columns(parsed=pl.Series([_parsed(*row) for row in hard.iter_rows()], dtype=pl.String))
    frame = frame.join(hard, on=["digits", "region"], how="left", maintain_order="left")
    return frame.select(pl.coalesce("phone", "parsed").alias(texts.name)).to_series()


def hashed(contacts: pl.Series) -> pl.Series:
    """The SHA-256 of each normal email or phone. One that came hashed is not hashed again."""
    return contacts.zip_with(contacts.str.contains(HASH).fill_null(False), sha256(contacts))


def regions(countries: pl.Series) -> pl.Series:
    names = countries.drop_nulls().unique()
    codes = pl.Series([region_of(name) for name in names], dtype=pl.String)
    return countries.replace_strict(names, codes, default=None, return_dtype=pl.String)


def region_of(country: str) -> str | None:
    """The two-letter code of a country that is given by code or by name."""
    code = country.strip().upper()
    return code if code in phonenumbers.SUPPORTED_REGIONS else _regions_by_name().get(country.strip().casefold())


@cache
def _regions_by_name() -> dict[str, str]:
    names = {alias: codes[0] for alias, codes in get_global("territory_aliases").items()}
    for language in COUNTRY_LANGUAGES:
        names |= {name: code for code, name in Locale(language).territories.items()}
    known = {name.casefold(): code for name, code in names.items() if code in phonenumbers.SUPPORTED_REGIONS}
    return known | COMMON_COUNTRY_NAMES


def _zero_after_code() -> str:
    return rf"^\+({'|'.join(map(str, phonenumbers.supported_calling_codes()))})0"


def _plain_national(region: str) -> pl.Expr:
    """Most national numbers are a trunk prefix and a number of the country's usual form."""
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    assert plan and plan.general_desc
    if plan.national_prefix_transform_rule:
        return pl.lit(None, pl.String)
    prefix = "1?" if plan.country_code == 1 else plan.national_prefix or ""
    number = pl.col("digits").str.extract(f"^{prefix}({plan.general_desc.national_number_pattern})$")
    with_code = pl.col("digits").str.starts_with(str(plan.country_code)) & (plan.country_code != 1)
    return pl.when(pl.col("region") == region, ~with_code).then(f"+{plan.country_code}" + number)


def _parsed(digits: str, region: str) -> str | None:
    """A spreadsheet drops the plus sign, so the digits may also begin with a country code."""
    readings = []
    for text in (digits, f"+{digits}"):
        try:
            readings.append(phonenumbers.parse(text, region or None))
        except phonenumbers.NumberParseException:
            continue
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    fitting = [number for number in readings if phonenumbers.is_valid_number(number)]
    fitting += [number for number in readings[:1] if phonenumbers.is_possible_number_with_reason(number) == whole]
    return phonenumbers.format_number(fitting[0], phonenumbers.PhoneNumberFormat.E164) if fitting else None
