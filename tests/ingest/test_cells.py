from datetime import UTC, datetime

import polars as pl
import pytest

from lookalike import InputError
from lookalike.ingest import ImportOptions
from lookalike.ingest.cells.numbers import decimal_marks, read_numbers
from lookalike.ingest.cells.text import read_ids
from lookalike.ingest.cells.times import read_times, time_reading
from lookalike.people.contacts.normalising import hashed, normal_emails, normal_phones

MOMENT = datetime(2025, 3, 14, 15, 30, tzinfo=UTC)
JOHN = "62a14e44f765419d10fea99367361a727c12365e2520f32218d505ed9aa0f62f"


def times(*texts, order=None, timezone="UTC"):
    cells = pl.Series(texts)
    return read_times(cells, time_reading([cells], order, timezone)).to_list()


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-14 15:30:00", "2025-03-14T15:30:00.000Z", "2025-03-14 16:30:00 +0100", "2025-03-14T10:00-05:30"),
        *("14.03.2025 15:30", "14/3/25 15:30", "3/14/2025 3:30 PM", "2025/03/14 15:30", "2025-03-14 15:30:00 UTC"),
        *("Mar 14, 2025 3:30pm", "Friday, March 14th, 2025 at 11:30 AM EDT", "14-Mar-25 15:30", "14. März 2025 15:30"),
        *("Fri, 14 Mar 2025 15:30:00 GMT", "2025年3月14日 15:30", "20250314153000", "20250314T153000Z"),
        *("Fri Mar 14 15:30:00 UTC 2025", "45730.6458333", "1741966200", "1741966200000", "1741966200000000"),
        1741966200000000000,
    ],
)
def test_one_moment_in_many_spellings(text):
    assert times(text) == [MOMENT]


def test_one_date_settles_the_order_of_the_whole_column():
    assert times("01/02/2025", "13/02/2025")[0].month == 2
    assert times("01/02/2025", "02/13/2025")[0].month == 1
    assert times("01/02/2025", order="month-first")[0].month == 1
    for unsettled in (["01/02/2025"], ["13/02/2025", "02/13/2025"]):
        assert time_reading([pl.Series(unsettled)], None, "UTC").order is None


def test_the_time_zone_applies_only_to_times_without_an_offset():
    assert times("2025-03-14 16:30", "2025-03-14T15:30Z", "1741966200", timezone="Europe/Berlin") == [MOMENT] * 3
    assert None not in times("2025-03-30 02:30:00", "2025-10-26 02:30:00", timezone="Europe/Berlin")


def test_what_is_no_time_is_null():
    assert times("2025-02-30", "soon", "0000-00-00 00:00:00", None, "7") == [None] * 5


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["$1,234.50", "1,000", "(4.50)", "1e3", "12 USD", "CHF 1'200.00"], [1234.5, 1000, -4.5, 1000, 12, 1200]),
        (["1.234,50 €", "1.000", "4,5-", "1\u202f234,5"], [1234.5, 1000, -4.5, 1234.5]),
        (["1.5", "inf", "nan", "SKU1", "1.2.3"], [1.5, None, None, None, None]),
    ],
)
def test_numbers(texts, numbers):
    [mark] = decimal_marks([pl.Series(texts)], ";").possible
    assert read_numbers(pl.Series(texts), mark).to_list() == numbers


def test_ids_lose_only_what_a_spreadsheet_added():
    ids = read_ids(pl.Series(["'001", '="002"', "1001.0", "Ab.0", "NA", "NULL", "O'Neil"]))
    assert ids.to_list() == ["001", "002", "1001", "Ab.0", "NA", None, "O'Neil"]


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


@pytest.mark.parametrize("option", [{"country": "Atlantis"}, {"timezone": "Mars/Base"}, {"columns": {"orders": {}}}])
def test_bad_options_are_input_errors(option):
    with pytest.raises(InputError, match=next(iter(option))):
        ImportOptions.of(**option)
