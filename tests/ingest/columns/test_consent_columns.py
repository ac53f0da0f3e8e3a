import pytest

from lookalike import InputError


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


def test_a_refusal_among_tags_bars_only_its_own_row(shop):
    shop.load(users='user_id,consent,Tags\n1,yes,"vip, unsubscribed"\n2,yes,vip\n3,yes,\n')
    assert shop.reachable() == ["2", "3"]
