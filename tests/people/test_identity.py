import hashlib
import itertools

import pytest

BY_EMAIL = "email,item_id,timestamp\nAnn@example.com,A,2025-01-01\nann@example.com,B,2025-01-02\n"
BY_ID = "user_id,item_id,timestamp\n7000,A,2025-01-01\n7000,C,2025-01-03\n"
CUSTOMERS = "Customer ID,Email\n'7000,ann@example.com\n"


@pytest.mark.parametrize("order", list(itertools.permutations(range(3)))[::2])
def test_files_that_know_a_person_by_id_and_by_email_join_in_any_order(shop, order):
    for step in order:
        found = shop.load(**[{"events": BY_EMAIL}, {"events": BY_ID}, {"users": CUSTOMERS}][step])
    assert found.events == 3
    assert shop.base("person", "user_id", "email") == [(0, "7000", "ann@example.com")]
    assert set(shop.table("events")["person"]) == {0}


def test_an_opaque_id_is_stable_and_still_resolves_after_a_merge(new_shop):
    shop, other = new_shop(), new_shop()
    shop.load(events=BY_EMAIL)
    other.load(events=BY_EMAIL.replace("email", "user_id"))
    [(opaque,)] = shop.base("user_id")
    assert other.base("user_id") == [(opaque,)]
    assert "@" not in opaque
    assert hashlib.sha256(b"ann@example.com").hexdigest()[:8] not in opaque
    shop.load(users=CUSTOMERS)
    assert shop.matched(f"user_id\n{opaque}\n") == ["7000"]


def test_shared_details_do_not_join_two_ids_or_two_emails(shop):
    rows = "1,a@example.com,\n2,a@example.com,\n,b@example.com,+12025550100\n,c@example.com,+12025550100\n"
    assert shop.load(users="user_id,email,phone\n" + rows).users == 4


def test_a_phone_waits_for_its_country_and_then_joins_records(shop):
    shop.load(users="phone,age\n(202) 555-0100,30\n")
    assert shop.base("phone") == [("2025550100",)]
    shop.load(users="user_id,phone\n1,+12025550100\n", country="us")
    shop.load(users="user_id,phone\n2,202-555-0101\n")
    assert shop.base("user_id", "phone") == [("1", "+12025550100"), ("2", "+12025550101")]
    assert shop.table("profiles")["age"][0] == 30


def test_a_refusal_outlives_replacing_and_a_new_id(shop):
    shop.load(users="user_id,email,consent,age\n1,a@example.com,no,30\n2,b@example.com,yes,40\n")
    shop.load(users="user_id\n2\n", replace=True)
    assert shop.table("people").select("email", "consent", "in_base").row(0) == (None, False, False)
    assert shop.table("profiles").columns == ["person"]
    shop.load(users="user_id,email\n1,\n9,a@example.com\n")
    assert shop.base("user_id", "consent") == [("1", False), ("2", True), ("9", False)]


def test_a_refusal_outlives_a_merge_and_an_old_order(shop):
    shop.load(users="user_id,email,consent\n7000,,yes\n,ann@example.com,no\n")
    shop.load(users=CUSTOMERS)
    shop.load(events="email,sku,date,Accepts Marketing\nann@example.com,A,2025-01-01,yes\n")
    assert shop.base("user_id", "consent") == [("7000", False)]


def test_a_refusal_by_email_holds_for_all_who_share_it(shop):
    shop.load(users="user_id,email,consent\n1,a@example.com,yes\n2,a@example.com,yes\n3,b@example.com,yes\n")
    shop.load(users="Email Address,UNSUB_TIME\na@example.com,2025-01-01 10:00:00\n")
    assert shop.reachable() == ["3"]


def test_not_opting_out_lifts_no_refusal(shop):
    shop.load(users="user_id,consent\n1,no\n2,yes\n")
    shop.load(users="user_id,Do not call\n1,no\n2,no\n")
    assert shop.reachable() == ["2"]


@pytest.mark.parametrize(
    "users",
    [
        "Name,Contact Number\nAnn,(202) 555-0100\n",
        "user_id\n+1 202 555 0100\n",
        "id,phone\na@b.org c@d.org,2025550100\n",
    ],
)
def test_a_contact_detail_never_becomes_an_id(shop, users):
    shop.load(users=users, country="US")
    [(user_id, phone)] = shop.base("user_id", "phone")
    assert (user_id[:5], phone) == ("anon-", "+12025550100")
