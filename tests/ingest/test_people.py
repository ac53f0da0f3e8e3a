import hashlib
import itertools

import polars as pl
import pytest

from lookalike import InputError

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


def test_an_update_leaves_the_columns_that_it_lacks(shop):
    shop.load(users="user_id,email,age,city\n001,a@example.com,30,Oslo\n002,b@example.com,40,Rome\n")
    [file] = shop.load(users="user_id,Age\n1,31\n2,40\n3,\n3,50\n").files
    assert (file.added, file.updated) == (1, 1)
    assert shop.table("profiles").rows() == [(0, 31, "Oslo"), (1, 40, "Rome"), (2, 50, None)]
    assert shop.base("email")[0] == ("a@example.com",)


def test_csv_and_parquet_give_the_same_typed_profile(new_shop):
    text = """user_id,zip,code,age,joined,tags,vip,country,^a.*$,person,Backup
1,10115,007,30,2025-01-02,a|b,True,NA,x,p,a@example.com
2,20095,12,,2025-01-03,c,False,US,y,q,b@example.com
"""
    frame = pl.read_csv(text.encode(), schema_overrides={"code": pl.String}, try_parse_dates=True)
    shops = new_shop(), new_shop()
    shops[0].load(users=text, columns={"users": {"email": ""}})
    shops[1].load(users=frame.with_columns(pl.col("tags").str.split("|")), columns={"users": {"email": ""}})
    profiles = shops[0].table("profiles")
    assert profiles.equals(shops[1].table("profiles"))
    first = profiles.row(0, named=True)
    assert first.pop("joined").day == 2
    assert list(first.values()) == [0, "10115", "007", 30.0, ["a", "b"], "true", "x", "p", "NA"]


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [
        ("Accepts Email Marketing", "yes", "no"),
        ("Email Marketing Consent", "SUBSCRIBED", "NEVER_SUBSCRIBED"),
        ("Opt in", "1", "0"),
        ("Status", "subscribed", "cleaned"),
        ("Unsubscribed", "FALSE", "TRUE"),
        ("Do not contact", "no", "x"),
        ("Newsletter", "ja", "nein"),
        ("marketing_opt_in", "true", "false"),
        ("Consent to receive emails (Y/N)", "Y", "N"),
        ("Spring newsletter", "subscribed", "unsubscribed"),
    ],
)
def test_consent_under_many_headers(shop, header, yes, no):
    shop.load(users=f"user_id,{header},OPTIN_TIME\n1,{yes},2025-01-01\n2,{no},\n3,,\n4,{no},\n4,{yes},\n")
    assert shop.base("consent") == [(True,), (False,), (None,), (False,)]


def test_any_of_several_columns_can_refuse(shop):
    header = "user_id,Accepts Marketing,Accepts SMS Marketing,Unsubscribed at\n"
    shop.load(users=header + "1,yes,no,\n2,yes,yes,2025-01-01\n3,no,yes,\n")
    assert shop.reachable() == ["1"]


@pytest.mark.parametrize("column", ["consent\n1,maybe", "GDPR\n1,yes", "Consent withdrawn\n1,yes", "Opt in\n1,a@b.org"])
def test_unclear_consent_stops_with_a_question(shop, column):
    with pytest.raises(InputError, match=r"give consent\?.*--column users\.consent") as error:
        shop.load(users=f"user_id,{column}\n")
    assert "@" not in str(error.value)


def test_a_list_of_suppressions_refuses_and_the_unasked_are_reported(shop):
    shop.load(users="user_id\n9\n")
    header = "Klaviyo ID,Email Marketing Consent,Email Marketing Consent Timestamp,Email Suppressions\n"
    found = shop.load(users=header + '1,SUBSCRIBED,2025-01-01,[]\n2,SUBSCRIBED,,"[{""reason"": ""HARD_BOUNCE""}]"\n')
    assert shop.reachable() == ["1"]
    assert "No file gives consent for 1" in found.files[0].notes[-1]


def test_the_question_can_be_answered(shop):
    shop.load(users="user_id,GDPR\n1,yes\n2,no\n", columns={"users": {"opted_out": "GDPR"}})
    assert shop.reachable() == ["2"]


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


def test_events_fill_only_what_no_table_gave(shop):
    shop.load(
        events="user_id,email,Country,sku,Description,date\n1,x@example.com,DE,A,Mug,2025-01-01\n"
        "2,y@example.com,FR,B,Cup,2025-01-01\n",
        users="user_id,email,country\n1,a@example.com,US\n",
        items="sku,title\nA,Blue mug\n",
    )
    assert shop.base("email") == [("a@example.com",), ("y@example.com",)]
    assert shop.table("profiles")["country"].to_list() == ["US", "FR"]
    assert shop.table("items")["title"].to_list() == ["Blue mug", "Cup"]


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("Email and SMS consent,Unsubscribed", "no,no"),
        ("Do not email or call,Subscribed", "yes,yes"),
        ("Marketing", "denied"),
        ("Email permission", "pending"),
        ("Marketing contact status", "Non-marketing contact"),
        ("Email Status", "Unsubscribed - manual"),
        ("Contact preference", "Do not email"),
        ("Receive emails", "no"),
        ("Blacklisted", "true"),
        ("Newsletter (opt-out)", "yes"),
        ("Email (opt-out)", "yes"),
        ("Newsletter abbestellt", "ja"),
        ("Stop newsletter", "yes"),
        ("Consent removed", "yes"),
        ("Statut", "désabonné"),
        ("Segment", "Unsubscribed"),
        ("Accepts Marketing,Tags", 'yes,"vip, do not contact"'),
        ("ad_user_data", "DENIED"),
    ],
)
def test_a_refusal_is_honoured_or_asked_about(shop, headers, cells):
    try:
        shop.load(users=f"user_id,{headers}\n1,{cells}\n")
    except InputError as error:
        assert "give consent?" in str(error)
    else:
        assert shop.reachable() == []


def test_not_opting_out_lifts_no_refusal(shop):
    shop.load(users="user_id,consent\n1,no\n2,yes\n")
    shop.load(users="user_id,Do not call\n1,no\n2,no\n")
    assert shop.reachable() == ["2"]


def test_a_refusal_among_tags_bars_only_its_own_row(shop):
    shop.load(users='user_id,consent,Tags\n1,yes,"vip, unsubscribed"\n2,yes,vip\n3,yes,\n')
    assert shop.reachable() == ["2", "3"]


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


def test_colleagues_are_not_one_person(shop):
    users = "Id,AccountId,Email\nc1,a1,a@example.com\nc2,a1,b@example.com\n"
    with pytest.raises(InputError, match="Several emails share one 'AccountId'"):
        shop.load(users=users)
    assert shop.load(users=users, columns={"users": {"user_id": "Id"}}).users == 2


def test_a_footer_may_end_in_a_name(shop):
    footer = "\nCopyright (c) 2025 Some CRM. All rights reserved.\nGenerated By: Ann\nAcme Inc.\n"
    assert shop.load(users="user_id,age\n1,30\n2,\n" + footer).users == 2
