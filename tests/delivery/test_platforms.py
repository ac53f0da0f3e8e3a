import hashlib
import json
from dataclasses import replace

import pytest

from lookalike import InputError
from lookalike.delivery.formats import FORMATS
from tests.delivery.lists import read, sha256, store_audience

AD_ID = "38400000-8cf0-11bd-b23e-10b96e40000d"


@pytest.mark.parametrize(
    ("to", "column", "written", "published"),
    [
        ("meta", "email", "John_Smith@gmail.com", "62a14e44f765419d10fea99367361a727c12365e2520f32218d505ed9aa0f62f"),
        ("meta", "phone", "(650)555-1212", "e323ec626319ca94ee8bff2e4c87cf613be6ea19919ed1364124e16807ab3176"),
        ("google", "email", "  ALEXZ@example.com ", "509e933019bb285a134a9334b8bb679dff79d0ce023d529af4bd744d47b4fd8a"),
        ("google", "phone", "+1-800-555-0100", "fb4f73a6ec5fdb7077d564cdd22c3554b43ce49168550c3b12c547b78c517b30"),
        ("tiktok", "email", "janedoe@gmail.com", "d6117306485ed0e50afab3ac871e98f81699151f30281527d63ff5f233656c69"),
    ],
)
def test_the_published_hash_vectors(with_people, tmp_path, to, column, written, published):
    with_people(country=["US"], **{column: [written]}).export("all", tmp_path / "out.csv", to)
    assert read(tmp_path / "out.csv").row(0)[column == "phone"] == published


def test_each_platform_gets_its_own_spelling(with_people, tmp_path):
    workspace = with_people(
        email=["A.b+c@gmail.com", "a.b+c@example.com", sha256("x@example.com"), sha256("nan"), None],
        phone=["+44 20 7946 0958", None, "2025550123", None, None],
        mobile_ad_id=[None, None, None, None, AD_ID],
    )
    reports = {to: workspace.export("all", tmp_path / f"{to}.csv", to) for to in FORMATS if FORMATS[to].is_platform}
    others = [sha256("a.b+c@example.com"), sha256("x@example.com")]
    assert read(tmp_path / "meta.csv").to_dict(as_series=False) == {
        "email": [sha256("a.b+c@gmail.com"), *others, None],
        "phone": [sha256("442079460958"), None, None, None],
        "madid": [None, None, None, AD_ID],
    }
    assert read(tmp_path / "google.csv").to_dict(as_series=False) == {
        "Email": [sha256("ab@gmail.com"), *others],
        "Phone": [sha256("+442079460958"), None, None],
    }
    assert read(tmp_path / "tiktok.csv").columns == ["Email_SHA256", "Phone_SHA256"]
    assert (tmp_path / "linkedin.csv").read_text().splitlines()[:2] == [
        "email,firstname,lastname,jobtitle,employeecompany,country,googleaid",
        sha256("a.b+c@gmail.com") + ",,,,,,",
    ]
    assert reports["linkedin"].left_out == {"no usable email": 2}
    assert "needs 1,000" in reports["tiktok"].warnings[0]
    assert "no country code" in reports["meta"].warnings[0]


def test_a_long_list_is_split_evenly_within_the_caps(with_people, tmp_path, monkeypatch):
    assert FORMATS["linkedin"].most_rows * 71 + 100 < 20_000_000
    assert FORMATS["tiktok"].most_rows * 130 + 100 < 10**9
    monkeypatch.setitem(FORMATS, "linkedin", replace(FORMATS["linkedin"], most_rows=10))
    workspace = with_people(email=[f"{n}@example.com" for n in range(21)])
    report = workspace.export("all", tmp_path / "in.csv", "linkedin")
    assert {file.name: len(read(file)) for file in report.files} == {f"in-part{n}of3.csv": 7 for n in (1, 2, 3)}
    (tmp_path / "stop.csv").write_text("0@example.com")
    workspace.suppress(tmp_path / "stop.csv")
    workspace.export("all", tmp_path / "in.csv", "linkedin")
    assert sorted(file.name for file in tmp_path.glob("in*")) == ["in-part1of2.csv", "in-part2of2.csv"]


def test_raw_details_leave_only_on_request(with_people, tmp_path):
    workspace, file = with_people(email=["ann@example.com"]), tmp_path / "out.csv"
    assert "@" not in workspace.export("all", file).files[0].read_text()
    assert read(workspace.export("all", file, contacts=True).files[0])["email"].item() == "ann@example.com"


def test_a_later_export_gives_additions_and_removals(with_people, tmp_path):
    workspace = with_people(email=[f"{name}@example.com" for name in "abc"])
    workspace.export("all", tmp_path / "out.csv", "meta")
    with_people(user_id=["u0", "u1", "u3"], email=[f"{name}@example.com" for name in ("a", "new", "d")])
    report = workspace.export("all", tmp_path / "out.csv", "meta", changes=True)
    assert {file.name: read(file)["email"].to_list() for file in report.files} == {
        "out-remove.csv": [sha256("b@example.com"), sha256("c@example.com")],
        "out-add.csv": [sha256("new@example.com"), sha256("d@example.com")],
    }
    workspace.confirm_upload(report.id)
    assert workspace.export("all", tmp_path / "out.csv", "meta", changes=True).added == 0
    assert [(past.added, past.removed) for past in workspace.exports()] == [(0, 0), (2, 2), (3, 0)]


def test_a_batch_has_a_true_manifest_or_writes_nothing(with_people, tmp_path):
    workspace, folder = with_people(email=["a@example.com", "b@example.com"]), tmp_path / "out"
    for name in ("My list", "my list"):
        store_audience(workspace, name, ["u0"])
    with pytest.raises(InputError, match="no audience named"):
        workspace.export_batch(folder, audiences=["all", "missing"], to="meta")
    assert not folder.exists()
    workspace.export_batch(folder, to=["meta", "google"])
    files = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.glob("*.csv")}
    assert len(files) == 6
    assert json.loads((folder / "manifest.json").read_text())["sha256"] == files


def test_seeds_and_opt_outs_export_as_exclusions(with_people, tmp_path):
    workspace = with_people(email=[f"{name}@example.com" for name in "abc"])
    (tmp_path / "stop.txt").write_text("b@example.com\n")
    workspace.suppress(tmp_path / "stop.txt")
    seed = workspace.export_seed("vip", tmp_path / "seed.csv", "meta")
    opt_outs = workspace.export_opt_outs(tmp_path / "stop.csv", "meta")
    assert read(seed.files[0])["email"].to_list() == [sha256("a@example.com")]
    assert read(opt_outs.files[0])["email"].to_list() == [sha256("b@example.com")]


def test_a_phone_that_came_hashed_goes_only_where_it_can_match(with_people, tmp_path):
    workspace, file = with_people(phone=[sha256("+442079460958"), "+442079460959"]), tmp_path / "out.csv"

    def rows(**options):
        return [workspace.export("all", file, to, **options).rows for to in ("meta", "google", "tiktok")]

    assert (rows(), rows(hashed_phones="without-plus")) == ([1, 2, 2], [2, 1, 1])
    assert "--hashed-phones without-plus" in workspace.export("all", file, "meta").warnings[0]


def test_the_exclusion_file_has_strangers_until_they_opt_in(with_people, tmp_path):
    workspace, listed = with_people(email=["a@example.com"]), tmp_path / "stop.txt"
    listed.write_text("stranger@example.com\n")
    workspace.suppress(listed)
    assert sha256("stranger@example.com").encode() in workspace.download("opt-outs", "meta", "opt-outs").content
    workspace.opt_in(listed)
    report = workspace.export_opt_outs(tmp_path / "out.csv", "meta", changes=True)
    assert (report.rows, report.removed) == (0, 1)
