import random
from collections import Counter
from datetime import UTC, datetime

import pytest

from lookalike import InputError
from lookalike.store import tables

HEADER = "user_id,item_id,timestamp,value\n"
SHOPIFY = """Name,Email,Financial Status,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Cancelled at,Id
#1,Ann@example.com,paid,13,2025-01-02 16:00:00 +0100,2,Tea,4.00,T,,51
#1,,,,,1,Gift wrap,5.00,,,
#2,,paid,4,2025-01-03 16:00:00 +0100,1,Tea,4.00,T,,52
#3,bob@example.com,refunded,8,2025-01-04 16:00:00 +0100,1,Tea,4.00,T,,53
#3,,,,,1,Tea,4.00,T,,
#4,bob@example.com,paid,8,2025-01-05 16:00:00 +0100,1,Tea,4.00,T,2025-01-06 09:00:00 +0100,54
#4,,,,,1,Tea,4.00,T,,
"""  # noqa: E501


def test_a_shopify_export_needs_no_options(shop):
    found = shop.load(events=SHOPIFY)
    assert (found.events, found.users, found.total_value) == (2, 1, 13)
    assert found.first_event == found.last_event == datetime(2025, 1, 2, 15, tzinfo=UTC)
    assert found.files[0].skipped == {"no customer": 1, "a return or refund": 2, "a cancelled order": 2}
    assert shop.table("items").select("item_id", "title").rows() == [("Gift wrap", "Gift wrap"), ("T", "Tea")]
    assert shop.table("events").schema == tables.EVENTS


def test_woocommerce_guests_are_not_one_person(shop):
    found = shop.load(
        events="Order Number,Order Status,Order Date,Customer User ID,"
        "Email (Billing),SKU,Quantity (- Refund),Item Cost\n"
        "1,Completed,2025-01-02 10:00,0,a@example.com,T,2,3\n2,wc-processing,2025-01-02 11:00,0,b@example.com,T,1,3\n"
        "3,wc-failed,2025-01-02 12:00,7,c@example.com,T,1,3\n4,Completed,2025-01-02 12:00,8,d@example.com,T,1,3\n"
    )
    assert (found.events, found.users, found.total_value) == (3, 3, 12)
    assert ("8",) in shop.base("user_id")


def test_ga4_takes_the_id_that_is_filled_and_the_finer_time(shop):
    found = shop.load(
        events="event_date,event_timestamp,event_name,user_id,user_pseudo_id,items.item_id,items.price\n"
        "20250314,1741966200000000,view_item,,123.450,T,3\n20250314,1741966200000000,page_view,,123.450,(not set),\n"
    )
    assert found.first_event == datetime(2025, 3, 14, 15, 30, tzinfo=UTC)
    assert found.files[0].skipped == {"no item": 1}
    assert shop.base("user_id") == [("123.450",)]


@pytest.mark.parametrize("when", ["14.03.2025;15:30", "45730;3:30 PM", "45730;0,6458333"])
def test_a_date_and_a_time_in_two_columns(shop, when):
    found = shop.load(events=f"Kunde;Artikel;Datum;Uhrzeit;Betrag\n1;T;{when};1.234,50 €\n")
    assert (found.first_event, found.total_value) == (datetime(2025, 3, 14, 15, 30, tzinfo=UTC), 1234.5)


def test_each_skipped_row_has_its_reason(shop):
    rows = "1,A,2025-01-01,0\n1,A,2025-01-01,-1\n,A,2025-01-01,1\n1,,2025-01-01,\n1,A,,1\n1,A,soon,1\n"
    rows += "1,A,2025-01-01,much\n1.20E+10,A,2025-01-01,1\n1,A,2025-01-01,1,234\n2,B,2025-01-01,1\n"
    [file] = shop.load(events=HEADER + rows).files
    assert (file.rows, file.added, list(file.skipped.values())) == (10, 2, [1] * 8)


def test_doubt_stops_the_import_until_an_option_settles_it(shop):
    events = HEADER + '1,A,01/02/2025,"1,234"\n'
    with pytest.raises(InputError, match="--decimal"):
        shop.load(events=events, date_order="day-first")
    with pytest.raises(InputError, match=r"day or the month.*--date-order"):
        shop.load(events=events, decimal="point")
    found = shop.load(events=events, date_order="day-first", decimal="comma")
    assert (found.first_event.month, found.total_value) == (2, 1.234)


def test_columns_can_be_named_and_unmapped(shop):
    columns = {"events": {"user_id": "who's [it]?", "value": ""}}
    found = shop.load(events="who's [it]?,item_id,timestamp,value\n1,A,2025-01-01,-5\n", columns=columns)
    assert (found.events, found.total_value, found.files[0].other_columns) == (1, 0, ["value"])


@pytest.mark.parametrize("seed", range(2))
def test_overlapping_files_keep_each_row_as_often_as_the_file_that_had_it_most(shop, seed):
    draw = random.Random(seed)
    pool = [(user, item, day) for user in "ab" for item in "XY" for day in (1, 2)]
    wanted = Counter()
    for _ in range(3):
        rows = draw.choices(pool, k=12)
        wanted |= Counter(rows)
        shop.load(events=HEADER + "".join(f"{user},{item},2025-01-0{day},\n" for user, item, day in rows))
    people, items, events = shop.table("people"), shop.table("items"), shop.table("events")
    stored = people["user_id"][events["person"]], items["item_id"][events["item"]], events["timestamp"].dt.day()
    assert Counter(zip(*stored, strict=True)) == wanted


def test_an_event_id_settles_what_is_new(shop):
    header = "user_id,item_id,timestamp,value,event_id\n"
    assert shop.load(events=header + "1,A,2025-01-01,1,e1\n1,A,2025-01-01,1,e1\n").events == 1
    assert shop.load(events=header + "1,A,2025-01-01,9,e1\n1,A,2025-01-01,1,e2\n").total_value == 2


def test_an_import_that_fails_or_changes_nothing_publishes_nothing(shop):
    files = {"events": SHOPIFY, "users": "user_id,email,age\n1,ann@example.com,30\n", "items": "sku,size\nT,2\n"}
    shop.load(**files)
    version = shop.version()
    assert [(file.added, file.updated) for file in shop.load(**files).files] == [(0, 0)] * 3
    shop.load(**files, replace=True)
    with pytest.raises(InputError, match="No row"):
        shop.load(users="user_id\n9\n", events=HEADER + "1,A,never,1\n", replace=True, country="DE")
    assert [path.name for path in shop.store.versions.glob("data-*")] == [version]
    assert len(shop.workspace.imports()) == 3


def test_replacing_keeps_numbers_and_sorts_the_events(shop):
    shop.load(events=HEADER + "b,Y,2025-01-01,1\nc,Z,2025-01-01,1\n")
    shop.load(events=HEADER + "a,X,2025-01-01,1\nc,Z,2025-01-03,1\nc,Y,2025-01-02,1\n", replace=True)
    assert shop.table("people").select("user_id", "in_base").rows() == [("b", False), ("c", True), ("a", True)]
    assert shop.table("events").select("person", "item").rows() == [(1, 0), (1, 1), (2, 2)]


def test_an_order_total_on_each_line_counts_once(shop):
    rows = "1,7,2025-01-02,A,30\n1,7,2025-01-02,B,30\n1,7,2025-01-02,C,30\n2,7,2025-01-02,A,30\n"
    assert shop.load(events="Order ID,user_id,date,sku,Order Total\n" + rows).total_value == 60


def test_a_refund_of_nothing_is_a_sale(shop):
    rows = "1;A;2025-01-02;12,-;0,00 €;bezahlt\n1;B;2025-01-02;5,50;5,50 €;\n1;C;2025-01-02;3,-;;Payment failed\n"
    assert shop.load(events="user_id;sku;date;Betrag;Refunded;Status\n" + rows).total_value == 12


def test_an_order_is_the_same_after_a_spreadsheet_drops_its_seconds(shop):
    header = "order_id,user_id,sku,date\n"
    shop.load(events=header + "1,7,A,2025-01-22 16:29:13\n,7,B,2025-01-22 16:29:13\n")
    assert shop.load(events=header + "1,7,A,1/22/2025 16:29\n").events == 2
    assert shop.load(events=header + ",7,B,2025-01-22 16:29:40\n").events == 3


@pytest.mark.parametrize("headers", ["Item #,Item Name", "SKU,Item"])
def test_items_without_a_code_are_known_by_name(shop, headers):
    code = "1" if "#" in headers else ""
    shop.load(events=f"user_id,date,{headers}\n7,2025-01-02,{code},Mug\n8,2025-01-02,{code},Hat\n")
    assert shop.table("items")["item_id"].to_list() == ["Hat", "Mug"]
