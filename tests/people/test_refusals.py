"""Which answer stands, when files disagree about consent."""

import pytest

YES = "user_id,email,consent\n1,a@example.com,yes\n2,b@example.com,yes\n"
ORDER = "user_id,sku,date,Accepts Marketing\n1,A,2025-0{}-01,{}\n"


@pytest.mark.parametrize(
    "refusal",
    [
        "email,status\na@example.com,unsubscribed\n",
        "email,Email status\na@example.com,complained\n",
        "email,status\na@example.com,spam complaint\n",
        "Klaviyo ID,email,status\nK7,a@example.com,unsubscribed\n",
        "user_id,Do not contact\n1,yes\n",
        "Email Address,UNSUB_TIME\na@example.com,2025-01-01 10:00:00\n",
        'user_id,consent,Tags\n1,yes,"vip, opted out"\n',
    ],
)
def test_a_refusal_outlasts_undated_yeses_and_its_own_undoing(shop, refusal):
    shop.load(users=YES)
    refused = shop.load(users=refusal)
    [file] = shop.load(users=YES).files
    assert (shop.reachable(), file.yeses_not_applied) == (["2"], 1)
    assert shop.load(events=ORDER.format(6, "yes")).files[0].yeses_not_applied == 1
    shop.workspace.undo_import(refused.id)
    shop.load(users=YES + "9,a@example.com,yes\n", replace=True)
    assert shop.reachable() == ["2"]


@pytest.mark.parametrize(
    ("kind", "refused", "listed"),
    [("email", "a.b+shop@gmail.com", "A.B@googlemail.com"), ("phone", "+5215555550001", "+525555550001")],
)
def test_a_refusal_holds_under_another_form_whichever_comes_first(new_shop, kind, refused, listed):
    refusal, customers = f"{kind},status\n{refused},unsubscribed\n", f"user_id,{kind},consent\n1,{listed},yes\n2,,yes\n"
    first, second = new_shop(), new_shop()
    first.load(users=customers)
    first.load(users=refusal)
    second.load(users="user_id\n1\n")
    second.workspace.undo_import(second.load(users=refusal).id)
    second.load(users=customers)
    assert first.reachable() == second.reachable() == ["2"]


def test_only_a_yes_that_is_dated_later_lifts_a_refusal(shop):
    header = "user_id,Email Marketing Consent,Email Marketing Consent Timestamp\n"
    unsubscribes = header + "1,UNSUBSCRIBED,2025-03-01\n"
    shop.load(users=unsubscribes)
    for date, reachable in (("2025-02-01", []), ("2025-03-01 10:00:00", []), ("2025-04-01", ["1"])):
        found = shop.load(users=header + f"1,SUBSCRIBED,{date}\n")
        assert shop.reachable() == reachable
    shop.load(users=unsubscribes)
    assert shop.reachable() == ["1"]
    shop.workspace.undo_import(found.id)
    assert shop.reachable() == []


def test_a_refusal_without_a_date_counts_from_its_import(shop):
    shop.load(users="user_id,consent,consent_date\n1,yes,2099-01-01\n")
    shop.load(users="user_id,status,OPTIN_TIME\n1,unsubscribed,2020-01-01\n")
    shop.load(users="user_id,consent,consent_date\n1,yes,2025-01-01\n")
    assert shop.reachable() == []


def test_a_plain_no_is_lifted_by_a_later_yes_but_not_by_an_undo(shop):
    shop.load(users=YES)
    shop.workspace.undo_import(shop.load(users="user_id,consent\n1,no\n").id)
    assert shop.reachable() == ["2"]
    again = shop.load(users=YES)
    assert shop.reachable() == ["1", "2"]
    shop.workspace.undo_import(again.id)
    assert shop.reachable() == ["2"]


def test_among_orders_the_latest_answer_stands(shop):
    for month, answer, reachable in ((3, "no", []), (2, "yes", []), (5, "yes", ["1"]), (4, "no", ["1"]), (6, "no", [])):
        shop.load(events=ORDER.format(month, answer))
        assert shop.reachable() == reachable
    shop.load(users=YES)
    shop.load(events=ORDER.format(6, "no"))
    assert shop.reachable() == ["1", "2"]


def test_a_refusal_counts_on_an_order_that_cannot_be_used(shop):
    shop.load(users=YES)
    shop.load(events="user_id,sku,date,consent\n1,,2025-01-05,unsubscribed\n2,A,2025-01-05,yes\n")
    assert shop.reachable() == ["2"]


def test_a_box_that_is_no_longer_ticked_is_a_no(shop):
    shop.load(users=YES)
    shop.load(users="user_id,Newsletter\n1,\n2,x\n")
    assert shop.reachable() == ["2"]


def test_a_list_of_only_refusals_bars_only_its_people(shop):
    shop.load(users="user_id\n1\n2\n")
    shop.load(users="user_id,status\n1,unsubscribed\n")
    assert shop.reachable() == ["2"]


@pytest.mark.parametrize(
    "named",
    [{"opted_out": "Opted out"}, {"consent": "Accepts marketing"}, {"consent": "Accepts marketing", "email": ""}],
)
def test_choosing_one_column_by_hand_leaves_the_others_in_force(shop, named):
    rows = "1,yes,no,subscribed\n2,no,no,subscribed\n3,yes,yes,subscribed\n4,yes,no,unsubscribed\n"
    shop.load(users="user_id,Accepts marketing,Opted out,Status\n" + rows, columns={"users": named})
    assert shop.reachable() == ["1"]


def test_consent_among_orders_is_shown_first_and_can_be_set_aside(shop):
    file = shop.file("user_id,sku,date,Subscribed\n1,A,2025-01-01,no\n")
    seen = shop.workspace.preview(file, "events")
    assert (seen.mapping["consent"], seen.notes) == (
        "Subscribed",
        ["The column 'Subscribed' is read as consent to marketing."],
    )
    shop.load(events=file, columns={"events": {"consent": ""}})
    assert shop.reachable() == ["1"]
