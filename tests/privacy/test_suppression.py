import pytest

from lookalike import InputError
from tests.delivery.lists import read, sha256
from tests.privacy.lists import everything_in, listing, reachable


def excluded(workspace, folder):
    return set(read(workspace.export_opt_outs(folder / "out.csv", "meta").files[0]).rows())


def test_the_exclusion_file_holds_everyone_who_opted_out(with_people, tmp_path):
    workspace = with_people(email=["a@example.com", None, "c@example.com"])
    rows = ["u0,,", "u1,b@example.com,", ",late@example.com,", ",,+12025550199", f",{sha256('h@example.com')},"]
    workspace.suppress(listing(tmp_path, "user_id,email,phone", *rows))
    expected = {(sha256(f"{name}@example.com"), None) for name in ("a", "b", "late", "h")} | {
        (None, sha256("12025550199"))
    }
    # One leaves the base before any export, and a stranger comes into it.
    workspace.import_data(users=listing(tmp_path, "user_id,email", "u2,", "u3,late@example.com"), replace=True)
    assert excluded(workspace, tmp_path) == expected
    assert len(read(tmp_path / "out.csv")) == len(expected)


def test_an_erasure_reaches_a_stranger_who_opted_out(with_people, tmp_path):
    workspace = with_people(email=["a@example.com"])
    opt_outs = ["email,phone", "s.t@gmail.com,+12025550199", "other@example.com,"]
    workspace.suppress(listing(tmp_path, *opt_outs))
    assert len(excluded(workspace, tmp_path)) == 2
    report = workspace.forget(listing(tmp_path, "st@gmail.com"))
    assert read(report.removal_files[0]).rows() == [(sha256("s.t@gmail.com"), sha256("12025550199"))]
    workspace.suppress(listing(tmp_path, *opt_outs))
    assert excluded(workspace, tmp_path) == {(sha256("other@example.com"), None)}
    left = everything_in(workspace)
    assert not [text for text in ("s.t@", "2025550199", sha256("s.t@gmail.com")) if text.encode() in left]


def test_an_opt_in_lifts_an_opt_out_and_a_refusal_but_no_erasure(with_people, tmp_path):
    emails = [f"{name}@gmail.com" for name in ("a.a", "b", "c", "d")]
    workspace = with_people(email=emails, status=["subscribed"] * 4)
    workspace.import_data(users=listing(tmp_path, "email,status", "b@gmail.com,unsubscribed"))
    workspace.suppress(listing(tmp_path, "aa@gmail.com", "d@gmail.com", "late@gmail.com"))
    workspace.forget(listing(tmp_path, "c@gmail.com"))
    assert len(excluded(workspace, tmp_path)) == 3
    assert workspace.opt_in(listing(tmp_path, *emails[:3], "late@gmail.com")).people == 2
    assert reachable(workspace) == ["u0", "u1"]
    assert excluded(workspace, tmp_path) == {(sha256("d@gmail.com"), None)}
    workspace.import_data(users=tmp_path / "users.csv")
    workspace.import_data(users=listing(tmp_path, "user_id,email,status", "u9,late@gmail.com,subscribed"))
    assert reachable(workspace) == ["u0", "u1", "u9"]
    workspace.undo_import(workspace.imports()[-1].id)
    assert reachable(workspace) == ["u0", "u1"]


def test_an_opt_in_is_not_the_first_consent(with_people, tmp_path):
    workspace = with_people(phone=["+12025550100", "+12025550100", None])
    workspace.suppress(listing(tmp_path, "+12025550100"))
    assert workspace.opt_in(listing(tmp_path, "+12025550100")).people == 0
    with pytest.raises(InputError, match="not everyone"):
        workspace.opt_in(listing(tmp_path, "user_id,Accepts marketing", "u0,yes", "u1,no"))
    workspace.opt_in(listing(tmp_path, "u0"))
    workspace.import_data(users=tmp_path / "users.csv")
    assert reachable(workspace) == ["u0", "u2"]
