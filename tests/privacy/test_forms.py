"""One person under two forms of a detail. All the pairs share each workspace."""

import hashlib

import polars as pl
import pytest

from lookalike import Workspace
from lookalike.people.blocklist import Blocklist
from lookalike.people.contacts.keys import contact_keys
from lookalike.people.contacts.normalising import normal_emails, normal_phones
from lookalike.store import tables
from tests.delivery.lists import sha256
from tests.privacy.lists import listing, reachable

PAIRS = [
    ("a.b@gmail.com", "ab@gmail.com"),
    ("c.d+shop@gmail.com", "cd+news@googlemail.com"),
    ("e.f@gmail.com", sha256("ef@gmail.com")),
    ("g@example.com", sha256("g@example.com")),
    ("+5215555550001", "+525555550001"),
    ("+5511961234567", "+551161234567"),
    ("+5491123456789", "+541123456789"),
    ("+54 351 15 234 5678", "+543512345678"),
    ("+12025550100", sha256("12025550100")),
    ("+525555550002", sha256("+5215555550002")),
]
# Each differs from one of the above only in a way that makes it someone else's.
OTHERS = ["g.@example.com", "g+x@example.com", "ab@gmail.co", "+442025550100", "+551131234567"]


def people(folder, prefix, contacts):
    rows = [(c, "") if "@" in c or c in (PAIRS[2][1], PAIRS[3][1]) else ("", c) for c in contacts]
    lines = (f"{prefix and f'{prefix}{n}'},{email},{phone}" for n, (email, phone) in enumerate(rows))
    return listing(folder, "user_id,email,phone", *lines)


@pytest.mark.parametrize("choice", ["suppress", "forget"])
@pytest.mark.parametrize(
    ("first", "side"), [("the import", 0), ("the import", 1), ("the choice", 0), ("their orders", 1)]
)
def test_a_choice_finds_every_usual_form(tmp_path, choice, side, first):
    workspace, stored, listed = Workspace(tmp_path / "shop"), *([pair[n] for pair in PAIRS] for n in (side, 1 - side))
    workspace.import_data(users=people(tmp_path, "other", OTHERS))
    if first == "the import":
        workspace.import_data(users=people(tmp_path, "u", stored))
    if first == "their orders":
        workspace.import_data(users=listing(tmp_path, "user_id", *(f"u{n}" for n in range(len(PAIRS)))))
    report = getattr(workspace, choice)(people(tmp_path, "", listed))
    assert report.people == len(PAIRS) * (first == "the import")
    workspace.import_data(users=people(tmp_path, "u", [*stored, "new@example.com"]))
    assert reachable(workspace) == [*(f"other{n}" for n in range(len(OTHERS))), f"u{len(PAIRS)}"]
    if choice == "forget":
        assert workspace.store.dataset().people().collect().select("email", "phone").count().row(0) == (4, 2)


def test_someone_erased_by_id_does_not_come_back_under_another_form(tmp_path):
    workspace = Workspace(tmp_path / "shop")
    workspace.import_data(users=listing(tmp_path, "user_id,email,phone", "a,a.b@gmail.com,+525555550001", "b,,"))
    workspace.forget(listing(tmp_path, "user_id", "a"))
    again = listing(
        tmp_path, "email,phone", "ab+x@googlemail.com,", ",+5215555550001", ",55 5555 0001", ",+15555550001"
    )
    report = workspace.import_data(users=again)
    assert (report.users, report.files[0].skipped) == (2, {"a person who was forgotten": 3})


def test_an_erasure_by_mailbox_takes_each_of_its_accounts_and_one_by_id_only_one(tmp_path):
    workspace = Workspace(tmp_path / "shop")
    users = ["user_id,email", "a,a.b@gmail.com", "b,ab@gmail.com", "c,c.d@gmail.com", "d,cd@gmail.com"]
    workspace.import_data(users=listing(tmp_path, *users))
    assert workspace.forget(listing(tmp_path, "user_id,email", ",ab@gmail.com", "c,")).people == 3
    assert workspace.import_data(users=listing(tmp_path, *users)).files[0].skipped["a person who was forgotten"] == 3
    assert reachable(workspace) == ["d"]


def test_a_national_number_finds_its_person_either_way_round(tmp_path):
    workspace = Workspace(tmp_path / "shop")
    users = ["a,+447400123456", "b,+5491123456789", "c,0412 345 678", "d,+79123456789", "e,+447400123457"]
    workspace.import_data(users=listing(tmp_path, "user_id,phone", *users))
    workspace.suppress(listing(tmp_path, "07400 123456", "011 15 2345-6789", "+61412345678", "8 912 345 67 89"))
    assert reachable(workspace) == ["e"]


@pytest.mark.parametrize(
    ("stored", "written", "country"),
    [
        ("a.b@gmail.com", "A.B@gmail.com", None),
        ("ab@gmail.com", "a.b+x@googlemail.com", None),
        ("+5215555550001", "55 5555 0001", "MX"),
        ("07400123456", "+44 7400 123456", None),
        ("+54111523456789", "+54 11 15 2345-6789", None),
        ("+789123456789", "+7 8 912 345 67 89", None),
        ("+1161412345678", "0011 61 412 345 678", "AU"),
        ("+1821020000000", "001 82 10 2000 0000", "KR"),
    ],
)
def test_a_key_that_format_1_stored_still_bars(stored, written, country):
    key = int(hashlib.sha256(f"secret{sha256(stored)}".encode()).hexdigest()[:15], 16)
    assert contact_keys(pl.Series([stored]), "secret").item() == key
    entries = pl.DataFrame([("email" if "@" in stored else "phone", key, False)], tables.BLOCKED, orient="row")
    cells = pl.Series([written, "b@gmail.com", "+12025550100"])
    rows = pl.DataFrame({"email": normal_emails(cells), "phone": normal_phones(cells, default=country)})
    assert Blocklist(entries, "secret").bars(rows).to_list() == [True, False, False]
