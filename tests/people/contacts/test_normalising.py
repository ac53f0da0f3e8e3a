import polars as pl
import pytest

from lookalike.people import hashed, normal_emails, normal_phones

JOHN = "62a14e44f765419d10fea99367361a727c12365e2520f32218d505ed9aa0f62f"


def test_emails_are_normalised_and_hashed_once():
    emails = normal_emails(pl.Series([" John_Smith@gmail.com", "John <john_smith@GMAIL.com>", JOHN.upper(), "nan"]))
    assert hashed(emails).to_list() == [JOHN, JOHN, JOHN, None]


@pytest.mark.parametrize(
    ("text", "country", "phone"),
    [
        ("(650)555-1212", "US", "+16505551212"),
        ("p:+1-800-555-0100 ext. 4", None, "+18005550100"),
        ("020 7946 0958", "United Kingdom", "+442079460958"),
        ("+44 (0)20 7946 0958", "US", "+442079460958"),
        ("+44 020 7946 0958", None, "+442079460958"),
        ("442079460958", "USA", "+442079460958"),
        ("0049 30 901820", None, "+4930901820"),
        ("030 901820", "Deutschland", "+4930901820"),
        ("02 1234 5678", "IT", "+390212345678"),
        ("081 123 4567", "NA", "+264811234567"),
        ("(650) 555-1212", None, "6505551212"),
        ("555-1212", "US", None),
        ("+0000000000", "US", None),
        ("1.20E+10", "US", None),
    ],
)
def test_phones(text, country, phone):
    assert normal_phones(pl.Series([text]), pl.Series([country], dtype=pl.String)).to_list() == [phone]
