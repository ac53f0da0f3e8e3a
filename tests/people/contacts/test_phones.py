import random

import phonenumbers
import polars as pl
import pytest
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from lookalike.people.contacts import phones
from lookalike.people.contacts.normalising import normal_phones, region_of

FULL_WIDTH = str.maketrans("0123456789+", "".join(map(chr, [*range(0xFF10, 0xFF1A), 0xFF0B])))


def read(text, country=None):
    return normal_phones(pl.Series([text]), default=country).item()


@pytest.mark.parametrize(
    ("text", "country", "phone"),
    [
        ("0011 61 412 345 678", "AU", "+61412345678"),
        ("0011 61 412 345 678", None, "001161412345678"),
        ("001 82 10 2000 0000", "KR", "+821020000000"),
        ("011 15 2345-6789", "AR", "+5491123456789"),
        ("+54 11 15 2345-6789", None, "+5491123456789"),
        ("+7 8 912 345 67 89", None, "+79123456789"),
        ("+81 90-1234-5678".translate(FULL_WIDTH), None, "+819012345678"),
        ("\u0660\u0665\u0660\u0661\u0662\u0663\u0664\u0665\u0666\u0667", "AE", "+971501234567"),
        ("+39 (0)2 1234 5678", None, "+390212345678"),
        ("+34 (0)612 345 678", None, "+34612345678"),
        ("0049 30 901820", "US", "+4930901820"),
        ("Mobile: 07400 123456 (work)", "GB", "+447400123456"),
        ("044 55 5555 0001", "MX", "+525555550001"),
        ("5215555550001", "US", "+525555550001"),
        ("+999 1234 5678", None, None),
    ],
)
def test_phones_as_they_are_dialled(text, country, phone):
    assert read(text, country) == phone


def spellings(rng, region):
    """Numbers near the library's examples, written in the ways of this region and with some slips."""
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    for kind in (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE, PhoneNumberType.TOLL_FREE):
        if not (number := phonenumbers.example_number_for_type(region, kind)):
            continue
        digits = phonenumbers.national_significant_number(number)
        kept = rng.randrange(len(digits))
        for national in (digits, digits[:kept] + "".join(rng.choices("0123456789", k=len(digits) - kept))):
            trunk, code = plan.national_prefix or "", plan.country_code
            starts = ("", trunk, f"+{code} ", f"+{code} ({trunk}) ", f"{code}", f"00{code} ", f"+{code}0")
            yield from (start + national for start in starts)
        yield phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL).translate(FULL_WIDTH)
        abroad = phonenumbers.example_number(rng.choice(sorted(phonenumbers.SUPPORTED_REGIONS)))
        yield phonenumbers.format_out_of_country_calling_number(abroad, region).replace("~", "")


def test_phones_agree_with_the_library_in_every_region():
    rng, cases = random.Random(0), []
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for text in spellings(rng, region):
            try:
                number = phonenumbers.parse(text, region)
            except phonenumbers.NumberParseException:
                continue
            if phonenumbers.is_valid_number(number) and len(phonenumbers.national_significant_number(number)) > 5:
                cases.append((text, region, phonenumbers.format_number(number, PhoneNumberFormat.E164)))
    frame = pl.DataFrame(cases, ["text", "region", "expected"], orient="row")
    frame = frame.with_columns(found=normal_phones(frame["text"], frame["region"]))
    assert len(frame) > 5000
    assert frame.filter(pl.col("found").ne_missing(pl.col("expected"))).rows() == []


def test_common_phones_are_read_without_a_call_for_each(monkeypatch):
    monkeypatch.delattr(phones, "_parsed")
    texts = [
        "(202) 555-0100",
        "1-202-555-0100",
        "07400 123456",
        "+44 (0)7400 123456",
        "0049 30 901820",
        "11 96123-4567",
    ]
    assert normal_phones(pl.Series(texts), pl.Series(["US", "US", "GB", None, "FR", "BR"])).null_count() == 0


def test_countries_by_their_usual_names():
    names = {"Hong Kong": "HK", "Russian Federation": "RU", "Viet Nam": "VN", "Korea, Republic of": "KR", "DEU": "DE"}
    names |= {"Cote d'Ivoire": "CI", "The Netherlands": "NL", "U.S.A.": "US", "Czech Republic": "CZ", "St Lucia": "LC"}
    names |= {"Macao": "MO", "Atlantis": None, "-": None}
    assert {name: region_of(name) for name in names} == names
