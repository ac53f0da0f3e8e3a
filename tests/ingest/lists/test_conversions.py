"""Conversions are read as an import reads orders."""

import pytest

from lookalike import InputError
from lookalike.ingest.lists.conversions import read_conversions
from lookalike.ingest.options import MeasureOptions


@pytest.fixture(scope="module")
def converted(new_shop):
    shop = new_shop()
    berlin = "user_id,sku,Zeitpunkt\n" + "".join(f"{name},A,25/01/2025 10:00\n" for name in "abcd")
    shop.load(events=berlin, timezone="Europe/Berlin", columns={"events": {"timestamp": "Zeitpunkt"}})

    def read(content, **options):
        dataset = shop.store.dataset()
        found = read_conversions(shop.store, dataset, shop.file(content), MeasureOptions.of(**options))
        return found, dict(zip(dataset.user_ids(found.rows["person"].to_numpy()), found.rows["value"], strict=True))

    return read


def test_only_paid_purchases_count(converted):
    found, values = converted(
        "user_id,event_name,status,date,value\na,purchase,paid,2026-11-20,5\nb,view_item,,2026-11-20,5\n"
        "b,add_to_cart,,2026-11-20,5\nb,add_payment_info,,2026-11-20,5\nc,purchase,pending,2026-11-20,5\n"
        "d,sign_up,,2026-11-20,\n"
    )
    assert values == {"a": 5}
    assert found.skipped == {"an order that was not paid": 1, "not a purchase": 4}
    assert converted("user_id,event_name\na,generate_lead\nb,page_view\n")[1].keys() == {"a"}


def test_returns_are_taken_off_and_lines_are_priced(converted):
    found, values = converted(
        "Order,Customer ID,sku,Quantity,Price,Date\n1,a,A,2,5,2026-11-20\n2,b,A,1,5,2026-11-20\n"
        "C3,b,A,-1,5,2026-11-25\nC4,a,A,-1,5,2026-11-25\n"
    )
    assert values == {"a": 5}
    assert found.skipped == {"a return or refund": 2, "bought, and then returned in full": 1}


def test_a_purchase_that_was_refunded_in_full_does_not_count_without_an_order_number(converted):
    assert converted("user_id,date,total,Refunded Amount\na,2026-11-20,10,10\nb,2026-11-20,10,4\n")[1] == {"b": 6}


def test_dates_in_words_are_read_or_asked_about(converted):
    found, _ = converted('user_id,Bought on\na,"Nov 20, 2026"\n')
    assert (found.columns["time"], f"{found.rows['time'][0]:%F}") == ("Bought on", "2026-11-20")
    with pytest.raises(InputError, match="'Happened' say when"):
        converted('user_id,Happened\na,"Nov 20, 2026"\n')


def test_a_known_layout_keeps_its_columns_date_order_and_time_zone(converted):
    found, _ = converted("user_id,sku,Zeitpunkt\na,A,03/02/2026 10:00\n")
    assert f"{found.rows['time'][0]:%F %R}" == "2026-02-03 09:00"


def test_conversions_in_two_currencies_need_a_rate(converted):
    rows = "user_id,date,value,currency\na,2026-11-20,5,USD\nb,2026-11-20,700,JPY\n"
    with pytest.raises(InputError, match="JPY and USD"):
        converted(rows)
    assert converted(rows, rates={"JPY": 0.01})[1] == {"a": 5, "b": 7}
