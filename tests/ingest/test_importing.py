"""Undoing imports, correcting them, and what is remembered of their layouts."""

import polars as pl
import pytest

from lookalike import InputError
from lookalike.ingest.importing import rebuild_tables

ORDERS = "order_id,user_id,sku,title,date,value\n"
STEPS = [
    {"events": ORDERS + "1,a,A,Mug,2025-01-05,10\n2,b,B,Hat,2025-01-06,20\n"},
    {
        "users": "user_id,email,age,consent\na,a@example.com,30,yes\nb,b@example.com,40,yes\n",
        "items": "sku,size\nA,2\n",
    },
    {"events": ORDERS + "2,b,B,Hat,2025-01-06,15\n3,c,C,Cap,2025-02-01,5\n1,a,A,Mug,2025-02-02,-4\n"},
    {"users": "user_id,email,tier\na,new@example.com,gold\nd,,\n", "impressions": "user_id,sku,clicked\na,A,1\n"},
    {"events": ORDERS + "7,b,A,Mug,2025-03-01,1\n", "replace": True},
]


def contents(shop):
    ids, totals = shop.table("people").filter("in_base").select("person", "user_id"), shop.workspace.overview()
    profiles = ids.join(shop.table("profiles"), "person").drop("person").sort("user_id").to_dicts()
    counts = totals.events, totals.users, totals.items, totals.impressions
    return counts, shop.spend(), shop.base("user_id", "email"), profiles, shop.reachable()


@pytest.mark.parametrize(("steps", "undone"), [(4, 0), (4, 1), (4, 2), (4, 3), (5, 4)])
def test_an_undo_leaves_what_the_other_imports_add_up_to(new_shop, steps, undone):
    shop, without = new_shop(), new_shop()
    for number, step in enumerate(STEPS[:steps]):
        shop.load(**step)
        if number != undone:
            without.load(**step)
    numbers = shop.table("people")["user_id"]
    shop.workspace.undo_import(shop.workspace.imports()[undone].id)
    assert contents(shop) == contents(without)
    assert shop.table("people")["user_id"].equals(numbers)
    assert len(shop.workspace.imports()) == steps - 1


def test_the_log_names_each_file_and_an_id_is_never_given_again(shop):
    first, second = (shop.load(**step) for step in STEPS[:2])
    assert [each.id for each in shop.workspace.imports()] == [first.id, second.id]
    assert [(file.table, file.rows) for file in shop.workspace.imports()[1].files] == [("users", 2), ("items", 1)]
    shop.workspace.undo_import(second.id)
    assert shop.workspace.undo_import(first.id).users == 0
    assert shop.load(**STEPS[0]).id not in (first.id, second.id)
    with pytest.raises(InputError, match="no import with the id"):
        shop.workspace.undo_import(first.id)


def test_the_tables_can_be_made_again_from_the_log(shop):
    for step in STEPS[:4]:
        shop.load(**step)
    before = contents(shop)
    for file in (*shop.store.dataset().event_parts(), shop.store.dataset().version / "profiles.parquet"):
        file.unlink()
    rebuild_tables(shop.store)
    assert contents(shop) == before


def test_a_corrected_column_replaces_the_first_reading_in_its_place(shop):
    file = "Account No,Buyer,sku,date,value\n1,a,A,2025-01-05,10\n1,b,A,2025-01-06,20\n"
    shop.load(events=file)
    assert shop.spend() == {"1": 30}
    found = shop.load(events=file, columns={"events": {"user_id": "Buyer"}})
    assert (shop.spend(), found.users, len(shop.workspace.imports())) == ({"a": 10, "b": 20}, 2, 1)

    users = "user_id,Work,Home\na,work@example.com,home@example.com\nb,b@example.com,b@example.org\n"
    shop.load(users=users, columns={"users": {"email": "Work"}})
    shop.load(users="user_id,email\nb,later@example.com\n")
    shop.load(users=users, columns={"users": {"email": "Home"}})
    assert shop.base("email") == [("home@example.com",), ("later@example.com",)]


def test_a_file_again_with_its_amounts_mended_replaces_the_first_until_it_is_undone(shop):
    def file(value, month=1):
        return "user_id,sku,date,value\n" + "".join(f"u{n},A,2025-0{month}-05,{value}\n" for n in range(10))

    assert shop.load(events=file(500)).total_value == 5000
    mended = shop.load(events=file(5))
    assert (mended.events, mended.total_value) == (10, 50)
    assert shop.load(events=file(6, month=2)).total_value == 110
    assert shop.load(events=file(-1)).total_value == 100
    assert shop.workspace.undo_import(mended.id).total_value == 5050


def test_a_layout_is_read_as_it_was_the_last_time(shop):
    header = "Who,Tel,sku,date,value\n"
    first = header + 'a,030 901820,A,25/01/2025 10:00,"2,5"\na,,B,03/02/2025 10:00,"1,234"\n'
    shop.load(events=first, timezone="Europe/Berlin", country="DE", columns={"events": {"user_id": "Who"}})
    shop.load(events="user_id,phone,sku,date\nz,202 555 0100,A,2025-01-02 10:00\n", country="US")
    found = shop.load(events=header + 'a,,B,03/02/2025 10:00,"1,234"\nb,030 901821,B,04/02/2025 10:00,"1,000"\n')
    assert (found.events, found.total_value, found.first_event.hour, found.last_event.hour) == (4, 4.734, 10, 9)
    assert shop.base("phone")[1] == ("+4930901821",)
    assert "time zone Europe/Berlin" in found.files[0].notes[0]
    wider = shop.load(events='Who,Tel,sku,date,value,note\na,,B,03/02/2025 10:00,"1,234",x\n')
    assert wider.events == 4
    assert shop.load(events=header + "a,,B,03/15/2025 10:00,1\n", timezone="UTC").last_event.isoformat() == (
        "2025-03-15T10:00:00+00:00"
    )


def test_a_file_again_in_its_right_time_zone_is_not_counted_twice(shop):
    file = "user_id,sku,date\na,A,2025-01-05 10:00\n"
    shop.load(events=file)
    found = shop.load(events=file, timezone="Europe/Berlin")
    assert (found.events, found.first_event.hour) == (1, 9)


def test_a_blank_cell_wipes_nothing(shop):
    shop.load(
        users="user_id,email,phone,age,tags,city,consent\n1,a@example.com,+12025550100,30,a|b,Oslo,yes\n",
        items="sku,title,size\nA,Mug,2\n",
    )
    [file] = shop.load(users="user_id,email,phone,age,tags,city,consent\n1,,,,,N/A,\n").files
    shop.load(items="sku,title,size\nA,,\n")
    assert shop.base("email", "phone", "consent") == [("a@example.com", "+12025550100", True)]
    assert (shop.table("profiles").row(0), file.updated) == ((0, 30, ["a", "b"], "Oslo"), 0)
    assert shop.table("items").row(0) == (0, "A", "Mug", 2)


def test_the_same_customer_list_again_keeps_the_phones_that_orders_gave(shop):
    customers = "Customer ID,Phone,Default Address Phone\n1,+12025550100,\n2,,+12025550102\n"
    shop.load(users=customers, events="Customer ID,Phone,sku,date\n2,+12025550102,A,2025-01-05\n")
    shop.load(users=customers)
    assert shop.table("people").select(pl.col("phone").count()).item() == 2


def test_opaque_ids_do_not_depend_on_the_order_of_imports(new_shop):
    files = ["email\na@example.com\n", "phone\n+12025550100\n", "email,phone\nb@example.com,+12025550100\n"]
    shops = new_shop(), new_shop()
    for shop, order in zip(shops, (files, files[::-1]), strict=True):
        for file in order:
            shop.load(users=file)
    assert shops[0].base("user_id", "email") == shops[1].base("user_id", "email")


def test_a_file_of_only_erased_people_is_skipped_and_counted(shop):
    shop.load(**STEPS[0])
    shop.workspace.forget(shop.file("user_id\na\n"), confirm=True)
    found = shop.load(events=ORDERS + "8,a,A,Mug,2025-04-01,3\n", users="user_id,age,consent\na,30,yes\n")
    assert [sum(file.skipped.values()) for file in found.files] == [1, 1]
    assert shop.workspace.undo_import(found.id).total_value == found.total_value == 20


def test_a_posted_event_needs_no_item(shop):
    shop.post({"user_id": "ann", "value": 5})
    shop.post({"user_id": "bob", "value": 7}, {"user_id": "bob", "item_id": "mug", "value": 2})
    assert shop.spend() == {"ann": 5, "bob": 9}
